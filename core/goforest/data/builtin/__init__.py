"""The data that ships with GO Forest. NOTICE.md, beside this file, credits it."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from goforest.data.annotations.organisms import HUMAN
from goforest.data.annotations.records import Annotations
from goforest.data.dataset import Source
from goforest.data.ontology.graph import GO_CREDIT, Ontology

FOLDER = Path(__file__).parent


def _table(name: str) -> pd.DataFrame:
    return pd.read_parquet(FOLDER / f"{name}.parquet")


def builtin_release(part: str) -> str:
    """The release date of the built-in `go` or `human` data."""
    return json.loads((FOLDER / "releases.json").read_text())[part]


@cache
def builtin_ontology() -> Ontology:
    """The whole Gene Ontology, with definitions."""
    return Ontology(
        _table("go_terms").set_index("term"),
        _table("go_edges"),
        builtin_release("go"),
        name="built-in Gene Ontology",
        credit=f"{GO_CREDIT}; from Bioconductor's GO.db",
    )


@cache
def builtin_annotations() -> Annotations:
    """Human GO annotations, under symbols, aliases and Entrez, Ensembl, UniProt and RefSeq IDs."""
    credit = f"{GO_CREDIT}, and NCBI Gene; from Bioconductor's org.Hs.eg.db"
    return Annotations(
        genes=_table("human_genes"),
        aliases=_table("human_aliases"),
        links=_table("human_links"),
        source=Source("Annotations", "built-in human GO annotations", builtin_release("human"), credit),
        taxa=frozenset([HUMAN]),
    )
