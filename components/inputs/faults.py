"""Showing an error or a question, with the page's own controls for the options that would settle it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import streamlit as st

from components.widgets.text import md
from goforest.errors import InputError, Question

# By keyword of `load_dataset`, the label of its control.
GENE_CONTROLS = {
    "sheet": "Sheet",
    "organism": "Species",
    "without_qualifiers": "Qualifiers to leave out",
    "taxon": "Taxon",
    "annotation_gene_column": "Its gene column",
    "gene_column": "Gene column",
    "outcome": "Class column",
    "task": "Read its values as",
    "where": "Preview and filter rows",
    "de_effect_column": "Effect column",
    "de_fdr_column": "FDR column",
    "de_scale": "Scale of the effect",
    "de_fdr": "FDR below",
    "de_log_fold": "Log2 fold change of at least",
}
MATRIX_CONTROLS = {
    "sheet": "Sheet",
    "outcome": "Outcome",
    "event": "Value that means an event",
    "task": "Read its values as",
    "drop": "Columns to leave out",
}


@contextmanager
def faults() -> Iterator[None]:
    """Show an InputError where it arises, and go on with the rest of the page."""
    try:
        yield
    except InputError as error:
        show_fault(error, GENE_CONTROLS)


def show_fault(error: InputError, controls: Mapping[str, str]) -> None:
    # Later options are other ways out, whose controls may not be drawn until the first is answered.
    label = controls.get(error.options[0]) if error.options else None
    text = md(f'{error} See "{label}".' if label else str(error))
    if isinstance(error, Question):
        st.info(text, icon=":material/help:")
    else:
        st.error(text, icon=":material/error:")
