"""Starting an analysis, and training it in the background."""

import functools
from dataclasses import replace
from typing import NoReturn

import streamlit as st

from components import selection
from components.browser import browser_key
from components.jobs import Job
from components.store import SAVING, Entry, store
from components.warmup import example
from goforest.analysis import Analysis
from goforest.analysis.training import FIRST_LOOK, grow_in_stages, preview_stages
from goforest.data import Dataset
from goforest.forest.growing import check_size
from goforest.forest.settings import ForestSettings
from goforest.result import TEST
from goforest.stats.methods import METHODS
from goforest.stats.significance import run_test

TRAINING = "training"


def start_analysis(dataset: Dataset) -> NoReturn:
    """Make a dataset the selected analysis, and open the page for the next step."""
    entry = store().add(Analysis.of(dataset), browser_key())
    entry.start_saving("Saving the dataset")
    st.switch_page(
        f"pages/{selection.first_page(dataset.task, 0)}.py", query_params=selection.changed(analysis=entry.id)
    )


def run_example(name: str) -> NoReturn:
    """Train an example with the default settings, and open its rankings."""
    with st.spinner("Loading the genes"):
        entry = store().add(Analysis(example(name)), browser_key())
    continue_training(entry)
    st.switch_page("pages/rankings.py", query_params=selection.changed(analysis=entry.id))


def train_with(entry: Entry, settings: ForestSettings, *, test: bool) -> None:
    """Train with these settings. An analysis that has a forest or results is kept, and a new one is selected."""
    settings.mtry_for(entry.analysis.dataset.X.shape[1])
    if entry.analysis.model or entry.analysis.results or set(entry.running()) - {SAVING}:
        entry = store().add(Analysis(entry.analysis.prepared, settings), browser_key())
        kept = selection.current()
        selection.select(analysis=entry.id, label=kept.get("class"), term=kept.get("term"))
    else:
        entry.change(lambda analysis: replace(analysis, settings=settings))
    continue_training(entry, test=test)


def continue_training(entry: Entry, more_trees: int = 0, *, test: bool = True) -> None:
    """Grow the trees that the analysis lacks, and `more_trees`, showing rankings on the way. Then test its terms."""

    def work(job: Job) -> None:
        if more_trees:
            settings = replace(entry.analysis.settings, trees=entry.analysis.n_trees + more_trees)
            check_size(entry.analysis.trained.trees, settings.trees)
            entry.change(lambda analysis: replace(analysis, settings=settings))
        for model in grow_in_stages(
            entry.analysis, preview_stages(entry.analysis.settings.trees), report=job
        ):
            entry.change(functools.partial(Analysis.with_model, model=model))
            if entry.analysis.n_trees == FIRST_LOOK:
                entry.save()
        if test and entry.analysis.test is None:
            start_test(entry, entry.analysis.prepared.default_test)

    entry.start_job(TRAINING, "Training", work)


def start_test(entry: Entry, method: str) -> None:
    """Run a significance test with its usual options, in forests of its own."""
    entry.compute(
        TEST + method,
        METHODS[method].label,
        lambda a, report: run_test(method, a.dataset, a.settings, matrix=a.matrix, report=report),
    )
