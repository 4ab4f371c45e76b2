"""Cells that name several genes: probes that measure more than one, and protein groups."""

import re

import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.identifiers.matching import matcher_for
from goforest.io import headers
from goforest.io.tables import Table

_SEPARATOR = r"\s*(?:///?|[;,])\s*"
# A small number after the mark is part of one name, as in ADE5,7 and PIP1;2. So are thousands, as in 7,157.
_SEVERAL = r"///?|[;,]\s*(?:[^\d\s]|\d{4})|^\d{4,}[;,]\s*\d"
_ACCESSION = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"
_PROTEOMICS = re.compile(r".*(protein(ids?|groups?|accessions?)|peptides).*|proteins?")


def single_genes(
    table: Table, genes: pd.Series, annotations: Annotations
) -> tuple[pd.Series, pd.Series, bool]:
    """Each row's one identifier, which rows stand for several genes, and whether there were protein groups.

    A protein group goes by its leading protein. Any other cell counts only if all its names are one gene.
    """
    matcher, several = matcher_for(annotations), pd.Series(False, genes.index)
    joined = genes[genes.str.contains(_SEVERAL)]
    joined = joined[~joined.isin(annotations.genes["symbol"])] if len(joined) else joined
    if joined.empty:
        return genes, several, False
    parts = joined.str.split(_SEPARATOR, regex=True).explode().astype("str")
    parts = parts[parts != ""].str.replace(rf"^({_ACCESSION})-\d+$", r"\1", regex=True)
    first = parts.groupby(level=0).first()
    rows = matcher.match(parts.reset_index(drop=True))[0]["gene"].to_numpy()
    meant = parts.mask(rows >= 0, rows.astype(str))
    is_proteomics = (
        bool(headers.named(table.columns, _PROTEOMICS)) or first.str.fullmatch(_ACCESSION).mean() > 0.5
    )
    is_group = joined[first.index].str.contains(";") & is_proteomics
    is_one = is_group | (meant.groupby(level=0).nunique() == 1)
    genes = genes.copy()
    genes.loc[first.index[is_one]] = first[is_one]
    several.loc[first.index[~is_one]] = True
    return genes, several, bool(is_group.any())
