"""Which features matter more than chance would have it: the decoy test, and the tests of Nembrini 2019."""

from functools import partial

import streamlit as st

from components.checks.testing import ask_settings, open_sample, run_button, show_outlook
from components.shell import selection
from components.shell.page import explain_settings, open_page
from components.widgets import choices
from components.widgets.chart import chart
from components.widgets.table import table
from components.widgets.text import md
from goforest.analysis.terms import findings_test, with_members
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.errors import InputError
from goforest.figures import significance as figures
from goforest.result import TEST
from goforest.stats.methods import METHODS
from goforest.stats.methods.adjusted import ADJUSTED
from goforest.stats.methods.importance import AIR
from goforest.stats.significance import default_for, plan_test, run_plan

ENOUGH_FOR_HISTOGRAM = 50

page = open_page(
    "significance",
    lambda nouns: f"A ranking always has a top, even on noise. Which {nouns.terms} can you believe?",
    "dataset",
)
analysis, dataset, sample = page.analysis, page.analysis.dataset, open_sample(page)
default, nouns = default_for(sample), dataset.nouns
titles = {name: method.worded(nouns).title for name, method in METHODS.items()}
titles[default] += " (recommended)"
names = sorted(METHODS, key=lambda name: name != default)
ready = {*analysis.results, *page.running}
if analysis.findings:
    ready.add(TEST.name(ADJUSTED.name))
first = next((name for name in names if TEST.name(name) in ready), default)

with st.container(border=True):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = choices.one(
            st.selectbox,
            "Test",
            names,
            "test",
            first,
            format_func=titles.__getitem__,
            width=620,
            help="Each test keeps its own result, so you can run several and switch between them. "
            f"**{AIR.name}:** {AIR.help}",
        )
        method, job, work, cautions = METHODS[name].worded(nouns), TEST.name(name), None, []
        is_findings = name == ADJUSTED.name and analysis.findings is not None  # so there is nothing to run
        if not is_findings:
            try:
                plan = plan_test(name, sample, *ask_settings(method, sample, analysis.settings))
                work, cautions = partial(run_plan, plan, sample), list(plan.cautions)
                outlook = f"{plan.cost()} {plan.reach()}"
            except InputError as error:
                outlook = str(error)
            run_button(page, job, method.label, work, "test")
    test = findings_test(analysis, page.offered_classes) if is_findings else analysis.tests.get(name)
    statistic = "" if method.per_class else f"**{method.statistic.name}:** {method.statistic.help}  \n"
    st.markdown(f"**What it does:** {method.description}  \n**When to take it:** {method.advice}")
    st.caption(f"{statistic}**Null hypothesis:** {method.null_hypothesis}")
    if not is_findings:
        show_outlook(outlook, can_run=work is not None)
    if others := [saved.method.label for key, saved in analysis.tests.items() if key != name]:
        st.caption(md(f"Choose above to see the other results of this analysis: {', '.join(others)}."))
    if cautions := test.cautions if test else cautions:
        (st.info if method.allows_for_counts else st.warning)(md(" ".join(cautions)), icon=":material/info:")

if test is None:
    st.stop()

colours = figures.tested_classes(test, dataset)
label = next(iter(colours))
if label and dataset.task == "classes":
    page.class_picker()
    label = page.label
elif analysis.findings:
    st.caption(md(f"This test is of all classes at once. The genes named are those of class {page.label}."))
elif label:
    label = choices.one(st.segmented_control, "End of the outcome", list(colours), "end", required=True)
rows = figures.class_rows(test, dataset, label)
of_class = bool(label) and dataset.task == "classes"
holds = [method.label] if of_class else [label, method.label]
verdict = test.verdict(rows, nouns)
st.subheader(verdict, anchor=False)
if run := figures.describe_run(test):
    st.caption(md(run), help=explain_settings(run, nouns) or None)

selected = st.query_params.get("term")
left, right = st.columns(2, gap="medium")
with left:
    figure, caption = figures.evidence_figure(test, dataset, label, rows)
    chart(
        figure,
        key=f"evidence-{name}",
        name=page.file_name(*holds, "evidence", of_class=of_class),
        alt=f"The best features' statistics beside what chance gives. {verdict}",
        on_pick=lambda feature: selection.select(term=analysis.prepared.terms[int(feature)]),
    )
    st.caption(caption)
with right:
    table(
        rows,
        figures.significance_columns(test, nouns),
        key="significance",
        pick="term",
        selected=selected,
        on_pick=lambda term: selection.select(term=term),
        about=(name, label),
        name=page.file_name(*holds, of_class=of_class),
        complete=lambda rows: with_members(analysis, rows, page.label),
        page_size=10 if sample.counts is not None else 18,
    )
with st.container(horizontal=True):
    if analysis.model and selected:
        selection.link("rules", f"See the selected {nouns.term}'s rules", ":material/alt_route:")
    selection.link("calibration", "Try the tests on simulated outcomes", ":material/tune:")

if method.uniform_p and len(rows) >= ENOUGH_FOR_HISTOGRAM:
    st.subheader("All p-values", anchor=False)
    st.caption(
        "Irrelevant features should spread evenly along the dashed line, and real effects pile up on the left. "
        "A pile at 1 comes from features that the trees seldom use."
    )
    low = (rows["p"] <= FDR_LEVEL).sum()
    chart(
        figures.p_value_figure(rows, colours[label]),
        key="p-values",
        name=page.file_name(*holds, "p-values", of_class=of_class),
        alt=f"{low} p-values are at most {FDR_LEVEL}.",
    )
page.credits()
