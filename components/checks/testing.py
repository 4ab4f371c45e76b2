"""The widgets that set up a significance test or a simulation, and start it."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import streamlit as st

from components.shell.ownership import own
from components.shell.page import Page
from components.widgets.buttons import button
from components.widgets.text import md
from goforest.errors import InputError
from goforest.forest.outcomes import CRITERIA, kind_of
from goforest.forest.settings import ForestSettings
from goforest.result import Result
from goforest.stats.methods import Method
from goforest.stats.options import CRITERION_NAMES, Options
from goforest.stats.subject import Sample, subject_of

USUAL = "usual"
SIZES = {
    "trees": (100, "In each of the test's forests. More give steadier importances."),
    "permutations": (
        50,
        "Shuffles, or xForest's shuffled copies of each feature. More allow smaller p-values.",
    ),
}
SWITCHES = {
    "stop_early": (
        "Stop early",
        "Drop a feature once its p-value is sure to pass 0.1. Smaller p-values stay the same.",
    ),
    "own_copies": (
        "Own copies only",
        "Compare a feature with its own copies alone, as in the paper. Otherwise features with the same "
        "pattern of values share their copies, which allows much smaller p-values.",
    ),
}


def open_sample(page: Page) -> Sample:
    """The page's data as the tests take them. Ends the page if there is nothing to test."""
    try:
        return subject_of(page.analysis.dataset, page.analysis.matrix)
    except InputError as error:
        st.warning(md(error), icon=":material/block:")
        st.stop()


def ask_options(key: str, controls: Collection[str], sample: Sample) -> dict[str, Any]:
    """Keywords of `Options`, from a widget for each that is among `controls`."""
    given: dict[str, Any] = {}
    for name, (step, about) in SIZES.items():
        if name in controls:
            given[name] = st.number_input(
                name.capitalize(), value=None, step=step, placeholder=USUAL, key=f"{name}-{key}", help=about
            )
    if "criterion" in controls:
        given["criterion"] = st.selectbox(
            "Split rule",
            [rule for rule in CRITERIA[kind_of(sample.y)] if rule != "maxstat" or len(sample.classes) <= 2],
            None,
            format_func=CRITERION_NAMES.__getitem__,
            placeholder=USUAL,
            key=f"criterion-{key}",
            help="How a tree judges a question. maxstat (maximally selected rank statistics) does not favour "
            "features with many values, but cannot split on rare ones.",
        )
    for name, (label, about) in SWITCHES.items():
        if name in controls:
            given[name] = st.checkbox(label, help=about)
    return given


def ask_settings(method: Method, sample: Sample, settings: ForestSettings) -> tuple[ForestSettings, Options]:
    """One test's settings, if it has any, behind a button."""
    if not method.controls:
        return settings, Options()
    with st.popover("Settings", icon=":material/tune:", key="form-settings"):
        given, seed = ask_options(method.name, method.controls, sample), settings.seed
        if "seed" in method.controls:
            seed = st.number_input("Seed", value=seed, help="The same seed gives the same result.")
    return replace(settings, seed=seed), Options(**given)


def show_outlook(text: str, *, can_run: bool) -> None:
    """What a run would cost, or why it is refused."""
    if can_run:
        st.caption(md(text))
    else:
        st.error(md(text), icon=":material/block:")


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
        entry = own(page.entry)
        entry.compute(name, label, lambda _, report: work(report=report))
        st.rerun()
