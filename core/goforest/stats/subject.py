"""The data that a significance test is run on, in the engine's form."""

from typing import NamedTuple

import numpy as np
import scipy

from goforest.data.dataset import Dataset
from goforest.errors import InputError
from goforest.forest.matrix import Matrix, pack
from goforest.forest.outcomes import kind_of

# The share at which comparing the two ends of a normal outcome has most power (Kelley 1939).
TAIL_SHARE = 0.27
LARGEST_TAIL = 1000
MIDDLE = "middle"


class Sample(NamedTuple):
    matrix: Matrix
    y: np.ndarray  # see `forest.outcomes`
    classes: np.ndarray  # the names behind y's codes; empty for other outcomes
    counts: np.ndarray | None  # the genes' annotation counts; None for an ordinary table


def make_sample(matrix: Matrix, y: np.ndarray, kind: str, counts: np.ndarray | None = None) -> Sample:
    """Check that an outcome of this kind varies, and encode it if it is classes."""
    if kind == "survival" and not y["event"].any():
        raise InputError("Every time is censored, so there is nothing to test. Check the event column.")
    if (y == y[0]).all():
        raise InputError("Every row has the same outcome, so there is nothing to test.")
    if kind != "classes":
        return Sample(matrix, y, np.empty(0, str), counts)
    classes, codes = np.unique(y, return_inverse=True)
    return Sample(matrix, codes, classes, counts)


def subject_of(dataset: Dataset, matrix: Matrix | None = None) -> Sample:
    """`matrix` is the dataset's, if that is packed already."""
    counts = dataset.annotation_counts() if dataset.is_go_data else None
    return make_sample(matrix or pack(dataset.X), dataset.y, dataset.task, counts)


def in_classes(subject: Sample) -> Sample:
    """The subject itself if it has classes. Else its rows as low, middle and high, or late, middle and early.

    Survival times are ordered by their martingale residuals, which allow for censoring.
    """
    y, n_rows, names = subject.y, len(subject.y), ["low", MIDDLE, "high"]
    if kind_of(y) == "classes":
        return subject
    if kind_of(y) == "survival":
        step = np.unique(y["time"], return_inverse=True)[1]
        at_risk = np.bincount(step)[::-1].cumsum()[::-1]
        y, names = (
            y["event"] - (np.bincount(step, y["event"]) / at_risk).cumsum()[step],
            ["late", MIDDLE, "early"],
        )
    ranks, tail = scipy.stats.rankdata(y), min(round(TAIL_SHARE * n_rows), LARGEST_TAIL)
    codes = 1 - (ranks <= max(tail, ranks.min())) + (ranks >= min(n_rows + 1 - tail, ranks.max()))
    low, middle, high = np.bincount(codes, minlength=3)
    if middle < min(low, high):  # under-sampling would cut the ends to its size
        codes[codes == 1] = 0 if low <= high else 2
    return make_sample(subject.matrix, np.array(names)[codes], "classes", subject.counts)
