"""An analysis as one file: a zip of a JSON manifest and Parquet tables. Nothing in it is ever executed."""

import dataclasses
import json
import secrets
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike, fsync
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from goforest.analysis.model import Prepared, build_model
from goforest.analysis.state import Analysis
from goforest.data.storage import dataset_from_parts, dataset_to_parts
from goforest.errors import InputError
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees, are_well_formed
from goforest.result import Result
from goforest.shelves import PARTIAL

FORMAT = 2
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 2**24
MAX_CELLS = 2**31

Location = str | PathLike[str] | IO[bytes]


def save_analysis(analysis: Analysis, path: str | PathLike[str]) -> None:
    """Write the file whole or not at all: an earlier file at this path survives a crash."""
    path = Path(path)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            write_analysis(analysis, file)
            file.flush()
            fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_analysis(analysis: Analysis, file: IO[bytes]) -> None:
    dataset_meta, dataset_tables = dataset_to_parts(analysis.dataset)
    manifest = {
        "format": FORMAT,
        "created": analysis.created,
        "versions": dict(analysis.versions),
        "settings": dataclasses.asdict(analysis.settings),
        "trees": analysis.n_trees,
        "dataset": dataset_meta,
        "results": {name: result.meta for name, result in analysis.results.items()},
    }
    folders = {"dataset": dataset_tables} | {
        f"results/{name}": r.tables for name, r in analysis.results.items()
    }
    if analysis.trees:
        folders["forest"] = _forest_tables(analysis.trees)
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=lambda value: value.tolist()))
        for folder, tables in folders.items():
            for name, table in tables.items():
                with archive.open(f"{folder}/{name}.parquet", "w", force_zip64=True) as member:
                    table.to_parquet(member, index=False, compression="zstd", write_statistics=False)


def load_analysis(source: Location, *, n_jobs: int | None = -1) -> Analysis:
    """Open a saved analysis. Its rankings are tallied again from its trees."""
    with _opened(source) as (archive, manifest):
        folders = _read_tables(archive)
        prepared = Prepared(dataset_from_parts(manifest["dataset"], folders["dataset"]))
        results = {
            name: Result(dict(meta), folders.get(f"results/{name}", {}))
            for name, meta in manifest["results"].items()
        }
        trees = _trees(folders.pop("forest"), prepared) if manifest["trees"] else None
        settings, versions = ForestSettings(**manifest["settings"]), dict(manifest["versions"])
        created = pd.Timestamp(manifest["created"]).isoformat()
    return Analysis(
        prepared, settings, trees and build_model(prepared, trees, n_jobs=n_jobs), results, created, versions
    )


def read_manifest(source: Location) -> dict[str, Any]:
    """What a file says of itself, without its tables."""
    with _opened(source) as (_, manifest):
        return manifest


@contextmanager
def _opened(source: Location) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(source) as archive:
            with archive.open(MANIFEST) as member:
                manifest = json.loads(member.read(MAX_MANIFEST_BYTES))
            if manifest["format"] > FORMAT:
                raise InputError(
                    f"This analysis was saved by a newer GO Forest (file format {manifest['format']}; this version "
                    f"reads format {FORMAT}). Upgrade GO Forest to open it."
                )
            yield archive, _migrated(manifest)
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"The analysis cannot be opened: {error.strerror}.") from error
    except (
        zipfile.BadZipFile, zlib.error, pa.ArrowException, OSError, EOFError, RuntimeError,
        LookupError, TypeError, ValueError, AttributeError,
    ) as error:  # fmt: skip
        raise InputError(
            "This file is damaged or is not a GO Forest analysis. If it was copied or downloaded, fetch it again."
        ) from error


def _migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The manifest of a released format, as today's format would have it."""
    if manifest["format"] == 1:
        manifest["dataset"]["methods"] = []
    return manifest


def _read_tables(archive: zipfile.ZipFile) -> dict[str, dict[str, pd.DataFrame]]:
    folders: dict[str, dict[str, pd.DataFrame]] = {}
    cells = 0
    for member in archive.infolist():
        if member.filename.endswith(".parquet"):
            if member.file_size > 10 * member.compress_size + MAX_MANIFEST_BYTES:
                raise ValueError("Parquet tables are compressed already, so this is not one")
            parquet = pq.ParquetFile(pa.BufferReader(archive.read(member)))
            cells += parquet.metadata.num_rows * parquet.metadata.num_columns
            if cells > MAX_CELLS:
                raise InputError(
                    f"This analysis unpacks to more than the limit of {MAX_CELLS:,} table cells."
                )
            folder, name = member.filename.removesuffix(".parquet").rsplit("/", 1)
            folders.setdefault(folder, {})[name] = parquet.read().to_pandas(
                split_blocks=True, self_destruct=True
            )
    return folders


def _forest_tables(trees: Trees) -> dict[str, pd.DataFrame]:
    tables = {
        "trees": {"splits": np.diff(trees.start)},
        "splits": {"feature": trees.feature, "threshold": trees.threshold, "yes_leaves": trees.yes_leaves},
        "leaves": {str(c): counts for c, counts in enumerate(trees.value.T)},
        "out_of_bag": {"bits": trees.oob.ravel()},
    }
    return {name: pd.DataFrame(columns, copy=False) for name, columns in tables.items()}


def _trees(tables: dict[str, pd.DataFrame], prepared: Prepared) -> Trees:
    sizes, splits = tables["trees"]["splits"].to_numpy(np.int64), tables["splits"]
    trees = Trees(
        start=np.append(0, np.cumsum(sizes)),
        feature=np.array(splits["feature"], np.int32),
        threshold=np.array(splits["threshold"], np.float32),
        yes_leaves=np.array(splits["yes_leaves"], np.int32),
        value=np.stack([counts for _, counts in tables["leaves"].items()], axis=1, dtype=np.float32),
        oob=np.array(tables["out_of_bag"]["bits"], np.uint64).reshape(len(sizes), -1),
    )
    if trees.value.shape[1] != len(prepared.classes) or not are_well_formed(trees, *prepared.dataset.X.shape):
        raise ValueError("the trees do not fit the dataset")
    return trees
