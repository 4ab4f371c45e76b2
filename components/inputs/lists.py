"""Gene lists, and the background that they are compared with."""

from dataclasses import replace

import streamlit as st

from components.inputs.draft import kept, remember
from components.inputs.given import Given, Use
from goforest.data.annotations.records import Annotations
from goforest.data.labels.gene_lists import labels_from_lists, read_gene_list
from goforest.data.labels.groups import ListsAs, split_lists
from goforest.data.labels.list_text import GeneList
from goforest.data.labels.records import Labels
from goforest.data.labels.universe import Background
from goforest.errors import Question

_OWN = "The rest of a list of mine"
_LISTS_AS: dict[str, ListsAs | None] = {
    "Automatic": None,
    "Each with the background, as groups": "groups",
    "With each other, as classes": "classes",
}
_BACKGROUNDS: dict[str, Background | None] = {
    "Automatic": None,
    "All other protein-coding genes": "protein-coding",
    "All other annotated genes": "annotated",
    "No background": "none",
}


def _genes(given: Given, annotations: Annotations) -> GeneList:
    return remember(
        f"genes-{given.slot}",
        (given.file, given.sheet, annotations),
        lambda: read_gene_list(given.file, annotations, sheet=given.sheet, any_table=True),
    )


def gene_lists(everything: list[Given], annotations: Annotations) -> Labels:
    """A class for each list. Lists of one name are one."""
    lists: dict[str, GeneList] = {}
    for given in everything:
        lists[given.name] = GeneList.joined([lists.get(given.name, ()), _genes(given, annotations)])
    return remember("lists", (lists,), lambda: labels_from_lists(lists, " and ".join(lists)))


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


def background_picker(own: Given | None, annotations: Annotations, use: Use | None) -> Background | None:
    """The genes whose unlabelled remainder is one more class; None for the default.

    use: that of the genes. What was chosen for lists must not pass on to a table, which has its own background.
    """
    if own:
        return _genes(own, annotations)
    choice = st.selectbox(
        "Background",
        [*_BACKGROUNDS, _OWN],
        help="Genes of the background that are in none of your classes become one more class. Automatic gives "
        "gene lists, and a table of one class, the other annotated genes (only protein-coding ones if yours "
        "are). If only some genes could have entered your list, such as those expressed, give those.",
        **kept("background", use),
    )
    if choice == _OWN:
        raise Question(
            f'Which genes are the background? Drop or paste them, and use them as "{Use.BACKGROUND}".'
        )
    return _BACKGROUNDS[choice]
