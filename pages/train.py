"""Settings, training, and a first look at how good and how settled the forest is."""

import pandas as pd
import streamlit as st

from components.checks.settings import PAPER, choose_settings
from components.explore.trust import verdict_for
from components.shell import selection
from components.shell.page import open_page
from components.shell.training import TRAINING, continue_training, train_with
from components.widgets.buttons import button
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.errors import InputError
from goforest.figures.html.columns import class_column
from goforest.figures.html.tables import Column
from goforest.figures.performance import model_names, roc_figure
from goforest.report.data import describe_dataset
from goforest.report.verdict import forest_curves
from goforest.report.wording import describe_forest, describe_settings

page = open_page(
    "train",
    lambda nouns: (
        "Grow a random forest: many decision trees, each learning the classes from a random sample of the "
        f"{nouns.genes}."
    ),
    "classes",
)
analysis, nouns, training = page.analysis, page.nouns, TRAINING in page.running
n_features = analysis.dataset.X.shape[1]
st.markdown(f"**{md(analysis.dataset.name)}:** {md(describe_dataset(analysis.dataset))}")
left, right = st.columns([2, 3], gap="large")

with left, st.container(key="form-settings"):
    settings = None
    try:
        settings, preset, test = choose_settings(
            analysis.settings, n_features, page.entry.key, nouns, needs_test=analysis.findings is None
        )
    except InputError as error:
        fault = md(error)
    done = analysis.model is not None and settings == analysis.settings
    # It stays on when there is nothing to do, because a number may have been typed that has not arrived yet.
    clicked = button(
        "Train a new forest" if analysis.model else "Train the forest",
        key="train",
        type="primary",  # a button that changes its type under the mouse is drawn anew, and loses the click
        icon=":material/forest:",
        disabled=training,
    )
    if settings is None:
        st.error(fault, icon=":material/error:")
    elif done:
        (st.info if clicked else st.caption)("This forest has these settings. Change one to train another.")
    elif clicked:
        train_with(page.entry, settings, test=test)
        selection.select(
            left="precision" if preset == PAPER else None
        )  # the measure that Rankings opens with
        st.rerun()
    else:
        st.caption(f"With {describe_settings(settings, None, n_features)}.")
        if (n_groups := len(analysis.groups)) > 1:
            st.caption(f"Each of the {n_groups} groups gets a forest with these settings.")
        if analysis.model:
            st.caption("The present analysis stays saved, so you can compare the two.")

with left:
    st.caption(
        f"**mtry** is how many {nouns.terms}, drawn at random, a tree may choose its next question from. "
        f"**Under-sampled** trees learn from equally many {nouns.genes} of each class. "
        "The same **seed** gives the same forest."
    )

with right, st.container(border=True):
    if analysis.model is None:
        st.markdown(
            "Results appear here once the first trees have grown."
            if training
            else "No forest yet. Choose how thorough to be, and press **Train the forest**."
        )
        st.caption(
            "Training goes on in the background if you change page or reload. First rankings appear within seconds."
        )
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                (":orange-badge[Provisional] " if analysis.is_provisional else "")
                + md(describe_forest(analysis)),
                width="stretch",
            )
            st.button(
                "Open the rankings",
                type="primary",
                icon=":material/leaderboard:",
                on_click=selection.go,
                args=("rankings",),
            )
        settled = [analysis.model.settled[label][0] for label in page.colours]
        verdicts = [verdict_for(page, label) for label in page.colours]
        summary = pd.DataFrame(
            {
                "class": list(page.colours),
                "auroc": [v.skill.auroc for v in verdicts],
                "verdict": [v.headline for v in verdicts],
                "settled": [s.shared for s in settled],
                "of": [s.top for s in settled],
            }
        )
        baseline = ", and beats just counting each gene's annotations" if nouns.is_go else ""
        shown = {
            "class": class_column(page.colours, "Each class is judged against all the others."),
            "auroc": Column(
                "AUROC",
                f"The chance that a {nouns.gene} of the class gets more votes for it than another {nouns.gene} does. "
                "0.5 is guessing; 1 is perfect.",
                ".3f",
            ),
            "verdict": Column("Verdict", f"Whether the forest beats guessing{baseline}."),
            "settled": Column(
                "Settled",
                f"How many of their top {nouns.terms} by {settled[0].measure} the two halves of the forest share. The "
                "higher, the less the ranking depends on the seed.",
                lambda row: f"{row['settled']} of {row['of']}",
                numeric=True,
            ),
        }
        table(summary, shown, key="forest-summary", sortable=False, download=False)
        with st.container(horizontal=True, vertical_alignment="center"):
            steady = all(analysis.model.settled[label][0].is_steady for label in analysis.dataset.foreground)
            st.caption(
                "The rankings are settled." if steady else "More trees would make the rankings steadier.",
                width="stretch",
            )
            more = 0 if analysis.is_provisional else max(analysis.n_trees, 1000)
            st.button(
                f"Grow {more:,} more trees" if more else "Continue training",
                key="grow",
                on_click=continue_training,
                args=(page.entry, more),
                disabled=training,
                size="small",
            )
        chart(
            roc_figure(forest_curves(analysis), page.colours, nouns, model_names(nouns)),
            key="out-of-bag-roc",
            name=page.file_name("out-of-bag ROC", of_class=False),
            alt="Out-of-bag ROC curve of each class",
        )
        st.caption(
            f"An ROC curve shows how much of a class is found for each rate of false alarms, and AUROC is the area "
            f"under it: 0.5 is guessing, 1 is perfect. Each {nouns.gene} is judged out-of-bag, that is, only by the "
            "trees that never saw it."
        )
page.credits()
