"""Annotations: genes, the names they go by, and their terms."""

from dataclasses import dataclass, field

import pandas as pd

from goforest.data.dataset import Source
from goforest.data.report import Note

# How strongly an identifier points at a gene; the lowest rank wins.
ID, SYMBOL, SYNONYM = range(3)


@dataclass(frozen=True, eq=False)
class Annotations:
    """Positive annotations, as the source gives them: not yet propagated or filtered.

    genes: columns id (unique), symbol, name and kind (such as protein or protein_complex); any but id
        may be empty. The other tables refer to a gene by its row number here.
    aliases: further identifiers; columns gene, identifier and rank (ID, SYMBOL or SYNONYM).
    links: columns gene, term and evidence (both categorical; evidence is empty where unknown).
    term_names: names that the source itself gives to its terms.
    """

    genes: pd.DataFrame
    aliases: pd.DataFrame
    links: pd.DataFrame
    source: Source
    term_names: dict[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
