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
from goforest.data.ontology.graph import Ontology
from goforest.data.ontology.obo import read_ontology
from goforest.errors import InputError
from goforest.folders import data_folder
from goforest.io.notes import Note

GAF_URL = "https://current.geneontology.org/annotations/gaf/"
OBO_URL = "https://purl.obolibrary.org/obo/go/go-basic.obo"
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
    """The organism's GAF and go-basic.obo. Copies older than `keep_days` are fetched anew if that can be
    done, and are used otherwise. `GOFOREST_GAF_URL` (a folder) and `GOFOREST_OBO_URL` name a mirror."""
    gaf, obo = _paths(organism)
    gaf_url = f"{os.environ.get('GOFOREST_GAF_URL', GAF_URL).rstrip('/')}/{gaf.name}"
    notes: list[Note] = []
    annotations = _kept_or_fetched(gaf_url, gaf, read_annotations, keep_days, notes)
    ontology = _kept_or_fetched(
        os.environ.get("GOFOREST_OBO_URL", OBO_URL), obo, read_ontology, keep_days, notes
    )
    return replace(annotations, notes=(*annotations.notes, *notes)), ontology


def _kept_or_fetched(
    url: str, path: Path, read: Callable[[Path], Parsed], keep_days: float, notes: list[Note]
) -> Parsed:
    if path.is_file() and time.time() - path.stat().st_mtime < keep_days * 86400:
        return read(path)
    try:
        return _fetch_and_read(url, path, read)
    except InputError as error:
        if not path.is_file():
            raise DownloadError(
                f"{error} To work without it, fetch {path.name} elsewhere and put it in {path.parent}, or give "
                "it as a file. Human annotations are built in."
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
