"""The Rules page: its three views, and links into it."""

import pytest

from goforest.explain.groups import term_rules
from goforest.explain.paths import rule_path
from tests.support.ordinary import misnomers
from tests.support.pairs import ALONE, FIRST, RARE, SECOND, paired_dataset, term_id
from tests.support.samples import ordinary_table, trained


@pytest.fixture
def open_rules(visitor):
    analysis = visitor.add(trained(paired_dataset))
    return lambda **address: visitor.open("rules", analysis=analysis, **address)


def rules_of(term):
    analysis = trained(paired_dataset)
    return term_rules(analysis.fitted, term, analysis.prepared.code_of("up"))


def where(rule):
    path = rule_path(trained(paired_dataset).fitted, rule)
    return f"Tree {path.tree + 1}, {len(path.conditions)} condition"


def test_it_opens_on_the_best_rules_and_each_opens_to_its_paths(open_rules):
    page = open_rules()
    assert len(page.rows("short-rules")) == 2
    key = next(key for key in page.download_table("short-rules")["key"] if "," in key)
    page = open_rules(short=key, paths="yes")
    assert "and process" in page.markup("flow")
    paths = page.download_table("group-rules")["rule"]
    assert set(paths) == set(rules_of(FIRST).rules["rule"]) & set(rules_of(SECOND).rules["rule"])
    assert where(paths[0]) in open_rules(short=key, rule=str(paths[0])).text


def test_a_term_leads_with_what_its_rules_come_down_to(open_rules):
    assert "This term alone does as well" in open_rules(term=term_id(ALONE)).text
    assert "This term could be luck" in open_rules(term=term_id(RARE)).text
    page = open_rules(term=term_id(FIRST))
    assert "does better with a partner" in page.text
    assert [row[0] for row in page.rows("short-rules")] == ["process B0 and process C0", "process B0"]


def test_folded_or_not_the_groups_add_up_to_the_ranking(open_rules):
    ranked = trained(paired_dataset).class_rankings("up").set_index("feature").loc[ALONE]
    page = open_rules(term=term_id(ALONE))
    few = page.download_table("rule-groups")
    many = page.set("toggle", "Show partners", True).download_table("rule-groups")
    assert (len(few), len(many)) == (1, len(rules_of(ALONE).groups))
    for groups in (few, many):
        assert (groups["hits"].sum(), groups["coverage"].sum()) == (ranked["hits"], ranked["coverage"])


def test_a_link_shows_the_rule_that_it_names(open_rules):
    own = rules_of(ALONE).rules["rule"]
    text = open_rules(term=term_id(ALONE), rule=str(own.iloc[-1])).text
    assert where(own.iloc[-1]) in text
    assert "In short: process A0 alone" in text
    assert "not one of those" not in text
    stray = min(set(rules_of(FIRST).rules["rule"]) - set(own))
    text = open_rules(term=term_id(ALONE), rule=str(stray)).text
    assert where(stray) in text
    assert "not one of those" in text
    assert "In full" not in open_rules(term=term_id(ALONE), rule="99999999").text


def test_a_link_from_a_combination_shows_the_rules_with_all_its_terms(open_rules):
    both = set(rules_of(FIRST).rules["rule"]) & set(rules_of(SECOND).rules["rule"])
    page = open_rules(term=term_id(FIRST), **{"with": term_id(SECOND)})
    assert f"**{len(both)} paths** with all these terms" in page.text
    assert [row[0] for row in page.rows("short-rules")] == [
        "process B0 and process C0",
        "process B0",
        "process C0",
    ]
    assert "with" not in page.click("Show all rules").selection
    page = open_rules(term=term_id(FIRST), **{"with": f"{term_id(SECOND)},{term_id(RARE)}"})
    assert "No path in the forest needs all these terms" in page.text
    page = open_rules(term=term_id(FIRST), **{"with": "GO:9999999"})
    assert "GO:9999999, which is no term of this dataset" in page.text
    assert not page.rows("short-rules")


def test_the_summary_tree_gets_its_auroc_beside_the_forests(open_rules):
    page = open_rules(view="summary-tree")
    assert "process A0?" in page.markup("summary-tree")
    assert "for such a tree" in page.wait_for("Forest's AUROC").markup("summary-tree")


def test_every_view_of_an_ordinary_table_speaks_of_rows_and_features(visitor, tmp_path):
    analysis = visitor.add(trained(lambda: ordinary_table(tmp_path), 50))
    assert "famhist: Present" in visitor.open("rules", analysis=analysis, paths="yes").markup("flow")
    rule = str(visitor.download_table("group-rules")["rule"][0])
    for address in (
        {"rule": rule},
        {"term": "famhist", "rule": rule, "unfold": "yes"},
        {"view": "summary-tree"},
    ):
        assert misnomers(visitor.open("rules", analysis=analysis, **address).text) == []
