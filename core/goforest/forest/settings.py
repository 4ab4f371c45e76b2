"""A forest's settings. Importing this module is cheap, so that the command line can show their defaults."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

from goforest.errors import InputError

DEFAULT_TREES = 9000
MAX_TREES = 1_000_000
MAX_SEED = 2**32 - 1
CRITERIA = ("entropy", "gini", "variance", "logrank", "maxstat")
MTRY_RULES: dict[str, Callable[[int], float]] = {
    # In a small table, half the root leaves a node one or two features, and so nothing to choose between.
    "auto": lambda n_features: max(math.sqrt(n_features) / 2, min(5, math.ceil(math.sqrt(n_features)))),
    "half_sqrt": lambda n_features: math.sqrt(n_features) / 2,
    "sqrt": math.sqrt,
    "log2": math.log2,
}


@dataclass(frozen=True)
class ForestSettings:
    """How a forest is grown.

    Parameters
    ----------
    trees : int, default=9000
        The number of trees.
    mtry : str, int or float, default="auto"
        The features drawn at each node, as `ForestClassifier`'s `max_features`.
    undersample : bool, default=True
        After each bootstrap, delete draws at random until all classes are as small as the smallest.
    criterion : str, default="entropy"
        "entropy" or "gini" for classes, "variance" for numbers, "logrank" for survival times, or "maxstat".
    max_depth : int or None, default=None
        The most splits on a path.
    min_split, min_leaf : int, default=2 and 1
        The least number of in-bag draws in a node that is split, and in a leaf.
    seed : int, default=0
        The same seed gives the same forest.
    keep_drawing : bool, default=True
        Without it, a node none of whose mtry features has a gain is a leaf, as in ranger.
    until_settled : bool, default=False
        Let `train` stop short of `trees`, once the two halves of the forest agree on the top of every ranking.

    Examples
    --------
    >>> ForestSettings(mtry="sqrt").mtry_for(400)
    20
    """

    trees: int = DEFAULT_TREES
    mtry: str | float = "auto"
    undersample: bool = True
    criterion: str = "entropy"
    max_depth: int | None = None
    min_split: int = 2
    min_leaf: int = 1
    seed: int = 0
    keep_drawing: bool = True
    until_settled: bool = False

    def __post_init__(self) -> None:
        ranges = {
            "The number of trees": (self.trees, 1, MAX_TREES),
            "The seed": (self.seed, 0, MAX_SEED),
            "The greatest depth": (1 if self.max_depth is None else self.max_depth, 1, MAX_SEED),
            "The least size of a node to split": (self.min_split, 2, MAX_SEED),
            "The least size of a leaf": (self.min_leaf, 1, MAX_SEED),
        }
        for name, (value, least, most) in ranges.items():
            if not isinstance(value, Integral) or not least <= value <= most:
                raise InputError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")
        self.require_criterion("a forest", *CRITERIA)
        if not (self.mtry in MTRY_RULES if isinstance(self.mtry, str) else self.mtry > 0):
            raise InputError(
                f"mtry must be a positive number or one of {', '.join(MTRY_RULES)}, not {self.mtry!r}."
            )

    def require_criterion(self, purpose: str, *criteria: str) -> None:
        """Refuse any criterion but these."""
        if self.criterion not in criteria:
            choices = f"{', '.join(criteria[:-1])} or {criteria[-1]}"
            raise InputError(f"The criterion for {purpose} must be {choices}, not {self.criterion!r}.")

    def mtry_for(self, n_features: int) -> int:
        """The number of features drawn at each node."""
        if isinstance(self.mtry, str):
            return max(1, int(MTRY_RULES[self.mtry](n_features)))
        mtry = int(self.mtry) if isinstance(self.mtry, Integral) else max(1, int(self.mtry * n_features))
        if mtry > n_features:
            raise InputError(
                f"mtry is {mtry:,}, but there are only {n_features:,} features. Choose a smaller mtry."
            )
        return mtry
