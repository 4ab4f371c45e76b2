"""A ready matrix: one row a gene or sample, one column the outcome. It is never propagated or remapped."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.builtin import builtin_ontology
from goforest.data.classes import judge_classes
from goforest.data.counts import is_go_data
from goforest.data.dataset import SURVIVAL, TOTAL, TOTAL_NAME, Dataset, Source
from goforest.data.features import context_of, describe_features
from goforest.data.matrix.arff import read_arff
from goforest.data.matrix.columns import TypedColumns, typed_columns
from goforest.data.matrix.features import MissingRule, feature_columns, incomplete_rows, learnable_columns
from goforest.data.matrix.methods import matrix_methods
from goforest.data.matrix.repeats import count_once
from goforest.data.matrix.roles import Roles, assign_roles, identities
from goforest.data.matrix.wide import read_wide
from goforest.data.ontology.graph import Ontology
from goforest.data.outcomes import OutcomeKind, categories, numbered_outcome_kind, read_events
from goforest.data.report import InputReport, UnusableInputError, with_left_out
from goforest.errors import InputError
from goforest.io.files import FileLike, InputFile
from goforest.io.kinds import TABLES, require_kind
from goforest.io.notes import Note
from goforest.io.tables import Table, read_table
from goforest.io.text import made_unique
from goforest.phrases import GO_NOUNS, TABLE_NOUNS, some

ALL_ROWS = "all rows"


def open_matrix(file: FileLike, *, sheet: str | None = None) -> Table | TypedColumns:
    """Read a matrix file, so that its `columns` can be offered before `matrix_dataset` is called."""
    file = InputFile.of(file)
    kind = require_kind(file, ("arff", *TABLES), "a matrix (ARFF, CSV, TSV, Excel or Parquet)")
    if kind == "arff":
        return read_arff(file)
    wide = read_wide(file) if kind == "table" and sheet is None else None
    return wide or read_table(file, sheet=sheet, header=True)


def matrix_dataset(
    matrix: Table | TypedColumns,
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
    task: whether a numeric outcome is classes or numbers; see `numbered_outcome_kind` for the default.
    missing: `fill` gives an empty cell its column's median, or for text a category of its own.

    Rows with one name, and copies of a row, count once.
    """
    roles, ontology = assign_roles(matrix, outcome, event, gene_column, drop), ontology or builtin_ontology()
    typed = _typed(matrix, roles, task) if isinstance(matrix, Table) else matrix
    notes = list(typed.notes)
    y, classes = _outcome(typed, roles, task, notes)
    genes = _row_names(typed, roles.names, notes)
    status = np.where(classes == "", "no outcome", "used")
    rows = pd.DataFrame(
        {"gene": genes, "class": classes, "status": status, "id": genes, "symbol": "", "detail": ""}
    )

    reserved = set(roles.columns)
    columns = [position for position, column in enumerate(typed.columns) if column not in reserved]
    columns, unusable = learnable_columns(typed, columns, notes)
    if missing != "fill":
        _leave_out(rows, incomplete_rows(typed, columns, missing, notes), "missing cells")
    repeats = count_once(rows, typed, columns, y, identities(matrix, roles))
    notes += repeats
    used, fault = (rows["status"] == "used").to_numpy(), ""
    if y.dtype.kind == "U":
        small, class_notes, fault = judge_classes(classes[used], min_class_size, "row")
        used = _leave_out(rows, classes.isin(small).to_numpy(), "small class")
        notes += class_notes
    elif len(np.unique(y[used])) < 2:
        fault = f"{typed.name} has fewer than two different values of {roles.outcome}, so there is nothing to learn."
    X, terms = feature_columns(typed, columns, used, notes)
    features = _describe(X, terms, typed, ontology, notes)
    if roles.dropped:
        notes.append(Note(f"Not used as features: {some(roles.dropped, 12)}."))

    rows = with_left_out(rows.astype("str"), matrix.left_out if isinstance(matrix, Table) else ())
    report = InputReport(rows, _term_fates(X, features, roles.dropped + unusable), tuple(notes))
    nouns = GO_NOUNS if X.shape[1] and is_go_data(X, features["term"]) else TABLE_NOUNS
    if fault:
        raise UnusableInputError(" ".join([fault, *(note.text for note in repeats)]), report, nouns)
    if not X.shape[1]:
        raise UnusableInputError(
            f"{typed.name} has no column to learn from, besides the outcome.", report, nouns
        )
    context, sources = context_of(features, ontology), [Source("Matrix", typed.name)]
    if context:
        sources.append(Source("Ontology", ontology.name, ontology.release, ontology.credit))
    genes = genes[used].reset_index(drop=True)
    return Dataset(
        name=typed.name,
        X=X,
        y=y[used],
        genes=pd.DataFrame({"gene": genes, "symbol": genes, "name": ""}),
        features=features,
        ontology=context,
        sources=tuple(sources),
        outcome=roles.outcome,
        report=report,
        methods=matrix_methods(matrix, roles, y[used], missing, report),
    )


def _leave_out(rows: pd.DataFrame, marked: np.ndarray, status: str) -> np.ndarray:
    """Give the marked rows this status, unless they are left out already. Returns which rows remain."""
    rows.loc[marked & (rows["status"] == "used"), "status"] = status
    return (rows["status"] == "used").to_numpy()


def _typed(table: Table, roles: Roles, task: OutcomeKind | None) -> TypedColumns:
    verbatim = {roles.event, roles.names}
    if task == "numbers" or roles.event:
        table.numbers(roles.outcome)  # names the cell that is no number
    elif task == "classes" or table.flags(roles.outcome) is not None:
        verbatim.add(roles.outcome)
    return typed_columns(table, verbatim, set(roles.dropped))


def _describe(
    X: sparse.csr_array, terms: pd.Series, typed: TypedColumns, ontology: Ontology, notes: list[Note]
) -> pd.DataFrame:
    terms = terms.str.replace(r"^GO[._](\d{7})$", r"GO:\1", regex=True)  # as R rewrites column names
    terms = pd.Series(made_unique(terms.tolist()), dtype="str")
    names = {TOTAL: TOTAL_NAME}
    if not is_go_data(X, terms):
        names = {term: name for term, name in typed.yes_names().items() if term not in ontology}
    features = describe_features(terms, terms.map(lambda term: names.get(term, "")).astype("str"), ontology)
    if retired := features["retired"].sum():
        text = f"GO release {ontology.release} has retired {retired:,} of the terms. They are used as given."
        notes.append(Note(text))
    return features


def _term_fates(X: sparse.csr_array, features: pd.DataFrame, left_out: list[str]) -> pd.DataFrame:
    kept = features[["term", "name"]].assign(
        genes=np.bincount(X.indices, minlength=X.shape[1]), status="kept"
    )
    left = pd.DataFrame({"term": left_out, "name": "", "genes": 0, "status": "not a feature"})
    return pd.concat([kept, left], ignore_index=True).astype({"term": "str", "name": "str", "status": "str"})


def _outcome(
    typed: TypedColumns, roles: Roles, task: OutcomeKind | None, notes: list[Note]
) -> tuple[np.ndarray, pd.Series]:
    """y, and each row's group in the report, which is empty where the outcome is missing."""
    outcome, event = roles.outcome, roles.event
    column = typed.columns.index(outcome)
    numbers = typed.numbers(column)
    if column in typed.levels and (event or task == "numbers"):
        text = typed.text(column)
        numbers = pd.to_numeric(text, errors="coerce").to_numpy(float)
        if (words := ~np.isfinite(numbers) & (text != "")).any():
            raise InputError(
                f"The outcome {outcome} must be numbers, but holds {some(text[words].unique())}."
            )
    if event:
        seen = read_events(typed.text(typed.columns.index(event)), event, roles.event_value)
        if task or (numbers < 0).any():
            raise InputError(
                f"With an event column, {outcome} is a survival time: never a class, nor negative."
            )
        y = np.empty(len(numbers), SURVIVAL)
        y["time"], y["event"] = numbers, seen == 1
        notes.append(Note(f"The outcome is survival: the time is {outcome} and the event is {event}."))
        groups = np.select([np.isnan(numbers + seen), seen == 1], ["", "event"], "censored")
        return y, pd.Series(groups, dtype="str")
    task = task or ("classes" if column in typed.levels else numbered_outcome_kind(numbers, outcome))
    notes.append(Note(f"The outcome is the column {outcome}, read as {task}."))
    if task == "numbers":
        return numbers, pd.Series(np.where(np.isnan(numbers), "", ALL_ROWS), dtype="str")
    classes = typed.text(column) if typed.declared else categories(typed.text(column), outcome, notes)
    return np.array(classes.tolist(), str), classes


def _row_names(typed: TypedColumns, column: str | None, notes: list[Note]) -> pd.Series:
    numbered = pd.Series([f"row {row + 1}" for row in range(typed.values.shape[0])], dtype="str")
    if column is None:
        return numbered
    names = typed.text(typed.columns.index(column))
    names = names.mask(names == "", numbered)
    notes.append(Note(f"The rows are named by {column}."))
    return pd.Series(made_unique(names.tolist()), dtype="str")
