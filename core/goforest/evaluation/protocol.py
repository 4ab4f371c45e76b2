"""How a forest is cross-validated. Importing this module is cheap."""

import math
from dataclasses import dataclass
from numbers import Integral

from goforest.errors import InputError
from goforest.phrases import count

EVALUATION_TREES = 1000
# Tuning follows Fabris et al. 2018, section 4.1.
INNER_FOLDS = 5
TUNED_TREES = (100, 200, 300)
MTRY_FACTORS = (0.5, 1, 2)
MAX_FOLDS = 100
MAX_REPEATS = 100


@dataclass(frozen=True)
class Protocol:
    """The protocol of Fabris et al. 2018, section 4.1, which has 10 folds, 30 repeats, `tune` and `compare`.

    tune: within each training set, choose mtry and the number of trees by an inner cross-validation
    compare: also evaluate the forest with under-sampling switched the other way
    """

    folds: int = 10
    repeats: int = 1
    tune: bool = False
    compare: bool = False

    @property
    def unused_settings(self) -> tuple[str, ...]:
        """The forest's settings that an evaluation has values of its own for."""
        return ("trees", "mtry") if self.tune else ("trees",)

    def __post_init__(self) -> None:
        for name, least, most in (("folds", 2, MAX_FOLDS), ("repeats", 1, MAX_REPEATS)):
            value = getattr(self, name)
            if not isinstance(value, Integral) or not least <= int(value) <= most:
                raise InputError(
                    f"The number of {name} must be a whole number from {least} to {most}, not {value!r}."
                )

    def check_class(self, label: object, size: int) -> None:
        """Refuse a class that is too small to be in every test set."""
        has = f"Class {label} has {count(size, 'member')}"
        if size < self.folds:
            remedy = f"Use at most {size} folds, or leave" if size > 1 else "Leave"
            raise InputError(f"{has}, too few for {self.folds} folds. {remedy} the class out.")
        if self.tune and size - math.ceil(size / self.folds) < INNER_FOLDS:
            raise InputError(
                f"{has}, too few for tuning, which needs {INNER_FOLDS} of them in every training set. "
                "Evaluate without tuning, or leave the class out."
            )

    def samplings(self, undersample: bool) -> list[bool]:
        """Whether each evaluated forest is under-sampled; the one asked for comes first."""
        return [undersample, not undersample] if self.compare else [undersample]


def mtry_grid(n_features: int) -> list[int]:
    """Half, once and twice the square root of the number of features."""
    return sorted({min(n_features, max(1, int(factor * math.sqrt(n_features)))) for factor in MTRY_FACTORS})


def sampling_name(undersample: bool) -> str:
    return "with under-sampling" if undersample else "without under-sampling"
