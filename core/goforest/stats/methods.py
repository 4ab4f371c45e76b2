"""The significance tests on offer. Importing this module is cheap, so that `--help` can list them."""

from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from goforest.errors import InputError

LEVEL = 0.05
MAX_PERMUTATIONS = 100_000
MAX_HOURS = 2.0

MEASURE_NAMES = {
    "score": "COMPACT+FV score",
    "air": "Actual impurity reduction (AIR)",
    "permutation": "Permutation importance",
    "tdni": "Total decrease in node impurity (TDNI)",
}
CRITERION_NAMES = {
    "gini": "Gini",
    "entropy": "entropy",
    "variance": "variance",
    "logrank": "log-rank",
    "maxstat": "maxstat",
}

_OWN = "The feature is unrelated to the outcome and to the other features."
_GLOBAL = "No feature at all is related to the outcome."
_REFIT = "Shuffles the outcome, grows a new forest each time, and compares "
_BIASED = (
    "Here to show what goes wrong: once some features matter, its p-values are no longer uniform for the others, "
    "and it misses real effects. Do not report them."
)


class Method(NamedTuple):
    label: str
    description: str
    null_hypothesis: str
    scheme: (
        str  # where null values come from: decoys, copies, feature (shuffles), outcome (shuffles) or mirror
    )
    measure: str
    p_value: str = "counted"  # or gaussianised, or fitted
    caution: str = ""


METHODS = {
    "decoy": Method(
        "Decoy test",
        "Each term competes, inside the same forests, with decoy terms shuffled among genes that are equally "
        "well annotated.",
        "The rules that need this term predict the class no more precisely than they would if the term belonged to "
        "genes picked at random from those with about as many annotations.",
        "decoys",
        "score",
    ),
    "xforest": Method(
        "xForest",
        "Grows one forest with shuffled copies of every feature, and compares each feature's AIR with theirs.",
        _OWN,
        "copies",
        "air",
    ),
    "hapfelmeier-ulm": Method(
        "Hapfelmeier-Ulm",
        "Shuffles one feature at a time, grows a new forest each time, and compares its permutation importance.",
        _OWN,
        "feature",
        "permutation",
    ),
    "outcome-air": Method(
        "Outcome permutation, AIR", _REFIT + "each feature's AIR.", _GLOBAL, "outcome", "air"
    ),
    "outcome-air-gaussianised": Method(
        "Outcome permutation, AIR, gaussianised",
        _REFIT + "each feature's AIR on a scale that makes its null values normal.",
        _GLOBAL,
        "outcome",
        "air",
        "gaussianised",
        "A p-value beyond all shuffles is extrapolated from the two most extreme ones and is often far too small, "
        "so do not rely on its FDR.",
    ),
    "outcome-permutation": Method(
        "Outcome permutation, permutation importance",
        _REFIT + "each feature's permutation importance.",
        _GLOBAL,
        "outcome",
        "permutation",
        caution="With few features and a strong signal, it is too cautious about the weaker ones.",
    ),
    "janitza": Method(
        "Janitza",
        "Grows one forest, and takes the negative AIR values and their mirror images as what chance gives.",
        "The feature's AIR is like that of the other irrelevant features.",
        "mirror",
        "air",
        caution="It needs hundreds of features, mostly irrelevant and of a like kind.",
    ),
    "pimp": Method("PIMP", _REFIT + "each feature's TDNI.", _GLOBAL, "outcome", "tdni", caution=_BIASED),
    "pimp-parametric": Method(
        "PIMP, parametric",
        _REFIT + "each feature's TDNI with a normal, log-normal or gamma curve fitted to its null values.",
        _GLOBAL,
        "outcome",
        "tdni",
        "fitted",
        _BIASED,
    ),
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


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no test called {name!r}. Choose from {', '.join(METHODS)}.")
    return METHODS[name]
