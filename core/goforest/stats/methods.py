"""The significance tests on offer. Importing this module is cheap, so that `--help` can list them."""

from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.errors import InputError

LEVEL = FDR_LEVEL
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
_REFIT = "Shuffles the outcome, grows a new forest each time, and asks whether a feature"
_SPLITS = "splits the rows better"
_HELPS = "helps predictions more"
_PURIFIES = "purifies the trees' nodes more"
_COMPARISON = "Only to compare with work that used it."
_BIASED = (
    "Here to show what goes wrong: once some features matter, its p-values are no longer uniform for the others, "
    "and it misses real effects. Do not report them."
)


class Method(NamedTuple):
    """scheme: where null values come from: decoys, copies, feature (shuffles), outcome (shuffles) or mirror."""

    label: str  # its name in the literature
    gist: str
    description: str
    advice: str  # when to take it
    null_hypothesis: str
    scheme: str
    measure: str
    p_value: str = "counted"  # or gaussianised, or fitted
    caution: str = ""

    @property
    def title(self) -> str:
        """For a list to choose from."""
        return f"{self.gist} · {self.label}"


METHODS = {
    "decoy": Method(
        "Decoy test",
        "Compare terms with decoys",
        "Each term competes, inside the same forests, with decoy terms shuffled among genes that [are equally "
        "well annotated|have about as many 1s].",
        "[For genes and their terms. It is the only test here that well-studied genes cannot fool|When the "
        "features are yes or no, and you want an answer for each class].",
        "The rules that need this term predict the class no more precisely than they would if the term belonged to "
        "genes picked at random from those with about as many annotations.",
        "decoys",
        "score",
    ),
    "xforest": Method(
        "xForest",
        "Compare features with shuffled copies",
        f"Grows one forest with shuffled copies of every feature, and asks whether the real feature {_SPLITS} "
        "than its copies.",
        "For most ordinary tables. It needs only one forest, and can give small p-values.",
        _OWN,
        "copies",
        "air",
    ),
    "hapfelmeier-ulm": Method(
        "Hapfelmeier-Ulm",
        "Shuffle one feature at a time",
        f"Shuffles one feature at a time, grows a new forest each time, and asks whether the real feature {_HELPS} "
        "than the shuffled one.",
        "As a second opinion on a table of few features. It is the slowest, since each feature has its own forests.",
        _OWN,
        "feature",
        "permutation",
    ),
    "outcome-air": Method(
        "Outcome permutation, AIR",
        "Shuffle the outcome, judge splits",
        f"{_REFIT} {_SPLITS} with the real outcome.",
        "For a table with too many rows for xForest.",
        _GLOBAL,
        "outcome",
        "air",
    ),
    "outcome-air-gaussianised": Method(
        "Outcome permutation, AIR, gaussianised",
        "Shuffle the outcome, extrapolate",
        f"{_REFIT} {_SPLITS} with the real outcome. Beyond the best shuffle, it extrapolates along a bell curve.",
        "Only to repeat Nembrini's study.",
        _GLOBAL,
        "outcome",
        "air",
        "gaussianised",
        "A p-value beyond all shuffles is extrapolated from the two most extreme ones and is often far too small, "
        "so do not rely on its FDR.",
    ),
    "outcome-permutation": Method(
        "Outcome permutation, permutation importance",
        "Shuffle the outcome, judge predictions",
        f"{_REFIT} {_HELPS} with the real outcome.",
        "When you report permutation importance, and the table has too many features for Hapfelmeier-Ulm.",
        _GLOBAL,
        "outcome",
        "permutation",
        caution="With few features and a strong signal, it is too cautious about the weaker ones.",
    ),
    "janitza": Method(
        "Janitza",
        "Compare with the useless features",
        "Grows one forest. Features that split worse than a shuffled shadow of theirs do so by chance, and so show "
        "how much better one can do by chance.",
        "For a very wide table, such as thousands of measurements of each sample. It is the quickest.",
        "The feature's AIR is like that of the other irrelevant features.",
        "mirror",
        "air",
        caution="It needs hundreds of features, mostly irrelevant and of a like kind.",
    ),
    "pimp": Method(
        "PIMP",
        "A flawed test, for comparison",
        f"{_REFIT} {_PURIFIES} with the real outcome.",
        _COMPARISON,
        _GLOBAL,
        "outcome",
        "tdni",
        caution=_BIASED,
    ),
    "pimp-parametric": Method(
        "PIMP, parametric",
        "The flawed test, with a fitted curve",
        f"{_REFIT} {_PURIFIES} with the real outcome. The p-value comes from a normal, log-normal or gamma curve "
        "fitted to the shuffles.",
        _COMPARISON,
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
