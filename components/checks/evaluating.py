"""Asking for a cross-validation, resuming one that was stopped, and growing the final forest of a tuned one."""

from dataclasses import asdict, replace

import numpy as np
import streamlit as st

from components.shell import selection
from components.shell.ownership import add_own, is_own, own
from components.shell.page import Page
from components.shell.training import continue_training
from components.widgets import choices
from components.widgets.buttons import button
from components.widgets.text import md
from goforest.analysis import Analysis
from goforest.analysis.evaluation import run_evaluation
from goforest.errors import InputError
from goforest.evaluation.cross_validation import check_request
from goforest.evaluation.protocol import EVALUATION_TREES, MAX_FOLDS, Protocol, sampling_name
from goforest.evaluation.result import Evaluation
from goforest.evaluation.timing import TreeTimer
from goforest.folders import analyses_folder
from goforest.forest.settings import ForestSettings
from goforest.phrases import count, duration
from goforest.result import EVALUATION, UNFINISHED_EVALUATION, Result
from goforest.server.group import GroupEntry
from goforest.server.jobs import Job

MAX_TREES = 100_000


def evaluation_form(page: Page) -> None:
    analysis, running = page.analysis, EVALUATION in page.running
    if UNFINISHED_EVALUATION in analysis.results and not running:
        _offer_to_resume(page.entry, Evaluation(*analysis.results[UNFINISHED_EVALUATION]))
    done = analysis.evaluation is not None
    title = "Cross-validate again" if done else "Cross-validate"
    with (
        choices.expander(title, "form", default=not done, icon=":material/rule:"),
        st.container(key="form-evaluation"),
    ):
        st.caption(
            f"The strictest check: hide a part of the {page.nouns.genes}, train a new forest on the rest, and test it "
            "on the hidden ones. Each part, or fold, has its turn."
        )
        request = None
        try:
            request = _choose(analysis, page.entry.key)
        except InputError as error:
            fault = md(error)
        with st.container(horizontal=True, vertical_alignment="center"):
            clicked = button(
                "Start", key="evaluate", type="primary", icon=":material/play_arrow:", disabled=running
            )
            if request is None:
                st.warning(fault, icon=":material/warning:")
            elif clicked:
                _start(page.entry, *request)
                st.rerun()
            elif not running:
                seconds = _timer(page.entry.key, analysis).seconds(*request)
                st.caption(f"About {duration(seconds)}. It goes on if you leave the page.")


def final_forest_button(page: Page, result: Evaluation) -> None:
    """Offer the forest with the tuned settings, as a new analysis, so that this one's forest stays."""
    settings = result.best_settings
    if page.analysis.model and page.analysis.settings == settings:
        return
    if st.button(
        f"Rank {page.nouns.terms} with mtry {settings.mtry} and {settings.trees} trees",
        key="final-forest",
        icon=":material/leaderboard:",
        help=f"Grows a forest on all {page.nouns.genes} with the pair chosen most often, as the paper does, in a new "
        "analysis. A few hundred trees predict well, but a steady ranking needs thousands.",
    ):
        entry = add_own(Analysis(page.analysis.prepared, settings, results={EVALUATION: result}))
        continue_training(entry)
        st.switch_page("pages/rankings.py", query_params=selection.changed(analysis=entry.id))


def _choose(analysis: Analysis, key: str) -> tuple[ForestSettings, Protocol]:
    """Raises InputError for what cannot be cross-validated."""
    nouns = analysis.dataset.nouns
    most_folds = int(np.clip(np.bincount(analysis.codes).min(), 2, MAX_FOLDS))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        folds = st.number_input(
            "Folds",
            value=min(Protocol.folds, most_folds),
            key=f"folds-{key}",
            width=130,
            help=f"The number of parts into which the {nouns.genes} are dealt.",
        )
        repeats = st.number_input(
            "Repeats",
            value=Protocol.repeats,
            key=f"repeats-{key}",
            width=130,
            help=f"How often the {nouns.genes} are dealt anew. More repeats steady the result; the paper has 30.",
        )
        trees = st.number_input(
            "Trees",
            value=min(analysis.settings.trees, EVALUATION_TREES),
            step=100,
            key=f"trees-{key}",
            width=150,
            disabled=bool(st.session_state.get(f"tune-{key}")),
            help="In each fold's forest. Prediction levels off at a few hundred, long before rankings settle.",
        )
        with st.container(gap="xsmall", width="content"):
            tune = st.checkbox(
                "Tune the forest, as the paper does",
                key=f"tune-{key}",
                help="Within each training set, try three values of mtry (the features tried at each split) with "
                "100, 200 and 300 trees, and use the best pair.",
            )
            compare = st.checkbox(
                f"Also try {sampling_name(not analysis.settings.undersample)}",
                key=f"compare-{key}",
                help=f"Under-sampling shows each tree equally many {nouns.genes} of every class. Without it, trees "
                f"learn from all {nouns.genes}, which is far slower where one class is large.",
            )
    if not 1 <= trees <= MAX_TREES:
        raise InputError(f"The number of trees must be from 1 to {MAX_TREES:,}, not {trees:,}.")
    settings, protocol = (
        replace(analysis.settings, trees=trees, until_settled=False),
        Protocol(folds, repeats, tune, compare),
    )
    check_request(analysis.dataset.y, analysis.dataset.X.shape[1], settings, protocol)
    return settings, protocol


@st.cache_resource(max_entries=4, ttl=600, show_spinner=False)
def _timer(key: str, _analysis: Analysis) -> TreeTimer:
    return TreeTimer(_analysis.matrix, _analysis.codes)


def _offer_to_resume(entry: GroupEntry, request: Evaluation) -> None:
    settings, protocol = request.settings, request.protocol
    asked = f"{protocol.folds} folds, {count(protocol.repeats, 'repeat')}{', tuned' if protocol.tune else ''}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            f":orange-badge[Unfinished] A cross-validation ({asked}) was stopped. Its finished forests are kept.",
            width="content",
        )
        st.button("Resume", key="resume", on_click=_start, args=(entry, settings, protocol), size="small")
        if is_own(entry):
            st.button(
                "Discard", key="discard", on_click=_discard, args=(entry,), size="small", type="tertiary"
            )


def _discard(entry: GroupEntry) -> None:
    own(entry).change_and_save(_without_request)


def _start(shown: GroupEntry, settings: ForestSettings, protocol: Protocol) -> None:
    entry = choices.own_with_choices(shown, "folds", "repeats", "trees", "tune", "compare")

    def work(job: Job) -> None:
        # A result without tables remembers what was asked for, so that it can be resumed.
        entry.keep(
            UNFINISHED_EVALUATION, Result({"settings": asdict(settings), "protocol": asdict(protocol)}, {})
        )
        checkpoints = analyses_folder() / "unfinished"
        result = run_evaluation(entry.analysis.alone, settings, protocol, checkpoints=checkpoints, report=job)
        entry.change(lambda analysis: _without_request(analysis).with_result(EVALUATION, result))

    entry.start_job(EVALUATION, "Cross-validating", work)


def _without_request(analysis: Analysis) -> Analysis:
    return analysis.without_result(UNFINISHED_EVALUATION)
