"""From what has been given to a dataset, asking what is still open."""

import io
from functools import partial
from typing import Any

import streamlit as st

from components.inputs.annotations import annotation_source, own_ontology, smallest_class, term_filters
from components.inputs.draft import remember
from components.inputs.faults import faults
from components.inputs.given import Given, Use, known_by, only_one, remove, show_found, used_as
from components.inputs.lists import background_picker, gene_lists, lists_as_picker
from components.inputs.matrix import measured_dataset
from components.inputs.restore import keep_draft
from components.inputs.tables import label_table
from components.shell.training import open_analysis
from components.widgets.buttons import button
from goforest.analysis import load_analysis
from goforest.data import Dataset
from goforest.data.annotations.records import Annotations
from goforest.data.build import build_dataset
from goforest.errors import Question

_SUBJECTS = (Use.LIST, Use.TABLE, Use.MATRIX, Use.ANALYSIS)  # an analysis is about one of these


def dataset_of(everything: list[Given]) -> Dataset | None:
    """Draw what was found, and the choices about it. Raises InputError for what is wrong or still open.

    Returns None if that is said beside a file or a filter instead.
    """
    rows, annotations, options, place = st.container(gap="xsmall"), None, None, st.container()
    if used_as(everything, Use.LIST, Use.TABLE, None) or not used_as(everything, *_SUBJECTS):
        place, right = place.columns([3, 2])
        with right, st.card("Annotations", icon=":material/sell:"):
            annotations, options = _annotations(everything)
        everything = [known_by(given, annotations) for given in everything]
    with rows:
        show_found(everything)
    with place:
        return _dataset(everything, annotations, options)


def _annotations(everything: list[Given]) -> tuple[Annotations | None, dict[str, Any] | None]:
    """The annotations, and the options of `build_dataset`. Either is None while it has a fault."""
    annotations = ontology = options = None
    with faults():
        annotations, ontology = annotation_source(everything)
    folded = st.expander("Which terms and classes to keep", icon=":material/tune:")
    with faults(), folded:
        options = {
            "filters": term_filters(),
            "min_class_size": smallest_class(),
            "ontology": own_ontology(everything) or ontology,
        }
    return annotations, options


def _dataset(
    everything: list[Given], annotations: Annotations | None, options: dict[str, Any] | None
) -> Dataset | None:
    subjects = used_as(everything, *_SUBJECTS)
    if used_as(everything, None):
        return None  # its row asks about it
    if not subjects:
        raise Question("Which genes do you want to study? Drop or paste them too.")
    if len({given.use for given in subjects}) > 1:
        raise Question(
            f"Which of {' and '.join(given.file.name for given in subjects)} do you want to study? They are of "
            "different kinds. Remove some, or use them as something else, such as the background."
        )
    if saved := only_one(everything, Use.ANALYSIS):
        _offer_to_open(saved)
        return None
    if matrix := only_one(everything, Use.MATRIX):
        if unused := [given.file.name for given in everything if given.use not in (Use.MATRIX, Use.ONTOLOGY)]:
            raise Question(f"A table of measurements is used as it is. Remove {' and '.join(unused)}.")
        with st.card("Columns", icon=":material/view_column:"):
            return measured_dataset(matrix, own_ontology(everything))
    if annotations is None:
        raise Question(
            'Which annotations do your genes have? Settle that under "Annotations", or drop a file of them.'
        )
    with st.card("Genes and classes", icon=":material/genetics:"):
        read = gene_lists if subjects[0].use is Use.LIST else label_table
        labels = lists_as_picker(read(subjects, annotations), annotations)
        own = only_one(everything, Use.BACKGROUND)
        background = (
            None if labels.numeric and not own else background_picker(own, annotations, subjects[0].use)
        )
    if options is None:
        return None
    build = partial(build_dataset, labels, annotations, background=background, **options)
    return remember("dataset", (build.args, build.keywords), build, "Matching genes to terms")


def _offer_to_open(saved: Given) -> None:
    if button("Open the analysis", key="open-saved", type="primary", icon=":material/arrow_forward:"):
        content = saved.file.content
        analysis = load_analysis(io.BytesIO(content) if isinstance(content, bytes) else content)
        remove(saved)  # it is on the shelf from here on
        keep_draft()
        open_analysis(analysis)
