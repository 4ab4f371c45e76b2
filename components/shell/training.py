"""Starting an analysis, and training it in the background."""

import functools
import time
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from components.shell import selection
from components.shell.ownership import add_own, own
from components.shell.warmup import example
from goforest.analysis import Analysis
from goforest.forest.settings import ForestSettings
from goforest.result import TEST
from goforest.server.group import TRAINING, GroupEntry, groups_of
from goforest.server.growing import grow_more, grow_the_rest
from goforest.server.jobs import Job
from goforest.stats.methods import METHODS
from goforest.stats.significance import run_test

HEAD_START = 0.8  # seconds in which the findings are drawn, before training takes every core


def start_analysis(analysis: Analysis) -> NoReturn:
    """Select a new analysis like this one, and open its first page. Behind findings, the forests start to grow."""
    entry = add_own(analysis.anew(analysis.settings))
    if analysis.findings:
        continue_training(entry, head_start=HEAD_START)
    else:
        entry.whole.start_saving("Saving the dataset")
    _show(entry)


def open_analysis(analysis: Analysis) -> NoReturn:
    """Put a saved analysis on this browser's shelf as it is, and open its first page."""
    entry = add_own(analysis)
    entry.whole.start_saving()
    _show(entry)


def _show(entry: GroupEntry) -> NoReturn:
    first = selection.first_page(entry.analysis)
    st.switch_page(f"pages/{first}.py", query_params=selection.changed(analysis=entry.id))


def run_example(name: str) -> NoReturn:
    with st.spinner("Loading the genes"):
        analysis = example(name)
    start_analysis(analysis)


def train_with(entry: GroupEntry, settings: ForestSettings, *, test: bool) -> None:
    """Train every group with these settings. An analysis that has a forest is kept, and a new one is selected."""
    kept, growing = selection.current(), TRAINING in entry.whole.running()
    if kept.get("analysis") != entry.id or (growing and settings == entry.analysis.settings):
        return  # the second click of a double click
    entry.whole.refresh()
    analysis = entry.analysis
    groups = analysis.groups.values()
    for group in groups:
        settings.mtry_for(group.dataset.X.shape[1])
    if not growing and not any(group.model for group in groups):
        entry = own(entry)
        entry.whole.change(lambda whole: whole.for_each_group(lambda each: replace(each, settings=settings)))
    elif (
        analysis.model or settings != analysis.settings
    ):  # else training was stopped before this group's turn
        entry = add_own(analysis.anew(settings))
        selection.select(**kept | {"analysis": entry.id, "rule": None, "gene": None})
    continue_training(entry, test=test)


def continue_training(
    entry: GroupEntry, more_trees: int = 0, *, test: bool = True, head_start: float = 0
) -> None:
    """Grow `more_trees` for this group, or else the trees that any group lacks. Then test what is untested."""
    entry = own(entry)

    def work(job: Job) -> None:
        time.sleep(head_start)
        grow_the_rest(entry.whole, job)
        for group in groups_of(entry.whole):
            if test and group.analysis.findings is None and group.analysis.test is None:
                _test(group, group.analysis.prepared.default_test, follows=True)

    if more_trees:
        entry.start_job(TRAINING, "Training", functools.partial(grow_more, entry, more_trees))
    else:
        entry.whole.look_at(entry.index)
        entry.whole.start_job(TRAINING, "Training", work)


def start_test(entry: GroupEntry, method: str) -> None:
    """Run a significance test with its usual options, in forests of its own."""
    _test(own(entry), method, follows=False)


def _test(entry: GroupEntry, method: str, *, follows: bool) -> None:
    entry.compute(
        TEST.name(method),
        METHODS[method].label,
        lambda a, report: run_test(method, a.dataset, a.settings, matrix=a.matrix, report=report),
        follows=follows,
    )
