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
from goforest.analysis.model import EncodedDataset
from goforest.analysis.training import check_growth, grow_in_stages, preview_stages, train
from goforest.forest.settings import ForestSettings
from goforest.result import TEST
from goforest.server.jobs import Job
from goforest.server.store import Entry
from goforest.stats.methods import METHODS
from goforest.stats.significance import run_test

TRAINING = "training"
HEAD_START = 0.8  # seconds in which the findings are drawn, before training takes every core


def start_analysis(prepared: EncodedDataset) -> NoReturn:
    """Make a dataset the selected analysis, and open its first page. Behind findings, the forest starts to grow."""
    analysis = Analysis(prepared)
    if analysis.findings:
        continue_training(entry := add_own(analysis), head_start=HEAD_START)
    else:
        (entry := add_own(analysis)).start_saving("Saving the dataset")
    st.switch_page(
        f"pages/{selection.first_page(analysis)}.py", query_params=selection.changed(analysis=entry.id)
    )


def run_example(name: str) -> NoReturn:
    with st.spinner("Loading the genes"):
        prepared = example(name)
    start_analysis(prepared)


def train_with(entry: Entry, settings: ForestSettings, *, test: bool) -> None:
    """Train with these settings. An analysis that has a forest is kept, and a new one is selected."""
    settings.mtry_for(entry.analysis.dataset.X.shape[1])
    kept, growing = selection.current(), TRAINING in entry.running()
    if kept.get("analysis") != entry.id or (growing and settings == entry.analysis.settings):
        return  # the second click of a double click
    entry.refresh()
    if entry.analysis.model or growing:
        entry = add_own(Analysis(entry.analysis.prepared, settings))
        selection.select(analysis=entry.id, label=kept.get("class"), term=kept.get("term"))
    else:
        entry = own(entry)
        entry.change(lambda analysis: replace(analysis, settings=settings))
    continue_training(entry, test=test)


def continue_training(entry: Entry, more_trees: int = 0, *, test: bool = True, head_start: float = 0) -> None:
    """Grow the trees that the analysis lacks, or `more_trees`. Then test its terms."""
    entry = own(entry)

    def work(job: Job) -> None:
        time.sleep(head_start)
        if more_trees:
            _grow_more(entry, more_trees, job)
        else:
            _grow_the_rest(entry, job)
        if test and entry.analysis.test is None:
            _test(entry, entry.analysis.prepared.default_test, follows=True)

    entry.start_job(TRAINING, "Training", work)


def start_test(entry: Entry, method: str) -> None:
    """Run a significance test with its usual options, in forests of its own."""
    _test(own(entry), method, follows=False)


def _grow_the_rest(entry: Entry, job: Job) -> None:
    """Show and save rankings on the way."""
    for model in grow_in_stages(entry.analysis, preview_stages(entry.analysis.settings.trees), report=job):
        entry.change(functools.partial(Analysis.with_model, model=model))
        entry.save()


def _grow_more(entry: Entry, more_trees: int, job: Job) -> None:
    """The analysis changes only when all the trees are there, so a stop leaves its finished forest as it was."""
    before = entry.analysis
    settings = replace(before.settings, trees=before.n_trees + more_trees)
    check_growth(before, settings.trees)
    model = train(replace(before, settings=settings), report=job).model
    entry.change(lambda analysis: replace(analysis, settings=settings).with_model(model))


def _test(entry: Entry, method: str, *, follows: bool) -> None:
    entry.compute(
        TEST.name(method),
        METHODS[method].label,
        lambda a, report: run_test(method, a.dataset, a.settings, matrix=a.matrix, report=report),
        follows=follows,
    )
