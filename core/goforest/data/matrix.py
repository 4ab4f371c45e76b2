"""A ready matrix: one row a gene or sample, one column the outcome. It is never propagated or remapped."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data import headers
from goforest.data.arff import read_arff
from goforest.data.builtin import builtin_ontology
from goforest.data.classes import judge_classes
from goforest.data.dataset import SURVIVAL, TOTAL, TOTAL_NAME, Dataset, Source
from goforest.data.features import context_of, describe_features
from goforest.data.files import FileLike, InputFile
from goforest.data.grid import MAX_LEVELS, Grid, grid_of
from goforest.data.kinds import TABLES, require_kind
from goforest.data.ontology import Ontology
from goforest.data.outcomes import NO, YES, OutcomeKind, are_numbered_classes, class_labels, read_events
from goforest.data.report import InputReport, Note, UnusableInputError, count, some
from goforest.data.tables import Table, find_column, read_table
from goforest.data.text import made_unique
from goforest.errors import InputError

MissingRule = Literal["fill", "drop-rows", "refuse"]
ALL_ROWS = "all rows"


def open_matrix(file: FileLike, *, sheet: str | None = None) -> Table | Grid:
    """Read a matrix file, so that its `columns` can be offered before `matrix_dataset` is called."""
    file = InputFile.of(file)
    kind = require_kind(file, ("arff", *TABLES), "a matrix (ARFF, CSV, TSV, Excel or Parquet)")
    return read_arff(file) if kind == "arff" else read_table(file, sheet=sheet, header=True)


def guess_outcome(matrix: Table | Grid) -> str | None:
    """ARFF's last attribute; in a table, the column named like an outcome, or a last one of words."""
    if isinstance(matrix, Grid):
        called_class = [column for column in matrix.columns if headers.key(column) == "class"]
        return (called_class or matrix.columns)[-1]
    likely = headers.named(matrix.columns, headers.CLASS)
    likely = [column for column in likely if headers.key(column) in ("class", "label", "outcome")] or likely
    if likely:
        return likely[0] if len(likely) == 1 else None
    last = matrix.columns[-1]
    words = matrix.text(last)[~matrix.missing(last)].str.lower()
    is_words = np.isnan(matrix.loose_numbers(last)).all() and not words.isin(["true", "false"]).all()
    return last if is_words and 2 <= words.nunique() <= min(MAX_LEVELS, len(words) / 2) else None


def guess_names(matrix: Table | Grid, taken: Sequence[str] = ()) -> str | None:
    """The column that names the rows: one called so, an unnamed first one, or a first one of distinct words."""
    free = [column for column in matrix.columns if column not in taken]
    called = headers.named(free, headers.SYMBOL, headers.IDENTIFIER, headers.SAMPLE)
    for column in (*called, *free[:1], *free[-1:]):
        if isinstance(matrix, Grid):
            position = matrix.columns.index(column)
            cells, is_words = matrix.text(position), position in matrix.levels
        else:
            cells = matrix.text(column)
            is_words = cells.str.contains("[A-Za-z]{2}|^[A-Za-z]").mean() > 0.9
        is_serial = cells.str.fullmatch(r"\d+(\.0)?").all() and (column in called or _is_unnamed(column))
        is_serial |= column == "X" and cells.tolist() == [
            str(row + 1) for row in range(len(cells))
        ]  # read.csv's name
        if (is_words or is_serial) and cells.nunique() > 0.9 * len(cells):
            return column
        if is_words and column in called and cells.nunique() > min(MAX_LEVELS, len(cells) / 2):
            return column
    return None


def _is_unnamed(column: str) -> bool:
    """Whether this is what we, pandas or R call a first column without a name."""
    return column in ("column 1", "Unnamed: 0", "...1")


def matrix_dataset(
    matrix: Table | Grid,
    ontology: Ontology | None = None,
    *,
    outcome: str | None = None,
    event: str | None = None,
    task: OutcomeKind | None = None,
    gene_column: str | None = None,
    drop: Sequence[str] = (),
    missing: MissingRule = "fill",
    min_class_size: int | None = None,
) -> Dataset:
    """A dataset from what `open_matrix` read.

    ontology: gives names and context to the columns that are GO IDs; the built-in GO if left out.
    event: makes `outcome` a survival time; a column, or COLUMN=VALUE to name the value that means an event.
    task: whether a numeric outcome is classes or numbers; by default a few whole numbers are classes.
    missing: `fill` gives an empty cell its column's median, or for text a category of its own.
    """

    def find(name: str) -> str:
        return find_column(matrix.columns, name, matrix.name)

    outcome = find(outcome) if outcome else guess_outcome(matrix)
    if outcome is None:
        raise InputError(
            f"Which column of {matrix.name} is the outcome? Choose one (--outcome) from: {some(matrix.columns, 12)}."
        )
    event_value = None
    if event and event not in matrix.columns and "=" in event:
        event, event_value = event.split("=", 1)
    events = [find(event)] if event else []
    dropped = [find(column) for column in drop]
    names = find(gene_column) if gene_column else guess_names(matrix, [outcome, *events, *dropped])
    roles = [outcome, *events, *([names] if names else [])]
    if len({*roles, *dropped}) < len(roles) + len(set(dropped)):
        raise InputError(
            "The outcome, the event, the row names and the dropped columns must be different columns."
        )
    if isinstance(matrix, Table):
        # Further identifiers and row numbers would let a forest learn the order of the file.
        others = [column for column in matrix.columns if column not in (*roles, *dropped)]
        suspects = headers.named(others, headers.IDENTIFIER, headers.SAMPLE) + others[:1] * _is_unnamed(
            matrix.columns[0]
        )
        taken = set(matrix.columns)
        dropped += [column for column in suspects if guess_names(matrix, list(taken - {column})) == column]
        if task == "numbers" or events:
            matrix.numbers(outcome)
        grid = grid_of(matrix, roles[1:] + [outcome] * (task == "classes" and not events), dropped)
    else:
        grid = matrix
    notes = list(grid.notes)
    y, classes = _outcome(grid, outcome, events, event_value, task, notes)
    genes = _row_names(grid, names, notes)
    status = np.where(classes == "", "no outcome", "used").astype(object)

    reserved = {*roles, *dropped}
    columns = [position for position, column in enumerate(grid.columns) if column not in reserved]
    columns, unusable = _learnable(grid, columns, notes)
    if missing != "fill":
        status[_incomplete_rows(grid, columns, missing, notes) & (status == "used")] = "missing cells"
    fault = ""
    if y.dtype.kind == "U":
        small, class_notes, fault = judge_classes(classes[status == "used"], min_class_size, "row")
        status[classes.isin(small).to_numpy() & (status == "used")] = "small class"
        notes += class_notes
    elif len(np.unique(y[status == "used"])) < 2:
        fault = (
            f"{matrix.name} has fewer than two different values of {outcome}, so there is nothing to learn."
        )
    used = status == "used"
    X, terms = _features(grid, columns, used, notes)

    ontology = ontology or builtin_ontology()
    terms = pd.Series(
        made_unique(terms.str.replace(r"^GO[._](\d{7})$", r"GO:\1", regex=True).tolist()), dtype="str"
    )
    features = describe_features(
        terms, terms.eq(TOTAL).map({True: TOTAL_NAME, False: ""}).astype("str"), ontology
    )
    if retired := features["retired"].sum():
        notes.append(
            Note(
                f"GO release {ontology.release} has retired {retired:,} of the terms. They are used as given."
            )
        )
    if dropped:
        notes.append(Note(f"Not used as features: {some(dropped, 12)}."))
    rows = pd.DataFrame(
        {"gene": genes, "class": classes, "status": status, "id": genes, "symbol": "", "detail": ""}
    )
    kept = features[["term", "name"]].assign(
        genes=np.bincount(X.indices, minlength=X.shape[1]), status="kept"
    )
    left = pd.DataFrame({"term": [*dropped, *unusable], "name": "", "genes": 0, "status": "not a feature"})
    report = InputReport(
        rows.astype("str"),
        pd.concat([kept, left], ignore_index=True).astype({"term": "str", "name": "str", "status": "str"}),
        tuple(notes),
    )
    if fault or not X.shape[1]:
        raise UnusableInputError(
            fault or f"{matrix.name} has no column to learn from, besides the outcome.", report
        )

    context = context_of(features, ontology)
    sources = [Source("Matrix", matrix.name)]
    sources += [Source("Ontology", ontology.name, ontology.release, ontology.credit)] * bool(context)
    genes = genes[used].reset_index(drop=True)
    return Dataset(
        name=matrix.name,
        X=X,
        y=y[used],
        genes=pd.DataFrame({"gene": genes, "symbol": genes, "name": ""}),
        features=features,
        ontology=context,
        sources=tuple(sources),
        outcome=outcome,
        report=report,
    )


def _outcome(
    grid: Grid,
    outcome: str,
    events: list[str],
    event_value: str | None,
    task: OutcomeKind | None,
    notes: list[Note],
) -> tuple[np.ndarray, pd.Series]:
    """y, and each row's group in the report, which is empty where the outcome is missing."""
    column = grid.columns.index(outcome)
    numbers = grid.numbers(column)
    if column in grid.levels and (events or task == "numbers"):
        text = grid.text(column)
        numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
        if (words := ~np.isfinite(numbers) & (text != "")).any():
            raise InputError(
                f"The outcome {outcome} must be numbers, but holds {some(text[words].unique())}."
            )
    if events:
        seen = read_events(grid.text(grid.columns.index(events[0])), events[0], event_value)
        if task or (numbers < 0).any():
            raise InputError(
                f"With an event column, {outcome} is a survival time: never a class, nor negative."
            )
        y = np.empty(len(numbers), SURVIVAL)
        y["time"], y["event"] = numbers, seen == 1
        notes.append(Note(f"The outcome is survival: the time is {outcome} and the event is {events[0]}."))
        groups = np.select([np.isnan(numbers + seen), seen == 1], ["", "event"], "censored")
        return y, pd.Series(groups, dtype="str")
    task = task or ("classes" if column in grid.levels or are_numbered_classes(numbers) else "numbers")
    notes.append(Note(f"The outcome is the column {outcome}, read as {task}."))
    if task == "numbers":
        return numbers, pd.Series(np.where(np.isnan(numbers), "", ALL_ROWS), dtype="str")
    classes, class_notes = class_labels(grid.text(column))
    notes += class_notes
    return np.array(classes.tolist(), str), classes


def _row_names(grid: Grid, column: str | None, notes: list[Note]) -> pd.Series:
    numbered = pd.Series([f"row {row + 1}" for row in range(grid.values.shape[0])], dtype="str")
    if column is None:
        return numbered
    names = grid.text(grid.columns.index(column))
    names = names.mask(names == "", numbered)
    notes.append(Note(f"The rows are named by {column}."))
    if len(repeated := names[names.duplicated()].unique()):
        text = (
            f"Several rows share a name in {column} ({some(repeated)}). Each row counts "
            "by itself; if they describe one gene or subject, performance will look better than it is."
        )
        notes.append(Note(text, warning=True))
    return pd.Series(made_unique(names.tolist()), dtype="str")


def _learnable(grid: Grid, columns: list[int], notes: list[Note]) -> tuple[list[int], list[str]]:
    """The columns without those that are empty or free text, and the names of those."""
    height = grid.values.shape[0]
    gaps = np.diff(_gaps(grid.values).indptr)
    most = max(2, min(MAX_LEVELS, height // 2))
    reasons = {
        "they are empty": [column for column in columns if gaps[column] == height],
        "they hold remarks": [
            column
            for column in columns
            if column in grid.levels and headers.REMARKS.fullmatch(headers.key(grid.columns[column]))
        ],
        f"they hold text with over {most} different values": [
            column for column in columns if len(grid.levels.get(column, ())) > most
        ],
    }
    for why, found in reasons.items():
        if found:
            notes.append(
                Note(f"Columns left out because {why}: {some(grid.columns[i] for i in found)}.", True)
            )
    unusable = {column for found in reasons.values() for column in found}
    return [column for column in columns if column not in unusable], [
        grid.columns[i] for i in sorted(unusable)
    ]


def _gaps(values: sparse.csc_array) -> sparse.csc_array:
    gaps = sparse.csc_array(
        (np.isnan(values.data), values.indices, values.indptr), shape=values.shape, copy=True
    )
    gaps.eliminate_zeros()
    return gaps


def _incomplete_rows(grid: Grid, columns: list[int], rule: MissingRule, notes: list[Note]) -> np.ndarray:
    gaps = _gaps(grid.values)[:, columns]
    where = some(grid.columns[columns[i]] for i in np.flatnonzero(np.diff(gaps.indptr)))
    if gaps.nnz and rule == "refuse":
        raise InputError(f"{grid.name} has {count(gaps.nnz, 'missing cell')}, in {where}.")
    rows = np.bincount(gaps.indices, minlength=gaps.shape[0]) > 0
    if gaps.nnz:
        notes.append(Note(f"Left out {count(int(rows.sum()), 'row')} with a missing cell in {where}."))
    return rows


def _features(
    grid: Grid, columns: list[int], rows: np.ndarray, notes: list[Note]
) -> tuple[sparse.csr_array, pd.Series]:
    """X and its column names: numbers with their gaps filled, and categories as 0/1 columns."""
    values = grid.values if rows.all() else grid.values[rows]
    grid = Grid(grid.name, grid.columns, values, grid.levels, [])
    gaps = np.diff(_gaps(values).indptr)
    names: list[str] = []
    indices, data, filled = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)], {}
    for column in columns:
        name, levels = grid.columns[column], grid.levels.get(column)
        if levels in (None, ["0", "1"]) and not gaps[column]:
            entries = slice(*values.indptr[column : column + 2])
            names.append(name)
            indices.append(values.indices[entries])
            data.append(values.data[entries])
            continue
        if levels in (None, ["0", "1"]):
            numbers = grid.numbers(column)
            present = np.sort(numbers[~np.isnan(numbers)])
            # Where only presences are marked, a blank is an absence.
            fill = 0 if (present == 1).all() else present[(len(present) - 1) // 2]
            filled[f"{name} ({fill:g})"] = gaps[column]
            new = {name: np.nan_to_num(numbers, nan=fill)}
        else:
            new = _indicators(name, grid.text(column))
        for name, numbers in new.items():
            names.append(name)
            indices.append(np.flatnonzero(numbers).astype(np.int32))
            data.append(numbers[indices[-1]].astype(float))
    if filled:
        text = (
            f"Filled {count(int(sum(filled.values())), 'missing cell')} with the column's median, or with 0 "
            f"where only 1s are marked: {some(filled)}."
        )
        notes.append(Note(text, warning=True))
    numbers = np.concatenate(data)
    if (np.abs(numbers) > np.finfo(np.float32).max).any():
        raise InputError(f"{grid.name} has a number beyond 3.4e38, which is the limit. Rescale that column.")
    indptr = np.cumsum(list(map(len, indices)), dtype=np.int32)
    parts = (numbers.astype(np.float32), np.concatenate(indices, dtype=np.int32), indptr)
    X = sparse.csc_array(parts, shape=(values.shape[0], len(names))).tocsr()
    X.eliminate_zeros()
    return X, pd.Series(names, dtype="str")


def _indicators(name: str, cells: pd.Series) -> dict[str, np.ndarray]:
    """A 0/1 column for each category, a missing cell being one; two categories need only one column."""
    codes, levels = pd.factorize(cells, sort=True)
    columns = {f"{name}: {level or 'missing'}": codes == code for code, level in enumerate(levels)}
    words = [level.lower() for level in levels]
    yes = [code for code, word in enumerate(words) if word in YES]
    if len(levels) <= 2 and len(yes) == 1 and set(words) <= {*YES, *NO, ""}:
        return {name: codes == yes[0]}
    return dict(list(columns.items())[1:]) if len(levels) == 2 else columns
