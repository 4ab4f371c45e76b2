"""Labels: the user's genes, each with a class or a number."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from goforest.data.dataset import Source
from goforest.errors import InputError
from goforest.io.notes import LeftOut, Note

MAX_IDENTIFIERS = 1_000_000
REST = "background"


@dataclass(frozen=True, eq=False)
class Labels:
    """Identifiers with their outcomes, not yet matched to genes.

    genes: the identifiers, as text.
    values: a class name (empty for none) or a float (NaN for none) for each.
    outcome: what the values are called.
    wants_background: whether these are bare lists, to be compared with the remaining genes by default.
    left_out: the words and rows of the input that are not among `genes`.
    methods: sentences for a paper, with every choice that turned the input into these labels.
    statistics: for a test's result, a row for each of `genes`; columns log2_fold, fdr, p and detail (why it
        has no class). The most significant of a gene's rows then stands for the gene.
    are_lists: whether the classes are lists, which become groups if they overlap.
    names_background: whether the genes of all the groups are the default background of each.
    groups: the labels of each comparison, if the input has several. `notes` and `left_out` are then those of
        the whole input, and the rest is the first group's.
    """

    genes: pd.Series
    values: pd.Series
    source: Source
    outcome: str = "class"
    wants_background: bool = False
    notes: tuple[Note, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    methods: tuple[str, ...] = ()
    statistics: pd.DataFrame | None = None
    are_lists: bool = False
    names_background: bool = False
    groups: Mapping[str, "Labels"] = field(default_factory=dict)

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"


def check_count(identifiers: int) -> None:
    if identifiers > MAX_IDENTIFIERS:
        raise InputError(f"There are {identifiers:,} identifiers; the limit is {MAX_IDENTIFIERS:,}.")
