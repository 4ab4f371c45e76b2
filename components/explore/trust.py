"""What the Rankings page says of how far to trust it."""

import streamlit as st

from components.explore.measures import compute_measures, is_ready
from components.shell import selection
from components.shell.page import Page
from components.shell.training import TRAINING, start_test
from components.widgets.chart import chart
from components.widgets.choices import is_on
from components.widgets.table import download_buttons
from components.widgets.text import md
from goforest.analysis.importance import agreement_table
from goforest.figures.agreement import agreement_figure, describe_pair
from goforest.importance.agreement import Agreement, agreement
from goforest.importance.registry import MEASURES
from goforest.report.verdict import Verdict, forest_verdict
from goforest.report.wording import describe_discoveries
from goforest.result import MEASURE, TEST


@st.cache_resource(max_entries=256, show_spinner=False)
def _verdict(_page: Page, state: tuple[object, ...], label: str) -> Verdict:
    return forest_verdict(_page.analysis, label)


def verdict_for(page: Page, label: str) -> Verdict:
    return _verdict(page, page.state, label)


def show_trust(page: Page) -> None:
    """Warnings first: that nothing is significant, and that the forest is no better than a baseline."""
    passing, discoveries = describe_discoveries(page.analysis, page.label)
    verdict = verdict_for(page, page.label)
    if passing == 0:
        st.warning(md(discoveries), icon=":material/do_not_disturb_on:")
    if verdict.level != "good":
        st.warning(verdict.text, icon=":material/warning:")
    good = [md(discoveries)] if passing else []
    if verdict.level == "good":
        good.append(
            f"The forest predicts the class {verdict.headline.lower()} (AUROC {verdict.skill.auroc:.2f})."
        )
    auroc = (
        f"AUROC is the chance that a {page.nouns.gene} of the class gets more votes than one outside it, from trees "
        "that saw neither. Guessing scores 0.5."
    )
    untested = passing is None and not page.running
    if good or untested:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            if good:
                st.markdown(":primary[:material/verified:] " + " ".join(good), width="stretch", help=auroc)
            if passing and page.analysis.findings is None:
                only = is_on("significant")
                st.button(
                    f"Show all {page.nouns.terms}" if only else "Show those that pass",
                    on_click=lambda: selection.select(significant=None if only else "yes"),
                    size="small",
                )
            if untested:
                st.button(
                    f"Test these {page.nouns.terms} against chance",
                    on_click=start_test,
                    args=(page.entry, page.analysis.prepared.default_test),
                    size="small",
                )


def show_agreement(page: Page) -> None:
    """How the computed measures agree, and buttons for the others."""
    missing = [key for key in MEASURES if not is_ready(page, key)]
    if missing:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Add all",
                on_click=compute_measures,
                args=(page, *missing),
                disabled=bool(page.running - {TEST.name(page.analysis.prepared.default_test)}),
                size="small",
                type="primary",
            )
            for key in missing:
                busy = bool({MEASURE.name(key), TRAINING} & page.running)
                st.button(
                    md(MEASURES[key].label),
                    key=f"add-{key}",
                    help=MEASURES[key].help,
                    on_click=compute_measures,
                    args=(page, key),
                    disabled=busy,
                    size="small",
                )
    found = agreement(page.analysis.rankings, page.analysis.measures, page.label)
    if len(found.shared) == 2:
        st.markdown(describe_pair(found, page.nouns))
    else:
        _matrices(page, found)
    download_buttons(
        lambda: agreement_table(page.analysis),
        "agreement",
        page.file_name("agreement of measures", of_class=False),
    )


def _matrices(page: Page, found: Agreement) -> None:
    captions = {
        False: f"{page.nouns.terms.capitalize()} shared among the top {found.top}",
        True: f"Rank correlation over all {page.nouns.terms}",
    }
    for column, (whole, caption) in zip(st.columns(2, gap="medium"), captions.items(), strict=True):
        with column:
            st.markdown(f"**{caption}**")
            figure = agreement_figure(found, whole_ranking=whole)
            chart(
                figure,
                key=f"agreement-{'all' if whole else 'top'}",
                alt=caption,
                name=page.file_name(caption),
            )
