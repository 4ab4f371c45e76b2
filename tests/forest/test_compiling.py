"""The cache of compiled kernels never changes an answer."""

import ast
import importlib
import sys
from pathlib import Path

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


def files_used_by_compiled_code(path):
    """Pairs of a file and one whose functions or constants are compiled into the first one's kernels."""
    tree, homes = ast.parse(path.read_text(encoding="utf-8")), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("goforest."):
            module = compiling._LIBRARY.parent.joinpath(*node.module.split("."))
            for alias in node.names:
                places = (module / f"{alias.name}.py", module.with_suffix(".py"), module / "__init__.py")
                homes[alias.asname or alias.name] = next(filter(Path.exists, places))
    for function in ast.walk(tree):
        for decorator in getattr(function, "decorator_list", ()):
            name, _, arguments = ast.unparse(decorator).partition("(")
            if name in ("kernel", "step", "hook", "implements", "intrinsic", "overload"):
                names = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
                yield from ((path, homes[used]) for used in names & set(homes))
            if name == "implements":  # the kernels that call the hook take in this body
                yield homes.get(arguments.split(",")[0].split(".")[0], path), path


def test_the_hash_covers_every_file_that_a_kernel_calls_into():
    pairs = {pair for path in compiling._LIBRARY.rglob("*.py") for pair in files_used_by_compiled_code(path)}
    hashed = {caller: compiling._source_files(compiling._package_of(caller)) for caller, _ in pairs}
    assert {"forest", "explain", "importance"} <= {compiling._package_of(caller).name for caller in hashed}
    assert [(caller, called) for caller, called in pairs if called not in hashed[caller]] == []
