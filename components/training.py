"""Starting an analysis, and training it in the background."""

from dataclasses import replace
from typing import NoReturn

import streamlit as st

from components import selection
from components.browser import browser_key
from components.jobs import Job
from components.store import Entry, store
from goforest.analysis import Analysis
from goforest.analysis.model import Prepared
from goforest.analysis.training import grow_in_stages, preview_stages
from goforest.data import Dataset, load_example

TRAINING = "training"


def start_analysis(dataset: Dataset) -> NoReturn:
    """Make a dataset the selected analysis, and open the Train page."""
    entry = store().add(Analysis.of(dataset), browser_key())
    entry.start_job("saving", "Saving the dataset", lambda _: None)
    st.switch_page("pages/train.py", query_params=selection.changed(analysis=entry.id))


@st.cache_resource(show_spinner="Loading the genes")
def _example(name: str) -> Prepared:
    return Prepared(load_example(name))


def run_example(name: str) -> NoReturn:
    """Train an example with the default settings, and open its rankings."""
    entry = store().add(Analysis(_example(name)), browser_key())
    continue_training(entry)
    st.switch_page("pages/rankings.py", query_params=selection.changed(analysis=entry.id))


def continue_training(entry: Entry, more_trees: int = 0) -> None:
    """Grow the trees that the analysis still lacks, and `more_trees`, showing rankings on the way."""

    def work(job: Job) -> None:
        if more_trees:
            entry.change(
                lambda a: replace(a, settings=replace(a.settings, trees=a.settings.trees + more_trees))
            )
        entry.save()
        for model in grow_in_stages(
            entry.analysis, preview_stages(entry.analysis.settings.trees), report=job
        ):
            entry.change(lambda analysis: analysis.with_model(model))  # noqa: B023 (called at once)

    entry.start_job(TRAINING, "Training", work)
