"""Annotations: genes, the names they go by, and their terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from goforest.data.dataset import Source
from goforest.io.notes import Note
from goforest.phrases import count

# How strongly an identifier points at a gene; the lowest rank wins.
ID, SYMBOL, SYNONYM = range(3)
NEGATED = "with NOT, which never counts as an annotation"


@dataclass(frozen=True, eq=False)
class Annotations:
    """Positive annotations, as the source gives them: not yet propagated or filtered.

    genes: columns id (unique), symbol, name and kind (such as protein or protein_complex); any but id
        may be empty. The other tables refer to a gene by its row number here.
    aliases: further identifiers; columns gene, identifier and rank (ID, SYMBOL or SYNONYM).
    links: columns gene, and the categorical term, evidence and qualifier (both empty where unknown).
    term_names: names that the source itself gives to its terms.
    taxa: the NCBI taxon numbers of the genes, where those are known.
    further_sources, term_files: where several sources are mixed, those after `source`, and each term's.
    """

    genes: pd.DataFrame
    aliases: pd.DataFrame
    links: pd.DataFrame
    source: Source
    term_names: dict[str, str] = field(default_factory=dict)
    taxa: frozenset[str] = frozenset()
    notes: tuple[Note, ...] = ()
    further_sources: tuple[Source, ...] = ()
    term_files: dict[str, str] = field(default_factory=dict)


def gene_table(ids: pd.Series | pd.Index | list[str], **columns: object) -> pd.DataFrame:
    """The `genes` of an annotation set, empty in the columns that are not given."""
    table = pd.DataFrame({"id": pd.array(ids, dtype="str"), "symbol": "", "name": "", "kind": ""} | columns)
    return table.astype("str")


def alias_table(*parts: tuple[pd.Series, int]) -> pd.DataFrame:
    """The `aliases` of an annotation set, from ranked identifiers that are indexed by their gene's row."""
    tables = [
        pd.DataFrame({"gene": names.index.to_numpy(np.int32), "identifier": names.array, "rank": rank})
        for names, rank in parts or [(pd.Series([], dtype="str"), ID)]
    ]
    table = pd.concat(tables, ignore_index=True)
    return table[table["identifier"] != ""].drop_duplicates(ignore_index=True)


def link_table(
    genes: np.ndarray, terms: object, evidence: object = None, qualifiers: object = None
) -> pd.DataFrame:
    """The `links` of an annotation set."""
    unknown = pd.Categorical.from_codes(np.zeros(len(genes), np.int8), [""])
    columns = {"gene": genes, "term": pd.Categorical(terms)}
    for name, values in (("evidence", evidence), ("qualifier", qualifiers)):
        columns[name] = unknown if values is None else pd.Categorical(values)
    return pd.DataFrame(columns).astype({"gene": np.int32})


def row_notes(name: str, used: int, skipped: Mapping[str, int]) -> list[Note]:
    """What became of every row of an annotation file. `skipped` has the number of rows for each reason."""
    notes = [Note(f"Used {used:,} of the {count(used + sum(skipped.values()), 'row')} of {name}.")]
    return notes + [
        Note(f"Skipped {count(rows, 'row')} of {name} {why}.") for why, rows in skipped.items() if rows
    ]


def merge_genes(annotations: Annotations, groups: np.ndarray) -> Annotations:
    """Make one gene of those that share a number in `groups`. The first stands for them, and answers to
    the IDs and symbols of the others."""
    genes, rows = annotations.genes, pd.factorize(groups)[0].astype(np.int32)
    is_first = ~pd.Series(rows).duplicated().to_numpy()
    others = genes[~is_first].set_axis(rows[~is_first])
    aliases = annotations.aliases.assign(gene=rows[annotations.aliases["gene"]])
    return replace(
        annotations,
        genes=genes[is_first].reset_index(drop=True),
        aliases=pd.concat(
            [aliases, alias_table((others["id"], ID), (others["symbol"], SYMBOL))], ignore_index=True
        ),
        links=annotations.links.assign(gene=rows[annotations.links["gene"]]),
    )
