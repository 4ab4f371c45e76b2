"""The significance tests on offer, a module for each way of finding what chance gives.

To add a test, subclass `Method`, `TermTest` or `ImportanceTest` in a new module and list it in `METHODS`.
"""

from goforest.errors import InputError
from goforest.stats.methods import adjusted, decoy, hapfelmeier_ulm, janitza, outcome, xforest
from goforest.stats.methods.base import Method
from goforest.stats.options import Options

__all__ = ["METHODS", "Method", "Options", "method_named"]

# In the order in which they are offered. The first that `suits` the data is the default.
METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        adjusted.ADJUSTED,
        decoy.DECOY,
        xforest.XFOREST,
        hapfelmeier_ulm.HAPFELMEIER_ULM,
        outcome.AIR_TEST,
        outcome.GAUSSIANISED,
        outcome.PERMUTATION_TEST,
        janitza.JANITZA,
        outcome.PIMP,
        outcome.PARAMETRIC_PIMP,
    )
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no test called {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
