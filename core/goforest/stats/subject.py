"""The data that a significance test is run on, in the engine's form."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from goforest.data.dataset import Dataset
from goforest.data.ends import ends_of
from goforest.errors import InputError
from goforest.forest.matrix import Matrix, pack
from goforest.forest.outcomes import kind_of
from goforest.phrases import GO_NOUNS, TABLE_NOUNS, Nouns


class Features:
    """A matrix in both of its forms. Each is made when first needed, since packing compiles a kernel."""

    def __init__(self, X: Any = None, matrix: Matrix | None = None) -> None:
        if X is not None:
            self.X = sparse.csr_array(X)
        if matrix is not None:
            self.matrix = matrix

    @cached_property
    def X(self) -> sparse.csr_array:
        return unpack(self.matrix)

    @cached_property
    def matrix(self) -> Matrix:
        return pack(self.X)

    @cached_property
    def is_term(self) -> np.ndarray:
        others = self.X.indices[(self.X.data != 0) & (self.X.data != 1)]
        return np.bincount(others, minlength=self.X.shape[1]) == 0


def unpack(matrix: Matrix) -> sparse.csr_array:
    shape, ones = (matrix.n_rows, matrix.n_features), np.ones(len(matrix.row_terms), np.float32)
    index, rows = np.nonzero(matrix.values)
    where = rows.astype(np.int32), matrix.numeric[index].astype(np.int32)
    terms = sparse.csr_array(
        (ones, matrix.row_terms.astype(np.int32), matrix.row_start.astype(np.int32)), shape
    )
    return terms + sparse.csr_array((matrix.values[index, rows], where), shape)


class Sample(NamedTuple):
    features: Features
    y: np.ndarray  # see `forest.outcomes`
    classes: np.ndarray  # the names behind y's codes; empty for other outcomes
    counts: np.ndarray | None  # the genes' annotation counts; None for an ordinary table
    scores: np.ndarray | None = None  # the numbers whose ends the classes are

    @property
    def nouns(self) -> Nouns:
        return TABLE_NOUNS if self.counts is None else GO_NOUNS

    @property
    def matrix(self) -> Matrix:
        return self.features.matrix


def make_sample(features: Features, y: np.ndarray, kind: str, counts: np.ndarray | None = None) -> Sample:
    """Check that an outcome of this kind varies, and encode it if it is classes."""
    if kind == "survival" and not y["event"].any():
        raise InputError("Every time is censored, so there is nothing to test. Check the event column.")
    if (y == y[0]).all():
        raise InputError("Every row has the same outcome, so there is nothing to test.")
    if kind != "classes":
        return Sample(features, y, np.empty(0, str), counts)
    classes, codes = np.unique(y, return_inverse=True)
    return Sample(features, codes, classes, counts)


def subject_of(dataset: Dataset, matrix: Matrix | None = None) -> Sample:
    """Put a dataset in the form that tests and simulations take.

    Parameters
    ----------
    dataset : Dataset
        With classes, numbers or survival times. An outcome that does not vary is refused.
    matrix : Matrix, optional
        The dataset's features, if they are packed already.

    Returns
    -------
    Sample
        The features, the encoded outcome, its classes, and for GO data the annotation counts.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> sample = subject_of(load_example("androgen"))
    >>> len(sample.classes), len(sample.counts) == len(sample.y)
    (3, True)
    """
    counts = dataset.annotation_counts() if dataset.is_go_data else None
    if "score" in dataset.genes:  # the classes only mark the ends of a ranked list
        return make_sample(Features(dataset.X, matrix), dataset.genes["score"].to_numpy(), "numbers", counts)
    return make_sample(Features(dataset.X, matrix), dataset.y, dataset.task, counts)


def in_classes(sample: Sample) -> Sample:
    """The sample itself if it has classes. Else its rows as low, middle and high, or late, middle and early.

    Survival times are ordered by their martingale residuals, which allow for censoring.
    """
    y, names = sample.y, ("low", "high")
    if kind_of(y) == "classes":
        return sample
    if kind_of(y) == "survival":
        step = np.unique(y["time"], return_inverse=True)[1]
        at_risk = np.bincount(step)[::-1].cumsum()[::-1]
        y = y["event"] - (np.bincount(step, y["event"]) / at_risk).cumsum()[step]
        names = ("late", "early")
    ends = make_sample(sample.features, ends_of(y, *names), "classes", sample.counts)
    return ends._replace(scores=y) if kind_of(sample.y) == "numbers" else ends
