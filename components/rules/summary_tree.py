"""The summary tree, and its AUROC beside the forest's."""

from concurrent.futures import Future, ThreadPoolExecutor

import streamlit as st

from components.shell import address
from components.shell.page import Page
from components.shell.progress import POLL_SECONDS
from components.widgets.text import md, show
from components.widgets.view import view
from goforest.analysis.summary_tree import summary_figure, summary_scores
from goforest.evaluation.summary_tree import FOLDS, SummaryScores
from goforest.figures.html.markup import facts

# Cross-validation takes seconds, and a click would end it or wait for it. One at a time, however many users ask.
_WORKER = ThreadPoolExecutor(1, "summary-tree")


@st.cache_resource(max_entries=64, show_spinner=False)
def _scoring(_page: Page, key: str, settings: str) -> Future[SummaryScores | None]:
    return _WORKER.submit(summary_scores, _page.analysis)


def summary_tree_view(page: Page) -> None:
    scoring, genes = _scoring(page, page.entry.key, repr(page.analysis.settings)), page.nouns.genes
    is_done = scoring.done()
    scores = scoring.result() if is_done else None
    words, figures = st.columns([1.3, 1], gap="medium", vertical_alignment="center")
    words.caption(
        md(
            f"The few questions that best follow the forest's votes for {page.label}. AUROC is the chance that a "
            f"{page.nouns.gene} of the class is scored above another: 0.5 is a coin's. It comes from {genes} that "
            "neither the tree nor its forest had seen."
        )
    )
    with figures:
        if scores:
            _show_scores(scores, page.code)
        elif is_done:
            st.caption(f"There is no AUROC: cross-validation needs {FOLDS} {genes} in every class.")
        else:
            _wait_for(scoring)
    view(summary_figure(page.analysis, page.label, scores), key="summary-tree")


def _show_scores(scores: SummaryScores, code: int) -> None:
    how = f"The mean of {FOLDS} folds, and their range. Each grows a new forest, of {scores.n_trees:,} trees."
    areas = {"Tree's AUROC": scores.tree[:, code], "Forest's AUROC": scores.forest[:, code]}
    show(
        facts((name, f"{a.mean():.2f}", f"{a.min():.2f} to {a.max():.2f}", how) for name, a in areas.items())
    )


@st.fragment(run_every=POLL_SECONDS)
def _wait_for(scoring: Future[SummaryScores | None]) -> None:
    address.catch_up()
    if scoring.done():
        st.rerun()
    st.caption("Cross-validating the tree and the forest…")
