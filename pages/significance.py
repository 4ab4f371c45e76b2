"""Which features matter more than chance would have it: the decoy test, and the tests of Nembrini 2019."""

from functools import partial

import streamlit as st

from components.checks.testing import ask_settings, open_subject, run_button, show_outlook
from components.shell import selection
from components.shell.page import open_page
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from components.widgets.words import say
from goforest.errors import InputError
from goforest.figures import significance as figures
from goforest.result import TEST
from goforest.stats.methods import LEVEL, MEASURE_NAMES, METHODS
from goforest.stats.planning import default_for, plan_test
from goforest.stats.significance import run_plan, verdict

ENOUGH_FOR_HISTOGRAM = 50

page = open_page(
    "significance", "A ranking always has a top, even on noise. Which terms can you believe?", "dataset"
)
analysis, dataset, subject = page.analysis, page.analysis.dataset, open_subject(page)
default = default_for(subject)
names = sorted(METHODS, key=lambda name: name != default)
first = next((name for name in names if TEST + name in {*analysis.results, *page.running}), default)

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.session_state.setdefault(key := f"method-{page.entry.id}", first)
        name = st.selectbox(
            "Test",
            names,
            format_func=lambda name: say(METHODS[name].title) + " (recommended)" * (name == default),
            key=key,
            width=620,
            help="Each test keeps its own result, so you can run several and switch between them.",
        )
        method, job, work, cautions = METHODS[name], TEST + name, None, []
        try:
            plan = plan_test(name, subject, *ask_settings(name, subject, analysis.settings))
            work, cautions, outlook = (
                partial(run_plan, plan, subject),
                plan.cautions,
                f"{plan.cost()} {plan.reach()}",
            )
        except InputError as error:
            outlook = str(error)
        run_button(page, job, method.label, work, "test")
    result = analysis.results.get(job)
    measure = f"**{MEASURE_NAMES[method.measure]}:** {figures.MEASURE_HELP[method.measure]}  \n" * (
        name != "decoy"
    )
    st.markdown(say(f"**What it does:** {method.description}  \n**When to take it:** {method.advice}"))
    st.caption(say(f"{measure}**Null hypothesis:** {method.null_hypothesis}"))
    show_outlook(outlook, can_run=work is not None)
    if cautions := result.meta["cautions"] if result else cautions:
        (st.info if name == "decoy" else st.warning)(md(say(" ".join(cautions))), icon=":material/info:")

if result is None:
    st.stop()

colours = figures.tested_classes(result, dataset)
label = next(iter(colours))
if label and dataset.task == "classes":
    page.class_picker()
    label = page.label
elif label:
    label = st.segmented_control("End of the outcome", list(colours), default=label, required=True)
rows = figures.class_rows(result, dataset, label)
st.subheader(say(verdict(rows)), anchor=False)
st.caption(md(figures.describe_run(result)))

selected = st.query_params.get("term")
left, right = st.columns(2, gap="medium")
with left:
    chart(
        figures.evidence_figure(result, dataset, label, rows),
        key=f"evidence-{name}",
        alt=f"The best features' statistics beside what chance gives. {verdict(rows)}",
        on_pick=lambda feature: selection.select(term=analysis.prepared.terms[int(feature)]),
    )
    if name == "decoy":
        st.caption(
            say(
                "How many real terms reach each value, and how many decoys of one shuffle do. "
                "The wider the gap, the fewer of those terms are chance."
            )
        )
    else:
        st.caption("A feature is believable when its dot lies well to the right of its grey bar.")
with right:
    table(
        rows,
        figures.significance_columns(result),
        key="significance",
        pick="term",
        selected=selected,
        on_pick=lambda term: selection.select(term=term),
        about=(name, label),
        page_size=10 if subject.counts is not None else 18,
    )
with st.container(horizontal=True):
    if analysis.model and selected:
        selection.link("rules", say("See the selected term's rules"), ":material/alt_route:")
    selection.link("calibration", "Try the tests on simulated outcomes", ":material/tune:")

if name != "decoy" and len(rows) >= ENOUGH_FOR_HISTOGRAM:
    st.subheader("All p-values", anchor=False)
    st.caption(
        "Irrelevant features should spread evenly along the dashed line, and real effects pile up on the left. "
        "A pile at 1 comes from features that the trees seldom use."
    )
    low = (rows["p"] <= LEVEL).sum()
    chart(
        figures.p_value_figure(rows, colours[label]),
        key="p-values",
        alt=f"{low} p-values are at most {LEVEL}.",
    )
page.credits()
