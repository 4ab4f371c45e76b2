"""A model organism's current annotations and the current GO, downloaded and kept for a month."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TypeVar

from goforest.data.annotations.organisms import ORGANISMS, find_organism
from goforest.data.annotations.reading import read_annotations
from goforest.data.annotations.records import Annotations
from goforest.data.downloads import DownloadError, fetch
from goforest.data.identifiers.gene_names import read_gene_names
from goforest.data.identifiers.lending import with_names
from goforest.data.ontology.graph import Ontology
from goforest.data.ontology.obo import read_ontology
from goforest.errors import InputError
from goforest.folders import data_folder
from goforest.io.notes import Note

GAF_URL = "https://current.geneontology.org/annotations/gaf/"
OBO_URL = "https://purl.obolibrary.org/obo/go/go-basic.obo"
GENE_INFO_URL = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/"
KEEP_DAYS = 30

Parsed = TypeVar("Parsed")


def _paths(organism: str) -> tuple[Path, Path]:
    return data_folder() / ORGANISMS[find_organism(organism)].file, data_folder() / "go-basic.obo"


def downloaded_on(organism: str) -> date | None:
    """When this organism's files were fetched; None if they are not in the data folder."""
    paths = _paths(organism)
    if not all(path.is_file() for path in paths):
        return None
    return date.fromtimestamp(min(path.stat().st_mtime for path in paths))


def current_annotations(organism: str, *, keep_days: float = KEEP_DAYS) -> tuple[Annotations, Ontology]:
    """The organism's GAF, under the names of NCBI's gene_info, and go-basic.obo. Copies older than `keep_days`
    are fetched anew if that can be done, and are used otherwise. `GOFOREST_GAF_URL` and `GOFOREST_GENE_INFO_URL`
    (folders) and `GOFOREST_OBO_URL` name mirrors."""
    gaf, obo = _paths(organism)
    gaf_url = f"{os.environ.get('GOFOREST_GAF_URL', GAF_URL).rstrip('/')}/{gaf.name}"
    obo_url = os.environ.get("GOFOREST_OBO_URL", OBO_URL)
    notes: list[Note] = []
    renew = not _is_fresh(gaf, keep_days)
    annotations = _kept_or_fetched(gaf_url, gaf, read_annotations, renew, notes)
    ontology = _kept_or_fetched(obo_url, obo, read_ontology, not _is_fresh(obo, keep_days), notes)
    annotations = _with_gene_info(annotations, find_organism(organism), renew, notes)
    return replace(annotations, notes=(*annotations.notes, *notes)), ontology


def _with_gene_info(annotations: Annotations, organism: str, renew: bool, notes: list[Note]) -> Annotations:
    """gene_info is fetched only along with the GAF, and the GAF's own names serve without it."""
    path = data_folder() / f"{ORGANISMS[organism].species.replace(' ', '_')}.gene_info.gz"
    if not (folder := ORGANISMS[organism].gene_info_folder):
        return annotations
    base = os.environ.get("GOFOREST_GENE_INFO_URL", GENE_INFO_URL).rstrip("/")
    url, cause = f"{base}/{folder}/{path.name}", f"{path.name} has not been downloaded."

    def read(file: Path) -> Annotations:
        return with_names(annotations, read_gene_names(file, annotations.taxa))

    if renew or path.is_file():
        try:
            return _kept_or_fetched(url, path, read, renew, notes)
        except InputError as error:
            cause = str(error.__cause__ or error)
    text = f"{cause} Only the GAF's own identifiers match. For Entrez and Ensembl IDs, put {url} in {path.parent}."
    notes.append(Note(text, warning=renew))
    return annotations


def _is_fresh(path: Path, keep_days: float) -> bool:
    return path.is_file() and time.time() - path.stat().st_mtime < keep_days * 86400


def _kept_or_fetched(
    url: str, path: Path, read: Callable[[Path], Parsed], renew: bool, notes: list[Note]
) -> Parsed:
    if not renew:
        return read(path)
    try:
        return _fetch_and_read(url, path, read)
    except InputError as error:
        if not path.is_file():
            raise DownloadError(
                f"{error} To work without it, fetch {path.name} elsewhere and put it in {path.parent}, or give "
                "it as a file. Human and mouse annotations are built in."
            ) from error
        notes.append(Note(f"{error} The copy of {date.fromtimestamp(path.stat().st_mtime)} is used.", True))
        return read(path)


def _fetch_and_read(url: str, path: Path, read: Callable[[Path], Parsed]) -> Parsed:
    """A download replaces the kept copy only once it has been read without fault."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            fresh = fetch(url, Path(folder) / path.name)
            parsed = read(fresh)
            fresh.replace(path)
    except OSError as error:
        raise DownloadError(f"The folder {path.parent} cannot be written to ({error.strerror}).") from error
    return parsed
