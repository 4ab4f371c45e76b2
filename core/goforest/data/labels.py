"""Labels: the user's genes, each with a class or a number."""

from dataclasses import dataclass

import pandas as pd

from goforest.data.dataset import Source
from goforest.data.report import Note

MAX_IDENTIFIERS = 1_000_000
REST = "background"


@dataclass(frozen=True, eq=False)
class Labels:
    """Identifiers with their outcomes, not yet matched to genes.

    genes: the identifiers, as text.
    values: a class name (empty for none) or a float (NaN for none) for each.
    outcome: what the values are called.
    wants_background: whether these are bare lists, to be compared with the remaining genes by default.
    """

    genes: pd.Series
    values: pd.Series
    source: Source
    outcome: str = "class"
    wants_background: bool = False
    notes: tuple[Note, ...] = ()

    @property
    def numeric(self) -> bool:
        return self.values.dtype.kind == "f"
