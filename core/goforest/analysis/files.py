"""An analysis as one file: a zip of a JSON manifest and Parquet tables. Nothing in it is ever executed."""

import dataclasses
import functools
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from goforest.analysis.model import build_model, encode_groups
from goforest.analysis.state import Analysis
from goforest.data import Dataset
from goforest.data.storage import dataset_from_parts, dataset_to_parts
from goforest.errors import InputError
from goforest.fingerprint import fingerprint
from goforest.forest.bootstraps import is_drawn_from, out_of_bag
from goforest.forest.memory import MAX_BYTES
from goforest.forest.settings import MAX_TREES, ForestSettings
from goforest.forest.trees import Trees, are_well_formed
from goforest.io.writing import write_whole
from goforest.result import Result

FORMAT = 2
MANIFEST = "manifest.json"
MAX_MANIFEST_BYTES = 2**24  # far more than any analysis's settings and descriptions take
MAX_CELLS = 2**31  # so that a small file cannot unpack to more than memory holds
PIECE_CELLS = 2**21  # a forest is written and read in pieces, so that it is never in memory twice
FOREST = "forest"
MAX_GROUPS = 1000  # more than any input may have
MATRIX_TABLES = (
    "rows",
    "entries",
    "features",
    "ontology_terms",
    "ontology_edges",
)  # saved once for like groups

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
    """The first group lies at the top of the manifest and of the archive, and each other under `groups`."""
    groups = list(analysis.groups.values())
    with zipfile.ZipFile(file, "w") as archive:
        first, *others = (_write_group(archive, groups, place) for place in range(len(groups)))
        manifest = {"format": FORMAT, "created": analysis.created, "versions": dict(analysis.versions)}
        manifest |= first | {"groups": others, "fingerprint": fingerprint(each.dataset for each in groups)}
        archive.writestr(MANIFEST, json.dumps(manifest, indent=1, default=lambda value: value.tolist()))


def _write_group(archive: zipfile.ZipFile, groups: list[Analysis], place: int) -> dict[str, Any]:
    """Write one group's tables, and return its part of the manifest."""
    analysis, folder = groups[place], _folder(place)
    dataset_meta, dataset_tables = dataset_to_parts(analysis.dataset)
    holder = next(k for k, other in enumerate(groups) if other.dataset.X is analysis.dataset.X)
    if holder != place:
        dataset_tables = {name: table for name, table in dataset_tables.items() if name not in MATRIX_TABLES}
    folders = {"dataset": dataset_tables}
    folders |= {f"results/{name}": result.tables for name, result in analysis.results.items()}
    tables = {
        f"{folder}{subfolder}/{name}.parquet": table
        for subfolder, named in folders.items()
        for name, table in named.items()
    }
    with ThreadPoolExecutor(1) as helper:  # it compresses the tables while the forest is written
        contents = helper.map(_compressed, tables.values())
        checksum = _write_trees(archive, folder + FOREST, analysis) if analysis.trees else None
        for member, content in zip(tables, contents, strict=True):
            archive.writestr(zipfile.ZipInfo(member), content)
    return {
        "out_of_bag_checksum": checksum,
        "settings": dataclasses.asdict(analysis.settings),
        "trees": analysis.n_trees,
        "dataset": dataset_meta | {"group": analysis.group},
        "matrix_of": holder,
        "results": {name: result.meta for name, result in analysis.results.items()},
    }


def _compressed(table: pd.DataFrame) -> bytes:
    by_byte = [name for name, kind in table.dtypes.items() if kind in (np.int32, np.int64)]
    return table.to_parquet(index=False, **_encoding(by_byte, []))


def _encoding(by_byte: list[str], by_dictionary: list[str]) -> dict[str, Any]:
    """Parquet's options. Small whole numbers shrink best, and fastest, with their first bytes together, and so on."""
    return {
        "compression": "zstd",
        "write_statistics": False,
        "use_dictionary": by_dictionary,
        "column_encoding": dict.fromkeys(by_byte, "BYTE_STREAM_SPLIT"),
    }


def _folder(place: int) -> str:
    return f"groups/{place}/" if place else ""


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
        folders, parts = _read_tables(archive), [manifest, *manifest["groups"]]
        versions, created = dict(manifest["versions"]), pd.Timestamp(manifest["created"]).isoformat()
        groups, forests = [], []
        for place, encoded in enumerate(encode_groups(_read_datasets(parts, folders))):
            part, folder = parts[place], _folder(place)
            results = {
                name: Result(dict(meta), folders.get(f"{folder}results/{name}", {}))
                for name, meta in part["results"].items()
            }
            groups.append(
                Analysis(encoded, ForestSettings(**part["settings"]), None, results, created, versions)
            )
            checksum = part["out_of_bag_checksum"]
            forests.append(
                _read_trees(archive, folder + FOREST, groups[-1], checksum, n_jobs) if part["trees"] else None
            )
    return Analysis.of_all(
        [
            dataclasses.replace(group, model=trees and build_model(group.prepared, trees, n_jobs=n_jobs))
            for group, trees in zip(groups, forests, strict=True)
        ]
    )


def _read_datasets(parts: list[dict[str, Any]], folders: dict[str, dict[str, pd.DataFrame]]) -> list[Dataset]:
    """Each group's dataset. Groups with the same genes and terms share one matrix."""
    if len(parts) > MAX_GROUPS or len({part["dataset"]["group"] for part in parts}) < len(parts):
        raise ValueError("the groups are too many, or share a name")
    datasets: list[Dataset] = []
    for place, part in enumerate(parts):
        holder = part["matrix_of"]
        shared = {
            name: table
            for name, table in folders[f"{_folder(holder)}dataset"].items()
            if name in MATRIX_TABLES
        }
        dataset = dataset_from_parts(part["dataset"], folders[f"{_folder(place)}dataset"] | shared)
        same = dataset if holder == place else datasets[holder]
        kept: dict[str, Any] = {"X": same.X, "features": same.features, "ontology": same.ontology}
        datasets.append(dataclasses.replace(dataset, group=str(part["dataset"]["group"]), **kept))
    return datasets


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
        manifest["dataset"] |= {"methods": [], "group": ""}
        manifest |= {"groups": [], "matrix_of": 0, "out_of_bag_checksum": None}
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
        if not re.fullmatch(rf"(groups/\d+/)?{FOREST}", folder):
            table = pq.ParquetFile(pa.BufferReader(archive.read(member))).read()
            folders.setdefault(folder, {})[name] = table.to_pandas(split_blocks=True, self_destruct=True)
    return folders


def _write_trees(archive: zipfile.ZipFile, folder: str, analysis: Analysis) -> int | None:
    """Out-of-bag bits do not compress. If the seed gives them again, they are left out, and their checksum returned."""
    trees = analysis.trained.trees
    can_redraw = is_drawn_from(analysis.settings.seed, trees.oob, len(analysis.dataset.y))
    tables = {
        "trees": {"splits": np.diff(trees.start)},
        "splits": {"feature": trees.feature, "threshold": trees.threshold, "yes_leaves": trees.yes_leaves},
        "leaves": {str(c): counts for c, counts in enumerate(trees.value.T)},
    }
    if not can_redraw:
        tables["out_of_bag"] = {"bits": trees.oob.ravel()}
    encoding = _encoding(["yes_leaves"], ["feature", *tables["leaves"]])
    for name, columns in tables.items():
        schema = pa.schema({key: pa.from_numpy_dtype(values.dtype) for key, values in columns.items()})
        n_rows, step = len(columns[schema.names[0]]), PIECE_CELLS // len(columns)
        with (
            archive.open(f"{folder}/{name}.parquet", "w", force_zip64=True) as member,
            pq.ParquetWriter(member, schema, **encoding) as writer,
        ):
            for low in range(0, n_rows, step):
                writer.write_table(
                    pa.table([values[low : low + step] for values in columns.values()], schema=schema)
                )
    return zlib.crc32(trees.oob.data) if can_redraw else None


def _read_columns(archive: zipfile.ZipFile, table: str, dtype: type, name: str | None = None) -> np.ndarray:
    """One column of a table of the forest, or all: (rows, columns)."""
    with _parquet(archive, f"{table}.parquet") as parquet:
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


def _read_out_of_bag(
    archive: zipfile.ZipFile,
    folder: str,
    group: Analysis,
    n_trees: int,
    checksum: int | None,
    n_jobs: int | None,
) -> np.ndarray:
    if checksum is None:
        return _read_columns(archive, f"{folder}/out_of_bag", np.uint64, "bits").reshape(n_trees, -1)
    n_rows = len(group.dataset.y)
    if n_trees > MAX_TREES or n_trees * n_rows // 8 > MAX_BYTES:
        raise ValueError("no forest this large can have been grown")
    oob = out_of_bag(group.settings.seed, n_trees, n_rows, n_jobs)
    if zlib.crc32(oob.data) != checksum:
        raise ValueError("the seed does not give the trees' out-of-bag rows")
    return oob


def _read_trees(
    archive: zipfile.ZipFile, folder: str, group: Analysis, checksum: int | None, n_jobs: int | None
) -> Trees:
    sizes = _read_columns(archive, f"{folder}/trees", np.int64, "splits").ravel()
    trees = Trees(
        start=np.append(0, np.cumsum(sizes)),
        feature=_read_columns(archive, f"{folder}/splits", np.int32, "feature").ravel(),
        threshold=_read_columns(archive, f"{folder}/splits", np.float32, "threshold").ravel(),
        yes_leaves=_read_columns(archive, f"{folder}/splits", np.int32, "yes_leaves").ravel(),
        value=_read_columns(archive, f"{folder}/leaves", np.float32),
        oob=_read_out_of_bag(archive, folder, group, len(sizes), checksum, n_jobs),
    )
    if trees.value.shape[1] != len(group.classes) or not are_well_formed(trees, *group.dataset.X.shape):
        raise ValueError("the trees do not fit the dataset")
    return trees
