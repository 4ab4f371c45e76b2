"""The species of the genes that have been entered so far."""

import pandas as pd
import streamlit as st

from components.inputs.draft import FILES, kept, remember
from goforest.data.identifiers.species import identifier_columns, recognise_species
from goforest.data.labels.sources import open_labels
from goforest.errors import InputError
from goforest.io.files import InputFile


def entered_species(inputs: dict[str, str]) -> str | None:
    """`inputs` has the name of each uploader, with that of its box for pasting. None if all are empty.

    They are read from the session, because the annotations are needed before these widgets are drawn.
    """
    state, given = st.session_state, []
    for name, box in inputs.items():
        if file := state.get(FILES, {}).get(name):
            given.append((file, state.get(kept(f"sheet-{name}", file)["key"])))
        elif text := state.get(kept(f"text-{box}")["key"], "").strip():
            given.append((text, None))
    if not given:
        return None
    return remember("species", tuple(given), lambda: recognise_species(_columns(given)))


def _columns(given: list[tuple[InputFile | str, str | None]]) -> list[pd.Series]:
    columns = []
    for file, sheet in given:
        if isinstance(file, str):
            file = InputFile("The pasted text", file.encode(errors="replace"))
        try:
            columns += identifier_columns(open_labels(file, sheet))
        except InputError:
            continue  # shown beside the file itself
    return columns
