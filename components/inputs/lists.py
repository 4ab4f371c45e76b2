"""Pasted or uploaded gene lists, and the background that they are compared with."""

from dataclasses import replace

import streamlit as st

from components.inputs.draft import kept, paste, remember, sheet_picker, upload
from goforest.data.annotations.records import Annotations
from goforest.data.labels.gene_lists import (
    ResultAsListError,
    labels_from_lists,
    read_gene_list,
    read_pasted_list,
)
from goforest.data.labels.groups import ListsAs, split_lists
from goforest.data.labels.list_text import GeneList
from goforest.data.labels.records import Labels
from goforest.data.labels.universe import Background
from goforest.errors import Question

MAX_LISTS = 8
_OWN = "own"
_EXAMPLE = "TP53\nENSG00000012048\n1956, P01106"
_HOW_TO_PASTE = (
    "Symbols, synonyms or database IDs, in any mix, separated by lines, spaces, commas or semicolons."
)
_LISTS_AS: dict[str, ListsAs | None] = {
    "Automatic": None,
    "Each with the background, as groups": "groups",
    "With each other, as classes": "classes",
}
_BACKGROUNDS = {
    None: "Automatic",
    "protein-coding": "All other protein-coding genes",
    "annotated": "All other annotated genes",
    _OWN: "The rest of a list of mine",
    "none": "No background",
}


def _genes(name: str, label: str, annotations: Annotations | None, any_table: bool = False) -> GeneList:
    """A box to paste genes into, and an uploader to use instead."""
    box, file_box = st.container(), st.container()
    with file_box:
        file = upload("Or upload a list", name, "Text, CSV or Excel. From a table, the gene column is taken.")
        sheet = sheet_picker(file, name) if file else None
    with box:
        text = "" if file else paste(label, name, placeholder=_EXAMPLE, help=_HOW_TO_PASTE)
    if annotations is None:
        return GeneList()
    given = (file, sheet, text, annotations)

    def read(any_table: bool) -> GeneList:
        if file:
            return read_gene_list(file, annotations, sheet=sheet, any_table=any_table)
        return read_pasted_list(text, annotations, any_table=any_table)

    try:
        return remember(name, given, lambda: read(any_table))
    except ResultAsListError:
        if not st.checkbox("Every row is a hit", **kept(f"all-hits-{name}", (file, sheet, text))):
            raise Question(
                "Which genes are the hits? This table has test statistics, so it may hold every gene that was "
                'tested. To choose the hits by thresholds, give it under "Table or DE result". If you have '
                'filtered it already, tick "Every row is a hit".'
            ) from None
        return remember(f"hits-{name}", given, lambda: read(any_table=True))


def gene_lists(annotations: Annotations | None) -> Labels | None:
    """A name and genes for each class."""
    number = st.session_state.setdefault("data-list-count", 1)

    def resize(step: int) -> None:
        st.session_state["data-list-count"] = number + step

    lists: dict[str, GeneList] = {}
    for index in range(number):
        if index % 2 == 0:
            row = st.columns(min(2, number))
        with row[index % 2]:
            default = "my genes" if index == 0 else f"list {index + 1}"
            name = st.text_input(
                "Class name", placeholder=default, max_chars=60, **kept(f"list-name-{index}")
            )
            if genes := _genes(f"list-{index}", "Genes", annotations):
                name = name.strip() or default
                lists[name] = GeneList.joined([lists.get(name, ()), genes])
    with st.container(horizontal=True):
        if number < MAX_LISTS:
            st.button("Add a class", on_click=resize, args=(1,), icon=":material/add:", type="tertiary")
        if number > 1:
            st.button(
                "Remove the last class",
                on_click=resize,
                args=(-1,),
                icon=":material/remove:",
                type="tertiary",
            )
    if not lists or annotations is None:
        return None
    labels = remember("lists", (lists,), lambda: labels_from_lists(lists, " and ".join(lists)))
    return lists_as_picker(labels, annotations)


def lists_as_picker(labels: Labels, annotations: Annotations) -> Labels:
    """For several lists, the choice between groups and classes."""
    if not labels.are_lists or labels.groups or labels.values.nunique() < 2:
        return labels
    choice = st.selectbox(
        "Compare the lists",
        list(_LISTS_AS),
        help="Groups keep the genes that they share; classes lose them. Automatic makes groups of lists that overlap.",
        **kept("lists-as"),
    )
    return remember(
        "lists-as",
        (labels, annotations, choice),
        lambda: replace(split_lists(labels, annotations, _LISTS_AS[choice]), are_lists=False),
    )


def background_picker(annotations: Annotations | None, kind: str) -> Background | None:
    """The genes whose unlabelled remainder is one more class; None for the default."""
    choice = st.selectbox(
        "Background",
        list(_BACKGROUNDS.values()),
        help="Genes of the background that are in none of your classes become one more class. Automatic gives "
        "gene lists, and a table of one class, the other annotated genes (only protein-coding ones if yours "
        "are). If only some genes could have entered your list, such as those expressed, give those.",
        **kept(f"background-{kind}"),
    )
    chosen = next(value for value, label in _BACKGROUNDS.items() if label == choice)
    if chosen != _OWN:
        return chosen
    genes = _genes("background", "Background genes", annotations, any_table=True)
    if annotations and not genes:
        raise Question("Which genes are the background? Paste or upload them.")
    return genes
