"""Imports run one way."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "core" / "goforest"
ORDER = [
    "cli",
    "server",
    "report",
    "analysis",
    "figures",
    "evaluation",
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
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.name, f"{prefix}{alias.name}.") for alias in node.names)


@pytest.mark.parametrize("layer", ORDER)
def test_a_layer_imports_nothing_above_it(layer):
    above = (
        "pages.",
        "components.",
        "streamlit.",
        *(f"goforest.{name}." for name in ORDER[: ORDER.index(layer)]),
    )
    found = list(imports(PACKAGE / layer))
    assert found
    assert [
        pair
        for pair in found
        if pair[1].startswith(above) and not pair[1].startswith("goforest.stats.parallel.")
    ] == []


def test_the_engine_needs_nothing_of_the_readers():
    assert [pair for pair in imports(PACKAGE / "forest") if pair[1].startswith("goforest.data.")] == []
