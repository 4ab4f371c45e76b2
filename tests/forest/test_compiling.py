"""The cache of compiled kernels never changes an answer."""

import importlib
import sys

import numba
import pytest

from goforest.forest._kernels import compiling

KERNEL = """
from goforest.forest._kernels.compiling import kernel
from cached_step import number
@kernel
def answer():
    return number()
"""
STEP = """
from goforest.forest._kernels.compiling import step
@step
def number():
    return {}
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Imports a kernel afresh, as a new process would, with NUMBA_CACHE_DIR set."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "cached_kernel.py").write_text(KERNEL)

    def start(number):
        (tmp_path / "cached_step.py").write_text(STEP.format(number))
        importlib.invalidate_caches()
        compiling._source_hash.cache_clear()
        for name in ("cached_kernel", "cached_step"):
            sys.modules.pop(name, None)
        return importlib.import_module("cached_kernel").answer

    return start


@pytest.mark.parametrize("usable", [True, False])
def test_a_change_in_a_called_function_is_noticed_wherever_the_cache_is(start, tmp_path, usable):
    if not usable:
        (tmp_path / "cache").touch()
    assert [start(number)() for number in (1, 2)] == [1, 2]
    assert bool(list(tmp_path.glob("cache/**/*.nbc"))) == usable


NUMBER = 0x1234567


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.nbi", lambda content: b""),
        ("*.nbc", lambda content: content[: len(content) // 2]),
        ("*.nbc", lambda content: content.replace(NUMBER.to_bytes(4, "little"), bytes(4))),
    ],
    ids=["empty index", "cut code", "changed code"],
)
def test_a_damaged_kernel_is_compiled_and_cached_again(start, tmp_path, pattern, damage):
    start(NUMBER)()
    [path] = tmp_path.rglob(pattern)
    path.write_bytes(damage(path.read_bytes()))
    for n_hits in (0, 1):
        kernel = start(NUMBER)
        assert (kernel(), kernel.stats.cache_hits.total()) == (NUMBER, n_hits)
