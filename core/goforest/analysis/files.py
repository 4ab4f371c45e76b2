"""An analysis as one file: a zip of a JSON manifest and Parquet tables. Nothing in it is ever executed."""

import dataclasses
import functools
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from goforest.analysis.model import EncodedDataset, build_model
from goforest.analysis.state import Analysis
from goforest.data.storage import dataset_from_parts, dataset_to_parts
from goforest.errors import InputError
from goforest.forest.settings import ForestSettings
from goforest.forest.trees import Trees, are_well_formed
from goforest.io.writing import write_whole
from goforest.result import Result

FORMAT = 2
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 2**24  # far more than any analysis's settings and descriptions take
MAX_CELLS = 2**31  # so that a small file cannot unpack to more than memory holds
PIECE_CELLS = 2**21  # a forest is written and read in pieces, so that it is never in memory twice
FOREST = "forest"

Location = str | PathLike[str] | IO[bytes]


def save_analysis(analysis: Analysis, path: str | PathLike[str]) -> None:
    """Save an analysis as one file, whole or not at all: an earlier file at this path survives a crash.

    Parameters
    ----------
    analysis : Analysis
        Its data, settings, trees and results are saved.
    path : str or path
        The file to write, usually ending in ``.goforest``.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from goforest.data import load_example
    >>> with TemporaryDirectory() as folder:
    ...     save_analysis(Analysis.of(load_example("androgen")), f"{folder}/androgen.goforest")
    """
    write_whole(Path(path).parent, {Path(path).name: functools.partial(write_analysis, analysis)})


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
    folders = {"dataset": dataset_tables}
    folders |= {f"results/{name}": result.tables for name, result in analysis.results.items()}
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=lambda value: value.tolist()))
        for folder, tables in folders.items():
            for name, table in tables.items():
                with archive.open(f"{folder}/{name}.parquet", "w", force_zip64=True) as member:
                    table.to_parquet(member, index=False, compression="zstd", write_statistics=False)
        if analysis.trees:
            _write_trees(archive, analysis.trees)


def load_analysis(source: Location, *, n_jobs: int | None = -1) -> Analysis:
    """Open a saved analysis. Its rankings are tallied again from its trees.

    Parameters
    ----------
    source : str, path or binary file
        A file from `save_analysis`, the command line or the dashboard.
    n_jobs : int or None, default=-1
        The number of threads for tallying; -1 is all cores.

    Returns
    -------
    Analysis
        The analysis as it was saved.

    Raises
    ------
    InputError
        If the file is missing, damaged, or from a newer GO Forest.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from goforest.data import load_example
    >>> with TemporaryDirectory() as folder:
    ...     save_analysis(Analysis.of(load_example("androgen")), f"{folder}/androgen.goforest")
    ...     load_analysis(f"{folder}/androgen.goforest").n_trees
    0
    """
    with _opened(source) as (archive, manifest):
        _check_tables(archive)
        folders = _read_tables(archive)
        encoded = EncodedDataset(dataset_from_parts(manifest["dataset"], folders["dataset"]))
        results = {
            name: Result(dict(meta), folders.get(f"results/{name}", {}))
            for name, meta in manifest["results"].items()
        }
        trees = _read_trees(archive, encoded) if manifest["trees"] else None
        settings, versions = ForestSettings(**manifest["settings"]), dict(manifest["versions"])
        created = pd.Timestamp(manifest["created"]).isoformat()
    return Analysis(
        encoded, settings, trees and build_model(encoded, trees, n_jobs=n_jobs), results, created, versions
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


def _table_members(archive: zipfile.ZipFile) -> list[str]:
    return [name for name in archive.namelist() if name.endswith(".parquet")]


@contextmanager
def _parquet(archive: zipfile.ZipFile, member: str) -> Iterator[pq.ParquetFile]:
    with archive.open(member) as file:
        yield pq.ParquetFile(file, pre_buffer=False)


def _check_tables(archive: zipfile.ZipFile) -> None:
    if any(
        member.file_size > 10 * member.compress_size + MAX_MANIFEST_BYTES for member in archive.infolist()
    ):
        raise ValueError("Parquet tables are compressed already, so this is not one")
    if archive.testzip():  # reading a member in pieces skips its checksum
        raise ValueError("a checksum is wrong")
    cells = 0
    for member in _table_members(archive):
        with _parquet(archive, member) as parquet:
            cells += parquet.metadata.num_rows * parquet.metadata.num_columns
    if cells > MAX_CELLS:
        raise InputError(f"This analysis unpacks to more than the limit of {MAX_CELLS:,} table cells.")


def _read_tables(archive: zipfile.ZipFile) -> dict[str, dict[str, pd.DataFrame]]:
    """All but the forest's."""
    folders: dict[str, dict[str, pd.DataFrame]] = {}
    for member in _table_members(archive):
        folder, name = member.removesuffix(".parquet").rsplit("/", 1)
        if folder != FOREST:
            table = pq.ParquetFile(pa.BufferReader(archive.read(member))).read()
            folders.setdefault(folder, {})[name] = table.to_pandas(split_blocks=True, self_destruct=True)
    return folders


def _write_trees(archive: zipfile.ZipFile, trees: Trees) -> None:
    tables = {
        "trees": {"splits": np.diff(trees.start)},
        "splits": {"feature": trees.feature, "threshold": trees.threshold, "yes_leaves": trees.yes_leaves},
        "leaves": {str(c): counts for c, counts in enumerate(trees.value.T)},
        "out_of_bag": {"bits": trees.oob.ravel()},
    }
    for name, columns in tables.items():
        schema = pa.schema({key: pa.from_numpy_dtype(values.dtype) for key, values in columns.items()})
        n_rows, step = len(columns[schema.names[0]]), PIECE_CELLS // len(columns)
        with (
            archive.open(f"{FOREST}/{name}.parquet", "w", force_zip64=True) as member,
            pq.ParquetWriter(member, schema, compression="zstd", write_statistics=False) as writer,
        ):
            for low in range(0, n_rows, step):
                writer.write_table(
                    pa.table([values[low : low + step] for values in columns.values()], schema=schema)
                )


def _read_columns(archive: zipfile.ZipFile, table: str, dtype: type, name: str | None = None) -> np.ndarray:
    """One column of a table of the forest, or all: (rows, columns)."""
    with _parquet(archive, f"{FOREST}/{table}.parquet") as parquet:
        names = [name] if name else parquet.schema_arrow.names
        values, filled = np.empty((parquet.metadata.num_rows, len(names)), dtype), 0
        for group in range(parquet.num_row_groups):
            for piece in parquet.iter_batches(row_groups=[group], columns=names, use_threads=False):
                columns = [piece[key].to_numpy() for key in names]
                values[filled : filled + len(piece)] = np.transpose(columns)
                filled += len(piece)
    if filled != len(values):
        raise ValueError("the table has fewer rows than it says")
    return values


def _read_trees(archive: zipfile.ZipFile, encoded: EncodedDataset) -> Trees:
    sizes = _read_columns(archive, "trees", np.int64, "splits").ravel()
    trees = Trees(
        start=np.append(0, np.cumsum(sizes)),
        feature=_read_columns(archive, "splits", np.int32, "feature").ravel(),
        threshold=_read_columns(archive, "splits", np.float32, "threshold").ravel(),
        yes_leaves=_read_columns(archive, "splits", np.int32, "yes_leaves").ravel(),
        value=_read_columns(archive, "leaves", np.float32),
        oob=_read_columns(archive, "out_of_bag", np.uint64, "bits").reshape(len(sizes), -1),
    )
    if trees.value.shape[1] != len(encoded.classes) or not are_well_formed(trees, *encoded.dataset.X.shape):
        raise ValueError("the trees do not fit the dataset")
    return trees
