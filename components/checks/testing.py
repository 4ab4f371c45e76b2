"""The widgets that set up a significance test or a simulation, and start it."""

import re
from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from components.shell.page import Page
from components.widgets.buttons import button
from components.widgets.choices import own_with_choices
from components.widgets.text import md
from components.widgets.words import say
from goforest.errors import InputError
from goforest.forest.outcomes import CRITERIA, kind_of
from goforest.forest.settings import ForestSettings
from goforest.result import Result
from goforest.stats.methods import CRITERION_NAMES, METHODS, Options
from goforest.stats.subject import Sample, subject_of

USUAL = "usual"


def open_subject(page: Page) -> Sample:
    """The page's data as the tests take them. Ends the page if there is nothing to test."""
    try:
        return subject_of(page.analysis.dataset, page.analysis.matrix)
    except InputError as error:
        st.warning(md(error), icon=":material/block:")
        st.stop()


def size_inputs(key: str, *, permutations: bool = True) -> dict[str, int | None]:
    """The trees and permutations, as keywords of `Options`."""
    help_trees = "In each of the test's forests. More give steadier importances."
    trees = st.number_input(
        "Trees", value=None, step=100, placeholder=USUAL, key=f"trees-{key}", help=help_trees
    )
    if not permutations:
        return {"trees": trees}
    help_draws = "Shuffles, or xForest's copies of each feature. More allow smaller p-values."
    draws = st.number_input(
        "Permutations",
        value=None,
        step=50,
        placeholder=USUAL,
        key=f"permutations-{key}",
        help=help_draws,
    )
    return {"trees": trees, "permutations": draws}


def ask_settings(method: str, subject: Sample, settings: ForestSettings) -> tuple[ForestSettings, Options]:
    """One test's settings, behind a button."""
    scheme, criterion, stop_early = METHODS[method].scheme, None, False
    with st.popover("Settings", icon=":material/tune:"):
        sizes = size_inputs(method, permutations=scheme != "mirror")
        if scheme != "decoys":
            criterion = st.selectbox(
                "Split rule",
                [
                    rule
                    for rule in CRITERIA[kind_of(subject.y)]
                    if rule != "maxstat" or len(subject.classes) <= 2
                ],
                None,
                format_func=CRITERION_NAMES.__getitem__,
                placeholder=USUAL,
                key=f"criterion-{method}",
                help="maxstat does not favour features with many values, but cannot split on rare ones.",
            )
        if scheme == "feature":
            stop_early = st.checkbox(
                "Stop early",
                help="Drop a feature once its p-value is sure to pass 0.1. Smaller p-values stay the same.",
            )
        own_copies = scheme == "copies" and st.checkbox(
            "Own copies only",
            help="Compare a feature with its own copies alone, as in the paper. Otherwise features with the same "
            "pattern of values share their copies, which allows much smaller p-values.",
        )
        seed = st.number_input("Seed", value=settings.seed, help="The same seed gives the same result.")
    options = Options(
        sizes["trees"], sizes.get("permutations"), criterion, own_copies=own_copies, stop_early=stop_early
    )
    return replace(settings, seed=seed), options


def show_outlook(text: str, *, can_run: bool) -> None:
    """What a run would cost, or why it is refused."""
    if can_run:
        st.caption(md(say(text)))
    else:
        st.error(md(re.sub(r" \(--method \S+\)", "", text)), icon=":material/block:")


def run_button(page: Page, name: str, label: str, work: Callable[..., Result] | None, what: str) -> None:
    """Start work(report=...) as the job and result `name`.

    Without work the button stays on, because a number that mends the request may have been typed just before.
    """
    done = name in page.analysis.results
    clicked = button(
        "Run again" if done else f"Run the {what}",
        key=f"run-{what}",
        type="secondary" if done else "primary",
        icon=":material/play_arrow:",
        disabled=name in page.running,
    )
    if clicked and work:
        entry = own_with_choices(page.entry, "method", "tests")
        entry.compute(name, label, lambda _, report: work(report=report))
        st.rerun()
