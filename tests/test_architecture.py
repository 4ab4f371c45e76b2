"""Imports run one way, and folders stay small."""

import ast
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "core" / "goforest"
MAX_MODULES = 16
# It runs independent forests for every layer that grows them, so it counts as lying just above the engine.
PARALLEL = "goforest.stats.parallel."
ORDER = [
    "api",
    "cli",
    "server",
    "report",
    "analysis",
    "figures",
    "evaluation",
    "prediction",
    "stats",
    "importance",
    "explain",
    "enrichment",
    "forest",
    "data",
    "io",
]


def imports(folder):
    for path in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{'.' * node.level}{node.module or ''}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.name, f"{prefix}{alias.name}.") for alias in node.names)


def imports_of(folder, *prefixes):
    found = list(imports(folder))
    assert found
    return [(file, name) for file, name in found if name.startswith(prefixes)]


def above(layer):
    return [f"goforest.{name}." for name in ORDER[: ORDER.index(layer)]]


def test_every_layer_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(ORDER)


@pytest.mark.parametrize("layer", ORDER)
def test_a_layer_imports_nothing_above_it(layer):
    found = imports_of(PACKAGE / layer, ".", *above(layer))
    if ORDER.index(layer) < ORDER.index("forest"):
        found = [(file, name) for file, name in found if not name.startswith(PARALLEL)]
    assert found == []


def test_running_in_parallel_needs_nothing_above_the_engine():
    found = imports_of(PACKAGE / "stats", *above("forest"))
    own = ("parallel.py", "cluster.py")
    allowed = (PARALLEL, "goforest.stats.cluster.")
    assert [(file, name) for file, name in found if file in own and not name.startswith(allowed)] == []


def test_the_engine_needs_nothing_of_the_readers():
    assert imports_of(PACKAGE / "forest", "goforest.data.") == []


def test_the_library_imports_neither_streamlit_nor_the_dashboard():
    assert imports_of(PACKAGE, "streamlit.", "pages.", "components.") == []


def test_tests_share_code_only_through_support():
    found = imports_of(ROOT / "tests", "tests.", "test_", "conftest.", ".")
    assert [(file, name) for file, name in found if not name.startswith("tests.support.")] == []


@pytest.mark.parametrize("top", ["core", "components", "pages", "tests", "scripts", "benchmarks"])
def test_no_folder_is_crowded(top):
    sizes = Counter(path.parent for path in (ROOT / top).rglob("*.py") if path.name != "__init__.py")
    assert max(sizes.values()) <= MAX_MODULES, sizes.most_common(1)
