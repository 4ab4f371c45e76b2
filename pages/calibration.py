"""How the significance tests behave on outcomes simulated for the user's own features."""

from functools import partial

import streamlit as st

from components.checks.testing import SIZES, USUAL, ask_options, open_sample, run_button, show_outlook
from components.shell.page import open_page
from components.widgets import choices
from components.widgets.chart import chart
from components.widgets.table import table
from goforest.errors import InputError
from goforest.figures import calibration as figures
from goforest.phrases import duration
from goforest.result import CALIBRATION
from goforest.stats import calibration
from goforest.stats.methods import METHODS, Options
from goforest.stats.methods.importance import AIR
from goforest.stats.simulation import usual_effects

EFFECTS = [0.1, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0]


def introduce(title: str, caption: str) -> None:
    st.subheader(title, anchor=False)
    st.caption(caption)


page = open_page(
    "calibration", "Can a test be trusted on your data? Try it on outcomes whose truth is known.", "dataset"
)
sample, result = open_sample(page), page.analysis.calibration
is_table = sample.counts is None
offered = {name: method.worded(sample.nouns) for name, method in METHODS.items()}

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        methods = choices.many(
            st.multiselect,
            "Tests",
            list(METHODS),
            "tests",
            list(result.tests) if result else calibration.usual_methods(sample),
            format_func=lambda name: offered[name].title,
            help="\n\n".join(f"**{method.label}.** {method.advice}" for method in offered.values())
            + f"\n\n**{AIR.name}:** {AIR.help}",
        )
        with st.popover("Settings", icon=":material/tune:", key="form-settings"):
            replicates = st.number_input(
                "Replicates",
                value=None,
                step=10,
                placeholder=USUAL,
                help="Outcomes simulated in each scenario. More give narrower intervals.",
            )
            effects = st.pills(
                "Effects to plant",
                EFFECTS,
                selection_mode="multi",
                default=usual_effects(sample),
                format_func="{:g}".format,
                help=f"The change {'per standard deviation of the feature' if is_table else 'if a gene has the term'}: "
                "in log odds for classes, in log hazard for survival, or in standard deviations of the noise for "
                "numbers. These sizes are GO Forest's own, not those of Nembrini's paper.",
            )
            sizes = ask_options("calibration", SIZES, sample)
        work = None
        try:
            study = calibration.usual_study(
                sample, page.analysis.settings, methods, replicates, tuple(effects), Options(**sizes)
            )
            outlook = (
                f"{study.replicates:,} replicates of each scenario, in roughly "
                f"{duration(calibration.study_seconds(study))} of processor time. To save time, the tests run "
                "smaller here than on the Significance page unless you set their size."
            )
            work = partial(calibration.run_study, study)
        except InputError as error:
            outlook = str(error)
        run_button(page, CALIBRATION, "Simulating", work, "simulation")
    studied = (
        "" if is_table else "**Well-studied genes** lets it follow only how many annotations a gene has. "
    )
    st.markdown(
        f"Your features stay, and the outcome is made up. **No signal** shuffles it. {studied}"
        f"**Planted effects** lets it follow a few features picked at random"
        f"{', after shuffling each column so that no other can stand in for them' if is_table else ''}."
    )
    show_outlook(outlook, can_run=work is not None)

if result is None:
    st.stop()

errors, power, shapes = figures.captions(result)
left, right = st.columns(2, gap="medium")
with left:
    introduce(*errors)
    chart(
        figures.error_figure(result.rates),
        key="type-1-error",
        name=page.file_name("calibration", "false positives", of_class=False),
        alt="The share of irrelevant features that each test calls significant.",
    )
with right:
    introduce(*power)
    chart(
        figures.power_figure(result.rates),
        key="power",
        name=page.file_name("calibration", "power", of_class=False),
        alt="The share of planted features that each test finds, by effect size.",
    )

introduce(*shapes)
chart(
    figures.histogram_figure(result.histograms),
    key="p-value-shapes",
    name=page.file_name("calibration", "p-values", of_class=False),
    alt="Histograms of each test's p-values.",
)
table(
    result.rates, figures.RATE_COLUMNS, key="calibration", name=page.file_name("calibration", of_class=False)
)
page.credits()
