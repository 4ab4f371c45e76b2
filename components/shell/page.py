"""What every page starts with: its title, its analysis, and the selection checked against that analysis."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NoReturn

import pandas as pd
import streamlit as st

from components.shell import address, selection
from components.shell.navigation import PAGES, ensure_frame, page_link, page_title, selected_nouns
from components.shell.ownership import is_own, show_notices
from components.shell.progress import show_jobs, show_unsaved
from components.shell.training import continue_training
from components.widgets.choices import is_on
from components.widgets.text import md, show
from goforest.analysis import Analysis
from goforest.analysis.terms import with_sources
from goforest.errors import InputError
from goforest.figures.file_names import file_name
from goforest.figures.html.columns import shared_columns
from goforest.figures.html.markup import html
from goforest.figures.html.tables import Column
from goforest.figures.style import class_colours
from goforest.phrases import Nouns, count
from goforest.report.data import describe_sources
from goforest.report.wording import class_title, describe_settings
from goforest.server.group import TRAINING, GroupEntry
from goforest.server.store import Entry, store

Needs = Literal["dataset", "classes", "forest"]
Purpose = str | Callable[[Nouns], str]  # the line under a page's title


@dataclass(frozen=True)
class Page:
    """All is about the selected group. `analysis` and `running` stay as they are during a draw; `entry` is live."""

    entry: GroupEntry
    analysis: Analysis
    running: set[str]
    version: int

    @property
    def group(self) -> str:
        """The selected group; empty if there is one comparison."""
        return self.analysis.group

    @functools.cached_property
    def colours(self) -> dict[str, str]:
        """Each class's colour, in the order in which classes are shown."""
        return class_colours(self.analysis.dataset.y)

    def key(self, name: str) -> str:
        """For a widget whose value belongs to this group of this analysis."""
        return f"{name}-{self.entry.key}"

    @property
    def offered_classes(self) -> list[str]:
        """The classes to choose from. The background is among them only if a switch or a link asks for it."""
        dataset = self.analysis.dataset
        asked = is_on("background") or self.label == dataset.background
        return list(self.colours) if asked else dataset.foreground

    @property
    def label(self) -> str:
        """The selected class."""
        wanted = st.query_params.get("class")
        return wanted if wanted in self.colours else next(iter(self.colours))

    @property
    def state(self) -> tuple[object, ...]:
        """A cache key for whatever follows from the analysis as it is now, and from the selected class."""
        analysis = self.analysis
        return (
            self.entry.id,
            analysis.dataset.group,
            analysis.n_trees,
            tuple(analysis.results),
            self.version,
            self.label,
        )

    @property
    def nouns(self) -> Nouns:
        return self.analysis.dataset.nouns

    def columns(self, *names: str) -> dict[str, Column]:
        """Columns that several tables share, worded for this dataset."""
        return shared_columns(self.nouns, *names)

    @property
    def code(self) -> int:
        return self.analysis.prepared.code_of(self.label)

    @functools.cached_property
    def rankings(self) -> pd.DataFrame:
        """The selected class's rankings."""
        return with_sources(self.analysis, self.analysis.class_rankings(self.label))

    @functools.cached_property
    def has_themes(self) -> bool:
        """Whether the selected class has findings."""
        findings = self.analysis.findings
        return findings is not None and not findings.of_class(self.label).terms.empty

    @functools.cached_property
    def best_term(self) -> str:
        """The lead of the class's first theme or, if it has none, the best term by COMPACT+FV."""
        findings = self.analysis.findings
        rows = findings.of_class(self.label).terms if findings and self.has_themes else self.rankings
        return rows["term"].iloc[0]

    @property
    def term(self) -> str:
        """The selected term, else `best_term`. It may be an ancestor in GO that is not a feature."""
        wanted = st.query_params.get("term", "")
        return wanted if self.has_term(wanted) else self.best_term

    def has_term(self, term: str) -> bool:
        ontology = self.analysis.dataset.ontology
        return term in self.analysis.prepared.terms or (ontology is not None and term in ontology)

    @functools.cached_property
    def term_row(self) -> dict[str, Any] | None:
        """The selected term's row in the rankings, if it is a feature."""
        return next(iter(self.rankings[self.rankings["term"] == self.term].to_dict("records")), None)

    @property
    def rule(self) -> int | None:
        """The selected rule."""
        wanted = st.query_params.get("rule", "")
        valid = (
            wanted.isdecimal() and len(wanted) < 19 and int(wanted) < len(self.analysis.fitted.trees.value)
        )
        if wanted and not valid:
            address.not_found(f"This forest has no rule {wanted}. Each forest numbers its own rules.")
        return int(wanted) if valid else None

    def group_picker(self) -> None:
        """A list of the groups, if there are several."""
        if len(groups := list(self.analysis.groups)) > 1:
            selection.picker(
                st.selectbox,
                "Group",
                groups,
                self.group,
                lambda group: selection.select(group=group),
                key="group",
                width=220,
                label_visibility="collapsed",
            )

    def class_picker(self, letters: int = 100) -> None:
        """Buttons if the classes' names fit in about this many letters, else a list."""
        titles = {label: class_title(self.analysis.dataset, label) for label in self.offered_classes}
        compact = sum(len(title) + 6 for title in titles.values()) <= letters
        widget: Any = functools.partial(st.selectbox, width=340)
        if compact:
            widget = functools.partial(st.segmented_control, required=True)
        selection.picker(
            widget,
            "Class",
            list(titles),
            self.label,
            lambda label: selection.select(label=label),
            key=f"class-{compact}",
            format_func=lambda label: md(titles[label]) if compact else titles[label],
            label_visibility="collapsed",
        )

    def file_name(self, *holds: str, of_class: bool = True) -> str:
        """For a download, without its suffix: the analysis, the group, the class, and what the file holds."""
        return file_name(self.analysis.dataset, self.label if of_class else "", *holds)

    def credits(self) -> None:
        """The data's sources and release dates, for the foot of a page that shows results."""
        st.caption(md(describe_sources(self.analysis.dataset)))


def begin_page(
    name: str, purpose: Purpose, title: str | None = None, *, choose_group: bool = False
) -> Page | None:
    """Draw a page's title and its analysis's jobs. Returns None if no analysis is selected."""
    ensure_frame()
    nouns = selected_nouns()
    with st.container(gap=None):
        heading = st.container(horizontal=True, gap="medium", key="heading")
        heading.title(title or page_title(PAGES[name].title), anchor=False, width="content")
        st.caption(purpose(nouns) if callable(purpose) else purpose)
    with st.sidebar:
        address.merge_history()
    with st.container(key="status"):
        address.begin_notices()
        entry = _selected_entry()
        if entry is None:
            show_notices()
            show_unsaved()
            return None
        if selected_nouns() != nouns:  # the menu and the title were drawn before the analysis was open
            st.rerun()
        running, version, group = set(entry.running()), entry.version, _selected_group(entry)
        page = Page(group, analysis := group.analysis, group.jobs_among(running), version)
        _check_selection(page)
        show_notices()
        show_unsaved()
        show_jobs(entry, version, running)
    with st.sidebar:
        summary = count(len(analysis.dataset.y), nouns.gene)
        if analysis.model:
            summary = describe_settings(analysis.settings, analysis.n_trees)
        template = '<div class="current"><b>{}</b><br><small title="{}">{}</small></div>'
        show(html(template, analysis.dataset.name, explain_settings(summary, nouns), summary))
        if not is_own(entry):
            st.caption("Shared with you. Anything that you run goes into a copy of your own.")
    if choose_group:
        with heading:
            page.group_picker()
    return page


def open_page(name: str, purpose: Purpose, needs: Needs = "forest", *, choose_group: bool = True) -> Page:
    """Begin a page that needs an analysis. If that lacks what the page needs, say what to do next and stop."""
    page = begin_page(name, purpose, choose_group=choose_group)
    if page is None:
        dead_end("No genes are loaded yet. Run an example, or bring your own.", "start", "data")
    if needs != "dataset" and page.analysis.dataset.task != "classes":
        message = "This page needs classes, but this dataset's outcome is a number or a survival time."
        dead_end(message, "significance", "data")
    with st.container(key="provisional"):
        if needs == "forest" and page.analysis.is_provisional:
            _explain_unfinished(page)
    return page


def explain_settings(described: str, nouns: Nouns) -> str:
    """What the forest's jargon in a description of its settings means."""
    meanings = {
        "mtry": f"mtry is how many {nouns.terms}, drawn at random, a tree tries at each step.",
        "under-sampl": f"With under-sampling, each tree learns from equally many {nouns.genes} of every class.",
        "seed": "The seed fixes the random draws: the same seed gives the same forest.",
    }
    return " ".join(meaning for word, meaning in meanings.items() if word in described)


def dead_end(message: str, *pages: str) -> NoReturn:
    """End a page that has nothing to show, with links to where the user can go on."""
    with st.container(border=True):
        st.markdown(message)
        with st.container(horizontal=True):
            for name in pages:
                page_link(name, "Go to ")
    st.stop()


def _selected_entry() -> Entry | None:
    analysis_id = st.query_params.get("analysis")
    if not analysis_id:
        return None
    try:
        with st.spinner("Opening the analysis"):
            entry = store().get(analysis_id)
    except InputError as error:
        st.error(md(error), icon=":material/error:")
        return None
    if entry is None:
        st.warning(
            "This link's analysis is not on this server. It may have been deleted.",
            icon=":material/link_off:",
        )
    return entry


def _selected_group(entry: Entry) -> GroupEntry:
    names, wanted = list(entry.analysis.groups), st.query_params.get("group", "")
    if wanted and wanted not in names:
        instead = f" This is {names[0]}." if names[0] else ""
        address.not_found(f"This analysis has no group {wanted}. It may have been renamed.{instead}")
    entry.look_at(index := names.index(wanted) if wanted in names else 0)
    return GroupEntry(entry, index)


def _check_selection(page: Page) -> None:
    """Say so if the address names a class or a term that the dataset does not have."""
    dataset, where = page.analysis.dataset, f"Group {page.group}" if page.group else "This analysis"
    if label := st.query_params.get("class"):
        if dataset.task != "classes":
            address.reject("class", f"{where} has no class {label}, since its outcome is not classes.")
        elif label in page.colours:
            address.accept("class")
        else:
            address.reject("class", f"{where} has no class {label}. This is class {page.label}.")
    if term := st.query_params.get("term"):
        if page.has_term(term):
            address.accept("term")
            return
        why = " It may have too few of these genes, or too many." if dataset.is_go_data else ""
        noun = page.nouns.term
        address.reject("term", f"{where} has no {noun} {term}.{why} Another may be shown in its place.")


def _explain_unfinished(page: Page) -> None:
    analysis, training = page.analysis, TRAINING in page.running
    if analysis.model is None and training:
        st.info("Results appear here once the first trees have grown.", icon=":material/hourglass_top:")
        st.stop()
    if analysis.model is None:
        dead_end(f"These {page.nouns.genes} have no forest yet. Train one first.", "train")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":orange-badge[Provisional] From the first {count(analysis.n_trees, 'tree')}. "
            + ("The order will firm up." if training else "Training was stopped."),
            width="content",
        )
        if not training:
            st.button("Continue training", on_click=continue_training, args=(page.entry,), size="small")
