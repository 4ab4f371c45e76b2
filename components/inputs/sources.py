"""The ways to a dataset. Each draws its inputs, and returns what makes the dataset once they are complete."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from components.inputs.annotations import annotation_source, own_ontology, smallest_class, term_filters
from components.inputs.draft import remember
from components.inputs.faults import GENE_CONTROLS, MATRIX_CONTROLS, TABLE_CONTROLS, faults
from components.inputs.lists import background_picker, gene_lists
from components.inputs.matrix import matrix_columns, matrix_file
from components.inputs.tables import label_table
from goforest.data import EXAMPLES, Dataset, load_example
from goforest.data.annotations.records import Annotations
from goforest.data.build import build_dataset
from goforest.data.downloads import paper_is_downloaded
from goforest.data.labels.records import Labels

Maker = Callable[[], Dataset] | None


def _inputs(are_lists: bool) -> dict[str, str]:
    """The name of each uploader of genes, and of its box for pasting."""
    lists = (f"list-{index}" for index in range(st.session_state.get("data-list-count", 1)))
    return {name: name for name in lists} if are_lists else {"labels": "table"}


def _from_genes(
    read_labels: Callable[[Annotations | None], Labels | None], controls: dict[str, str]
) -> Maker:
    left, right = st.columns([3, 2])
    annotations = ontology = None
    options: dict[str, Any] = {}
    with right, st.card("Annotations", icon=":material/sell:"):
        with faults():
            annotations, ontology = annotation_source(_inputs(read_labels is gene_lists))
        folded = st.expander("Ontology and filters", icon=":material/tune:")
        with faults(), folded:
            filters, smallest = term_filters(), smallest_class()
            options = {"filters": filters, "min_class_size": smallest, "ontology": own_ontology() or ontology}
    with left, st.card("Genes and classes", icon=":material/genetics:"), faults(controls):
        labels = read_labels(annotations)
        if annotations is None:
            st.caption(
                "Choose the annotations too. A table's columns and thresholds appear once they are in."
            )
        background = None
        if read_labels is gene_lists or (labels and not labels.numeric):
            background = background_picker(annotations, read_labels.__name__)
        if labels and annotations and options:
            build = partial(build_dataset, labels, annotations, background=background, **options)
            return lambda: remember("dataset", (build.args, build.keywords), build, "Matching genes to terms")
    return None


def _from_matrix() -> Maker:
    left, right = st.columns([3, 2])
    matrix = None
    with left, st.card("Matrix", icon=":material/grid_on:"), faults(MATRIX_CONTROLS):
        matrix = matrix_file()
    with right, st.card("Columns", icon=":material/view_column:"), faults(MATRIX_CONTROLS):
        if matrix is not None:
            return matrix_columns(matrix)
        st.caption("Once the file is here, you can choose its outcome and leave out columns.")
    return None


def _from_example() -> Maker:
    state = st.session_state
    for column, (name, example) in zip(st.columns(len(EXAMPLES)), EXAMPLES.items(), strict=True):
        with column, st.card(example.title):
            st.markdown(example.description)
            fetches = example.needs_download and not paper_is_downloaded()
            if st.button("Download (6 MB) and load" if fetches else "Load", key=f"load-{name}"):
                state.pop("data-example", None)
                with faults(), st.spinner("Loading the genes"):
                    state["data-example"] = load_example(name)
    return (lambda: state["data-example"]) if "data-example" in state else None


SOURCES: dict[str, Callable[[], Maker]] = {
    "Gene lists": partial(_from_genes, gene_lists, GENE_CONTROLS),
    "Table or DE result": partial(_from_genes, label_table, TABLE_CONTROLS),
    "Ready matrix": _from_matrix,
    "Example": _from_example,
}
