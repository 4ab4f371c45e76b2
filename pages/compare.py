"""Two analyses or groups side by side: which terms hold up when the seed, the settings or the data change."""

import re
from collections import Counter
from urllib.parse import parse_qs

import streamlit as st

from components.explore.term import pick_term
from components.shell.page import dead_end, open_page
from components.shell.shelf import saved_analyses, when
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

page = open_page(
    "compare",
    lambda nouns: f"See which {nouns.terms} hold up when the seed, the settings or the data change.",
)
saved = saved_analyses()
others = saved[(saved["id"] != page.entry.id) & saved["ranked"]]
alike = [i for i, name in enumerate(others["name"]) if name == page.analysis.dataset.name]
titles = {row.id: f"{row.name} ({row.forest}; {when(row.created)})" for row in others.itertuples()}
# The list knows a choice only by its title, so equal titles get the start of the ID that is in their links.
uses = Counter(titles.values())
titles = {key: f"{title} · {key[:6]}" if uses[title] > 1 else title for key, title in titles.items()}
if len(page.analysis.groups) > 1:
    titles[page.entry.id] = "Another group of this analysis"
    alike.append(len(titles) - 1)

left, right = st.columns(2, border=True)
with left:
    st.markdown(f"**A:** {md(', '.join(filter(None, (page.analysis.dataset.name, page.group))))}")
    st.caption(md(describe_forest(page.analysis)))
    page.class_picker(letters=60)
with right:
    choice = st.selectbox(
        "**B:** another analysis",
        list(titles),
        next(iter(alike), None),
        format_func=lambda key: titles.get(key, key),
        accept_new_options=True,
        placeholder="Choose one, or paste its link",
        key="other",
    )
if not choice:
    dead_end(
        "Choose another analysis above, or paste its link. To see what is luck, train another forest with a new "
        "seed.",
        "train",
    )
try:
    with st.spinner("Opening the other analysis"):
        entry = store().get(next(iter(re.findall(r"[0-9a-f]{32}", choice)), ""))
except InputError as error:
    dead_end(md(error), "saved")
if entry is None or (entry.n_groups == 1 and entry.analysis.model is None):
    dead_end("That is not the link of a trained analysis on this server. Upload its file first.", "saved")
groups, row = list(entry.analysis.groups), right.container(horizontal=True)
group = groups[0]
if len(groups) > 1:
    if entry.id == page.entry.id:
        offered, wanted = [name for name in groups if name != page.group], ""
    else:
        offered, wanted = groups, parse_qs(choice.partition("?")[2]).get("group", [page.group])[0]
    group = row.selectbox(
        "Its group", offered, offered.index(wanted) if wanted in offered else 0, label_visibility="collapsed"
    )
other = entry.turned_to(groups.index(group))
if other.model is None:
    dead_end(md(f"{group} has no forest yet."), "train")
classes = list(class_colours(other.dataset.y))
label = row.selectbox(
    "Its class",
    classes,
    classes.index(page.label) if page.label in classes else 0,
    label_visibility="collapsed",
)

axes = {axis.title: axis for axis in (SCORE, PRECISION, IPM)}
# A score leaves out numeric features, which is most of an ordinary table.
usual = SCORE if page.analysis.dataset.is_annotated and other.dataset.is_annotated else IPM
axis = axes[
    st.segmented_control(
        "Measure", list(axes), default=usual.title, required=True, label_visibility="collapsed"
    )
]
both = compare_rankings(page.analysis, page.label, other, label, axis)
st.markdown(f"**{describe_overlap(both, page.nouns)}** {md(describe_differences(page.analysis, other))}")
if both.empty:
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
