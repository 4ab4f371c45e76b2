"""The public names are typed, lazy and documented."""

import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import goforest
import goforest.analysis
import goforest.data

CALLABLES = [
    pytest.param(getattr(package, name), id=f"{package.__name__}.{name}")
    for package in (goforest, goforest.data, goforest.analysis)
    for name in package.__all__
    if callable(getattr(package, name))
]
SCRIPT = """
import goforest
forest = goforest.ForestClassifier(100).fit([[0], [1]], [0, 1])
goforest.evaluate(forest, [[0], [1]], [0, 1]).protocol.folds + 1
goforest.ForestClassifier(n_estimators="many")  # arg-type
goforest.ForestClassifier(trees=100)  # call-arg
goforest.evaluate(forest, [[0], [1]], [0, 1], folds="ten")  # arg-type
goforest.compact_vf  # attr-defined
"""


def test_importing_the_package_loads_no_library():
    script = "import sys, goforest; assert not {'numpy', 'pandas', 'numba', 'sklearn'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_mypy_sees_the_real_types_from_a_users_script(tmp_path):
    (tmp_path / "script.py").write_text(
        SCRIPT + "".join(f"reveal_type(goforest.{n})\n" for n in goforest.__all__)
    )
    # Other packages are left unread, which saves most of the time.
    options = ["--no-site-packages", "--ignore-missing-imports", "--follow-imports=silent"]
    output = subprocess.run(
        [sys.executable, "-m", "mypy", *options, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(Path(goforest.__file__).parents[1])},
        capture_output=True,
        text=True,
    ).stdout
    expected = [(str(n), line.split("# ")[1]) for n, line in enumerate(SCRIPT.split("\n"), 1) if "# " in line]
    assert re.findall(r"script.py:(\d+): error: .*\[([a-z-]+)\]", output) == expected
    assert output.count('Revealed type is "def (') == len(goforest.__all__)


def sections(public):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}$", inspect.getdoc(public) or "", flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


@pytest.mark.parametrize("public", CALLABLES)
def test_the_docstring_has_every_parameter_and_what_is_returned(public):
    found, signature = sections(public), inspect.signature(public)
    text = found.get("Parameters") or found.get("Attributes", "")
    heads = re.findall(r"^(\S.*?)(?: : .*)?$", text, re.MULTILINE)
    described = {name.strip("* ") for head in heads for name in head.split(",")}
    assert set(signature.parameters) - described == set()
    if not inspect.isclass(public) and signature.return_annotation not in (None, "None"):
        assert {"Returns", "Yields"} & set(found)


@pytest.mark.parametrize("public", CALLABLES)
def test_the_example_runs(public, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = dict(vars(inspect.getmodule(public)))
    text = sections(public).get("Examples", "")
    example = doctest.DocTestParser().get_doctest(text, names, public.__name__, None, None)
    assert example.examples
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example).failed == 0
