"""How a significance test is run. Importing this module is cheap, so that `--help` can show the defaults."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

from goforest.errors import InputError

MAX_PERMUTATIONS = 100_000
MAX_HOURS = 2.0
CRITERION_NAMES = {
    "gini": "Gini",
    "entropy": "entropy",
    "variance": "variance",
    "logrank": "log-rank",
    "maxstat": "maxstat",
}


@dataclass(frozen=True)
class Options:
    """How a test is run, beyond the seed and under-sampling. None stands for the method's usual value.

    trees: in each forest.
    permutations: the shuffles, or xForest's copies of each feature.
    criterion: the split rule.
    own_copies: whether xForest compares a feature with its own copies alone, as in the paper. Otherwise the copies
        of features that trees cannot tell apart are pooled, which allows much smaller p-values.
    stop_early: whether Hapfelmeier-Ulm stops shuffling a feature once its p-value is sure to pass 0.1.
    max_hours: a test that is expected to take more processor time is refused.
    """

    trees: int | None = None
    permutations: int | None = None
    criterion: str | None = None
    mtry: str | float | None = None
    min_split: int | None = None
    min_leaf: int | None = None
    max_depth: int | None = None
    own_copies: bool = False
    stop_early: bool = False
    max_hours: float = MAX_HOURS

    def __post_init__(self) -> None:
        count = self.permutations
        if count is not None and not (isinstance(count, Integral) and 2 <= count <= MAX_PERMUTATIONS):
            raise InputError(
                f"The number of permutations must be a whole number from 2 to {MAX_PERMUTATIONS:,}, not {count!r}."
            )

    def of_forest(self) -> dict[str, Any]:
        """Those that were given and are fields of `ForestSettings`."""
        names = ("trees", "criterion", "mtry", "min_split", "min_leaf", "max_depth")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}
