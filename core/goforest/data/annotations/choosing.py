"""From the options about annotations to one set of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from goforest.data.annotations.combining import combine
from goforest.data.annotations.current import current_annotations
from goforest.data.annotations.organisms import ORGANISMS, find_organism
from goforest.data.annotations.reading import read_annotations
from goforest.data.annotations.records import Annotations
from goforest.data.builtin import PATHWAYS, SPECIES, builtin_annotations, builtin_pathways
from goforest.data.downloads import DownloadError
from goforest.data.identifiers.gene_names import read_gene_names
from goforest.data.identifiers.lending import with_names
from goforest.data.ontology.graph import Ontology
from goforest.errors import InputError
from goforest.io.files import FileLike
from goforest.io.notes import Note
from goforest.phrases import some

GO = "go"


def choose_annotations(
    recognise: Callable[[], str],
    annotations: FileLike | Sequence[FileLike] = (),
    organism: str | None = None,
    pathways: str | Sequence[str] = (),
    identifiers: FileLike | None = None,
    **reading: Any,
) -> tuple[Annotations, Ontology | None]:
    """The annotations, and the ontology if one was downloaded with them. See `load_dataset` for the options.

    recognise: gives the species of the user's genes, where no option or file names it.
    reading: the options of `read_annotations`.
    """
    given = [annotations] if isinstance(annotations, FileLike) else list(dict.fromkeys(annotations)) or [GO]
    files = [file for file in given if not _is_keyword(file)]
    words = [str(word).lower() for word in given if _is_keyword(word)]
    pathways = [word.lower() for word in ([pathways] if isinstance(pathways, str) else pathways)]
    if unknown := [word for word in pathways if word not in PATHWAYS]:
        raise InputError(f"Unknown pathways {some(unknown)}. Choose from {some(PATHWAYS)}.", "pathways")
    if organism and not words:
        raise InputError(
            f"Give an organism or an annotation file, not both. To mix them, add the annotations {GO}.",
            "organism",
            "annotations",
        )
    if not files and any(value is not None for value in reading.values()):
        raise InputError("An option is for an annotation file, and none was given.", "annotations")
    collections = [word for word in PATHWAYS if word in (*words, *pathways)]
    parts, ontology = [read_annotations(file, **reading) for file in files], None
    species = cache(lambda: find_organism(organism) if organism else species_of(parts, recognise))
    extra = pathway_annotations(species(), collections) if collections else []
    if GO in words:
        go, ontology = _current(species()) if organism else (builtin_annotations(_built_in(species())), None)
        parts.insert(0, go)
    return mixed((*parts, *extra), identifiers), ontology


def species_of(parts: Sequence[Annotations], recognise: Callable[[], str]) -> str:
    """The species that the annotations state, or else that of the user's genes."""
    taxa = {taxon for part in parts for taxon in part.taxa}
    known = [name for name, organism in ORGANISMS.items() if organism.taxon in taxa]
    return known[0] if known else f"taxon {min(taxa)}" if taxa else recognise()


def pathway_annotations(species: str, collections: Sequence[str]) -> list[Annotations]:
    return [builtin_pathways(_built_in(species), collection) for collection in collections]


def mixed(parts: Sequence[Annotations], identifiers: FileLike | None = None) -> Annotations:
    """The parts as one, matched by the names in the file `identifiers` too."""
    if identifiers is None:
        return combine(parts)
    names = read_gene_names(identifiers, {taxon for part in parts for taxon in part.taxa})
    # The first part takes the names before the others join it, since they may name their genes by them.
    return combine([with_names(parts[0], names), *parts[1:]])


def _is_keyword(given: FileLike) -> bool:
    return isinstance(given, str) and given.lower() in (GO, *PATHWAYS) and not Path(given).is_file()


def _built_in(species: str) -> str:
    if species not in SPECIES:
        raise InputError(
            f"Annotations and pathways are built in for {' and '.join(SPECIES)}, and not for {species}. Give its "
            "gene sets as a GMT file.",
            "annotations",
        )
    return species


def _current(species: str) -> tuple[Annotations, Ontology | None]:
    try:
        return current_annotations(species)
    except DownloadError as error:
        if species not in SPECIES:
            raise
        known = builtin_annotations(species)
        text = f"{error.__cause__} The built-in {species} annotations of {known.source.release} are used instead."
        return replace(known, notes=(Note(text, warning=True),)), None
