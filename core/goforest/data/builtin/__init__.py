"""The data that ships with GO Forest. NOTICE.md, beside this file, credits it."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.annotations.records import Annotations, link_table
from goforest.data.dataset import Source
from goforest.data.ontology.graph import GO_CREDIT, Ontology
from goforest.io.notes import Note

FOLDER = Path(__file__).parent
SPECIES = ("human", "mouse")
PATHWAYS = ("reactome", "hallmark")
_MSIGDB = "MSigDB, Broad Institute, CC BY 4.0"
_CREDITS = {
    "human": f"{GO_CREDIT}, NCBI Gene and HGNC; from Bioconductor's org.Hs.eg.db",
    "mouse": f"{GO_CREDIT}, NCBI Gene and MGI",
    "human reactome": "Reactome, CC0",
    "mouse reactome": f"Reactome, through {_MSIGDB}",
    "human hallmark": _MSIGDB,
    "mouse hallmark": _MSIGDB,
}


def _table(name: str, columns: list[str] | None = None) -> pd.DataFrame:
    return pd.read_parquet(FOLDER / f"{name}.parquet", columns=columns)


def builtin_release(part: str) -> str:
    """The release of the built-in `go`, of a species' GO annotations, or of a part such as `mouse reactome`."""
    return json.loads((FOLDER / "releases.json").read_text())[part]


@cache
def builtin_ontology() -> Ontology:
    """The whole Gene Ontology, with definitions. A retired term keeps its last known parents."""
    return Ontology(
        _table("go_terms").set_index("term"),
        _table("go_edges"),
        builtin_release("go"),
        name="built-in Gene Ontology",
        credit=f"{GO_CREDIT}; from Bioconductor's GO.db",
    )


@cache
def builtin_synonyms() -> pd.DataFrame:
    """The other names of GO's terms. Columns: term and synonym."""
    return _table("go_synonyms")


@cache
def builtin_names(species: str, column: str) -> pd.Series:
    """Each `id` or `symbol` of a species, without the cost of its other tables. Of the rat there are only symbols."""
    return _table(f"{species}_genes", [column])[column]


def builtin_annotations(species: str = "human") -> Annotations:
    """The GO annotations of one of SPECIES, under its genes' symbols, aliases and database IDs."""
    return _annotations(species)


@cache
def _annotations(species: str) -> Annotations:
    organism, release = ORGANISMS[species], builtin_release(species)
    text = f"The genes are read as {species} ({organism.species})."
    if species == "mouse":
        text += (
            f" The built-in mouse GO annotations are from {release}; choose the organism mouse to download the "
            "current ones. Rat symbols are spelt alike: for rat genes, choose the organism rat."
        )
    return Annotations(
        genes=_table(f"{species}_genes"),
        aliases=_table(f"{species}_aliases"),
        links=_table(f"{species}_links"),
        source=Source("Annotations", f"built-in {species} GO annotations", release, _CREDITS[species]),
        taxa=frozenset([organism.taxon]),
        notes=(Note(text),),
    )


@cache
def builtin_pathways(species: str, collection: str) -> Annotations:
    """One of PATHWAYS for one of SPECIES. Its genes are those of `builtin_annotations`, row for row."""
    known, part = builtin_annotations(species), f"{species} {collection}"
    members, names = _table(f"{species}_{collection}"), _table("pathway_terms").set_index("term")["name"]
    title = f"built-in {species} {collection.capitalize()} gene sets"
    return Annotations(
        genes=known.genes,
        aliases=known.aliases,
        links=link_table(members["gene"].to_numpy(), members["term"].array),
        source=Source("Annotations", title, builtin_release(part), _CREDITS[part]),
        term_names=names[members["term"].cat.categories].to_dict(),
        taxa=known.taxa,
        notes=(Note(f"The {collection.capitalize()} gene sets are those of {species} genes."),),
    )


@cache
def reactome_hierarchy() -> Ontology:
    """Reactome's human and mouse pathways, each `part_of` those above it."""
    terms = _table("pathway_terms").set_index("term")
    terms = terms[terms.index.str.startswith("R-")]
    terms = terms.assign(aspect="", definition="", obsolete=False, replaced_by="")
    return Ontology(terms, _table("pathway_edges"), "2026-03", "Reactome's hierarchy", "Reactome, CC0")
