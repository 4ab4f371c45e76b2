"""Rules as figures, and in the report."""

import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np

from goforest.analysis.rules import rule_figure, rule_of_terms
from goforest.analysis.summary_tree import summary_figure
from goforest.figures.html.markup import joined
from goforest.report.rules import rules_parts
from tests.support.pairs import FIRST, RARE, SECOND, paired_dataset
from tests.support.samples import TRICKY, trained, tricky_dataset


def texts(figure):
    svg = ElementTree.fromstring(re.search(r"<svg.*</svg>", figure, re.DOTALL)[0])
    return [text.text for text in svg.iter("{http://www.w3.org/2000/svg}text") if text.text]


def test_the_flow_counts_the_genes_at_each_step_and_names_those_at_the_end():
    analysis = trained(paired_dataset)
    X, in_class = analysis.dataset.X.toarray() > 0, analysis.dataset.y == "up"
    both = X[:, FIRST] & X[:, SECOND]
    shown = texts(rule_figure(analysis, "up", rule_of_terms(analysis, "up", [FIRST, SECOND])))
    steps = [text for text in shown if re.fullmatch(r"[\d,]+ genes|.*process.*", text)]
    assert steps == [
        "1,500 genes",
        "process B0",
        f"{X[:, FIRST].sum()} genes",
        "and process C0",
        f"{both.sum()} genes",
    ]
    members = sorted(analysis.dataset.genes["symbol"][both & in_class])
    named = [text for text in shown if text in members]
    assert named == members[: len(named)]
    assert f"+ {len(members) - len(named)} more" in shown
    assert not any("luck" in text for text in shown)


def test_a_lucky_rule_says_so():
    analysis = trained(paired_dataset)
    assert "That could be luck." in " ".join(
        texts(rule_figure(analysis, "up", rule_of_terms(analysis, "up", [RARE])))
    )


def test_the_trees_leaves_add_up_to_the_class_and_to_all_genes():
    analysis = trained(paired_dataset)
    shown = texts(summary_figure(analysis, "up"))
    counts = [
        text.replace(",", "").split(" of ") for text in shown if re.fullmatch(r"[\d,]+ of [\d,]+", text)
    ]
    assert np.array(counts, int).sum(axis=0).tolist() == [(analysis.dataset.y == "up").sum(), 1500]
    assert sum(text.endswith("?") for text in shown) == len(counts) - 1


def test_users_text_stays_text():
    analysis = trained(tricky_dataset)
    shown = joined([*rules_parts(analysis, TRICKY[0]), summary_figure(analysis, TRICKY[0])])
    assert "&lt;img" in shown
    assert not re.search("<img|<script", shown)


def shuffled():
    dataset = paired_dataset()
    return replace(dataset, y=np.random.default_rng(1).permutation(dataset.y))


def test_the_report_has_the_best_rules_or_says_that_there_is_none():
    assert re.search(
        r"<b>process [BC]0</b> and <b>process [BC]0</b>", joined(rules_parts(trained(paired_dataset), "up"))
    )
    assert "No short rule marks out up" in joined(rules_parts(trained(shuffled), "up"))
