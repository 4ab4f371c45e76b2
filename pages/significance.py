"""Which features matter more than chance would have it: the decoy test, and the tests of Nembrini 2019."""

import streamlit as st

from components import selection
from components.chart import chart
from components.page import open_page
from components.table import table
from components.testing import ask_options, open_subject, run_button
from components.text import md
from goforest.errors import InputError
from goforest.figures import significance as figures
from goforest.stats.methods import LEVEL, METHODS
from goforest.stats.planning import Plan, default_for, plan_test
from goforest.stats.significance import run_plan, verdict

page = open_page(
    "significance", "A ranking always has a top, even on noise. Which features can you believe?", "dataset"
)
analysis, dataset, subject = page.analysis, page.analysis.dataset, open_subject(page)
default = default_for(subject)
names = sorted(METHODS, key=lambda name: name != default)
first = next((name for name in names if f"test-{name}" in {*analysis.results, *page.running}), default)

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.session_state.setdefault(key := f"method-{page.entry.id}", first)
        name = st.selectbox(
            "Test",
            names,
            format_func=lambda name: METHODS[name].label + " (recommended)" * (name == default),
            key=key,
            width=400,
            help="Each test keeps its own result, so you can run several and switch between them.",
        )
        method, options, job = METHODS[name], ask_options(name, subject), f"test-{name}"
        plan: Plan | None
        try:
            plan = plan_test(name, subject, analysis.settings, options)
        except InputError as error:
            plan, refusal = None, str(error)
        run_button(
            page,
            job,
            method.label,
            plan and (lambda _, report: run_plan(plan, subject, report=report)),
            "test",
        )
    result = analysis.results.get(job)
    st.markdown(f"{md(method.description)}  \n**Null hypothesis:** {md(method.null_hypothesis)}")
    if plan:
        st.caption(md(f"{plan.cost()} {plan.reach()}"))
    else:
        st.error(md(refusal), icon=":material/block:")
    if cautions := result.meta["cautions"] if result else plan and plan.cautions:
        st.warning(md(" ".join(cautions)), icon=":material/warning:")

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
st.subheader(verdict(rows), anchor=False)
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
        st.caption("Real terms are believable where they reach statistics that decoys do not.")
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
    )
with st.container(horizontal=True):
    if analysis.model and selected:
        selection.link("rules", "See the selected term's rules", ":material/alt_route:")
    selection.link("calibration", "Check this test on simulated outcomes", ":material/tune:")

if name != "decoy" and len(rows) >= figures.SHOWN:
    st.subheader("All p-values", anchor=False)
    st.caption(
        "Irrelevant features should spread evenly along the dashed line, and real effects pile up on the left. "
        "A pile at 1 comes from features that the trees seldom use. A hill or a U shape means that the test is off."
    )
    low = (rows["p"] <= LEVEL).sum()
    chart(
        figures.p_value_figure(rows, colours[label]),
        key="p-values",
        alt=f"{low} p-values are at most {LEVEL}.",
    )
page.credits()
