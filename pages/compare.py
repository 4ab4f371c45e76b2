"""Two analyses or groups side by side: which terms hold up when the seed, the settings or the data change."""

from collections import Counter
from urllib.parse import parse_qsl

import streamlit as st

from components.explore.term import pick_term
from components.shell import selection
from components.shell.page import dead_end, explain_settings, open_page
from components.shell.shelf import saved_analyses, when
from components.widgets import choices
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.errors import InputError
from goforest.figures.html.tables import Column
from goforest.figures.rankings import IPM, PRECISION, SCORE, Axis, rank_against_rank
from goforest.figures.style import class_colours
from goforest.report.compare import compare_rankings, describe_differences, describe_overlap
from goforest.report.data import describe_sources
from goforest.report.wording import describe_forest
from goforest.server.store import store

NO_LINK = "unknown"  # stands in the address for pasted text that is no link

page = open_page(
    "compare",
    lambda nouns: f"See which {nouns.terms} hold up when the seed, the settings or the data change.",
)


def offered() -> tuple[dict[str, str], str | None]:
    """The title of each analysis on this browser's shelf, by its ID, and the one to begin with."""
    saved = saved_analyses()
    others = saved[(saved["id"] != page.entry.id) & saved["ranked"]]
    alike = others.loc[others["name"] == page.analysis.dataset.name, "id"].tolist()
    titles = {row.id: f"{row.name} ({row.forest}; {when(row.created)})" for row in others.itertuples()}
    # The list knows a choice only by its title, so equal titles get the start of the ID that is in their links.
    uses = Counter(titles.values())
    titles = {key: f"{title} · {key[:6]}" if uses[title] > 1 else title for key, title in titles.items()}
    if len(page.analysis.groups) > 1:
        titles[page.entry.id] = "Another group of this analysis"
        alike.append(page.entry.id)
    return titles, next(iter(alike), None)


def pick_other(choice: str | None) -> None:
    """`choice` is an ID or a pasted link. Only its ID and group are kept, since a link may hold the owner's key."""
    text = (choice or "").strip()
    link = dict(parse_qsl(text.partition("?")[2]))
    other = link.get("analysis", text if text in titles else NO_LINK if text else None)
    selection.select(other=other, **{"other-group": link.get("group"), "other-class": None})


titles, usual_other = offered()
if (
    "other" not in st.query_params
):  # the list differs from browser to browser, so the address must name even this
    selection.select(other=usual_other)
choice, entry, fault = st.query_params.get("other"), None, ""
try:
    with st.spinner("Opening the other analysis"):
        entry = store().get(choice) if choice else None
except InputError as error:
    fault = md(error)
if entry:
    titles.setdefault(entry.id, entry.analysis.dataset.name)

left, right = st.columns(2, border=True)
with left:
    st.markdown(f"**A:** {md(', '.join(filter(None, (page.analysis.dataset.name, page.group))))}")
    st.caption(md(forest := describe_forest(page.analysis)), help=explain_settings(forest, page.nouns))
    page.class_picker(letters=60)
with right:
    selection.picker(
        st.selectbox,
        "**B:** another analysis",
        list(titles),
        choice if choice in titles else None,
        pick_other,
        key="other",
        format_func=lambda key: titles.get(key, key),
        accept_new_options=True,
        placeholder="Choose one, or paste its link",
    )
if not choice:
    dead_end(
        "Choose another analysis above, or paste its link. To see what is luck, train another forest with a new "
        "seed.",
        "train",
    )
if entry is None or (entry.n_groups == 1 and entry.analysis.model is None):
    dead_end(
        fault or "That is not the link of a trained analysis on this server. Upload its file first.", "saved"
    )
groups, row = list(entry.analysis.groups), right.container(horizontal=True)
group = groups[0]
if len(groups) > 1:
    names = [name for name in groups if entry.id != page.entry.id or name != page.group]
    group = page.group if page.group in names else names[0]
    with row:
        group = choices.one(
            st.selectbox, "Its group", names, "other-group", group, label_visibility="collapsed"
        )
other = entry.turned_to(groups.index(group))
if other.model is None:
    dead_end(md(f"{group} has no forest yet."), "train")
classes = list(class_colours(other.dataset.y))
label = page.label if page.label in classes else classes[0]
with row:
    label = choices.one(
        st.selectbox, "Its class", classes, "other-class", label, label_visibility="collapsed"
    )

axes = {"score": SCORE, "precision": PRECISION, "ipm": IPM}
# A score leaves out numeric features, which is most of an ordinary table.
usual = "score" if page.analysis.dataset.is_annotated and other.dataset.is_annotated else "ipm"
titled = {key: axis.title for key, axis in axes.items()}
measure = choices.one(
    st.segmented_control,
    "Measure",
    titled,
    "measure",
    titled[usual],
    required=True,
    label_visibility="collapsed",
)
axis = next(axis for axis in axes.values() if axis.title == measure)
both = compare_rankings(page.analysis, page.label, other, label, axis)
st.markdown(f"**{describe_overlap(both, page.nouns)}** {md(describe_differences(page.analysis, other))}")
if both.empty:
    if axis != IPM:
        st.markdown("COMPACT+FV scores only yes-or-no features. Choose IPM above, which ranks numbers too.")
    st.stop()

sides = [Axis(f"{axis.title} in {side.upper()}", f"value_{side}", f"rank_{side}", axis.spec) for side in "ab"]
shown = page.columns("name")
if "members" in both:
    shown["name"] = shown["name"]._replace(
        help=f"{shown['name'].help} They are A's, or B's if only B ranks the term."
    )
for side, letter in zip(sides, "AB", strict=True):
    shown[side.rank] = Column(
        f"Rank in {letter}",
        f"The {page.nouns.term}'s place by {side.title}. A dash if it has none there.",
        ",",
    )
    shown[side.value] = Column(f"Value in {letter}", f"The {page.nouns.term}'s {side.title}.", axis.spec)
left, right = st.columns(2, gap="medium")
with left:
    table(
        both,
        shown,
        key="comparison",
        pick="term",
        selected=page.term,
        on_pick=pick_term,
        about=(choice, group, page.label, label, axis),
        page_size=12,
        name=page.file_name(axis.title, "against", other.dataset.name, group, label),
    )
with right:
    figure = rank_against_rank(both, sides[0], sides[1], page.colours[page.label], page.nouns, page.term)
    chart(
        figure,
        key="comparison-ranks",
        alt=f"Each {page.nouns.term}'s rank in the two analyses",
        on_pick=pick_term,
        name=page.file_name(axis.title, "ranks against", other.dataset.name, group, label),
    )
page.credits()
if describe_sources(other.dataset) != describe_sources(page.analysis.dataset):
    st.caption(md(f"B. {describe_sources(other.dataset)}"))
