"""A table of measurements, or a ready matrix: a row for each gene or sample, and a column for the outcome."""

from typing import Any

import streamlit as st

from components.inputs.annotations import smallest_class
from components.inputs.draft import kept, remember
from components.inputs.given import Given
from components.inputs.tables import MAX_OPTIONS, preview_and_filter, task_picker
from goforest.data import Dataset
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.data.matrix.roles import guess_outcome
from goforest.data.ontology.graph import Ontology
from goforest.io.tables import Table

_MISSING = {"Fill in the median": "fill", "Leave out their rows": "drop-rows"}


def measured_dataset(given: Given, ontology: Ontology | None) -> Dataset:
    """Draw the choices about the columns, and make the dataset."""
    file, sheet = given.file, given.sheet
    matrix = remember(f"matrix-{given.slot}", (file, sheet), lambda: open_matrix(file, sheet=sheet))
    if isinstance(matrix, Table):
        matrix = preview_and_filter(matrix, "matrix", [])
    columns, about = matrix.columns, (matrix.name, *matrix.columns[:50])
    # The outcome of a very wide matrix is near one end; any other name can be typed.
    offered = list(dict.fromkeys(columns[: MAX_OPTIONS // 2] + columns[-MAX_OPTIONS // 2 :]))
    wide = len(offered) < len(columns)

    def pick(label: str, placeholder: str, help: str, name: str) -> str | None:
        return st.selectbox(
            label,
            offered,
            None,
            placeholder=placeholder,
            help=help,
            accept_new_options=wide,
            **kept(name, about),
        )

    guess = remember("outcome", (matrix,), lambda: guess_outcome(matrix))
    options: dict[str, Any] = {}
    left, middle, right = st.columns(3)
    with left:
        hint = f"Automatic: {guess}" if guess else "Choose a column"
        options["outcome"] = outcome = pick(
            "Outcome", hint, "What to predict: classes, numbers or survival times.", "outcome"
        )
    with middle:
        event = pick(
            "Event, for survival", "None", "The column that says whether the event was observed.", "event"
        )
    options["drop"] = right.multiselect(
        "Columns to leave out", offered, placeholder="None", accept_new_options=wide, **kept("drop", about)
    )
    if event:
        value = middle.text_input(
            "Value that means an event",
            placeholder="Automatic: 1, yes, true or dead",
            **kept("event-value", about),
        )
        options["event"] = f"{event}={value}" if value else event
    elif isinstance(matrix, Table) and (outcome or guess) in columns:
        options["task"] = task_picker(matrix, str(outcome or guess), about)
    with st.expander("More settings", icon=":material/tune:"):
        options["gene_column"] = pick(
            "Row names", "Automatic", "The column that names the rows.", "row-names"
        )
        missing = st.selectbox(
            "Missing cells",
            list(_MISSING),
            help="A missing category counts as one more category.",
            **kept("missing"),
        )
        options |= {"missing": _MISSING[missing], "min_class_size": smallest_class()}
    return remember(
        "dataset",
        (matrix, ontology, options),
        lambda: matrix_dataset(matrix, ontology, **options),
        "Reading the columns",
    )
