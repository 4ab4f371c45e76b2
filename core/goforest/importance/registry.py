"""The importance measures that can stand beside COMPACT+FV and IPM. Importing this module is cheap."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module, resources
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from goforest.explain.fitted import Fitted
    from goforest.forest.settings import ForestSettings
    from goforest.result import Reporter, Result


@dataclass(frozen=True)
class Measure:
    """A module of this package that has a function `compute`, a text `METHODS`, and a docstring.

    The docstring's second paragraph is what users read about the measure.
    """

    module: str
    label: str
    value_label: str  # what the column `value` holds
    per_class: bool = False
    smaller_is_better: bool = False

    @cached_property
    def help(self) -> str:
        """Read from the module's source, since importing it would load the engine and slow down `--help`."""
        source = (resources.files(__package__) / f"{self.module}.py").read_bytes()
        return " ".join(str(ast.get_docstring(ast.parse(source))).split("\n\n")[1].split())

    @property
    def methods(self) -> str:
        """How it was computed, for a methods paragraph."""
        return import_module(f".{self.module}", __package__).METHODS

    def compute(self, fitted: Fitted, settings: ForestSettings, report: Reporter) -> Result:
        """The measure, as `tables.measured` lays it out."""
        return import_module(f".{self.module}", __package__).compute(fitted, settings, report)


MEASURES = {
    "gini": Measure("gini", "Gini", "Fall in impurity"),
    "permutation": Measure("permutation", "Permutation", "Rise in error", per_class=True),
    "conditional": Measure("conditional", "Conditional permutation", "Rise in error", per_class=True),
    "depth": Measure("minimal_depth", "Minimal depth", "Mean depth", smaller_is_better=True),
    "varselrf": Measure("varselrf", "varSelRF", "Rounds survived"),
    "fisher": Measure("fisher", "Fisher's enrichment", "−log10 p", per_class=True),
}
