"""The Genes page's search and links, and the models on the Performance page."""

from pathlib import Path

import pytest
from sklearn.metrics import average_precision_score

from goforest.analysis.predictions import candidates
from goforest.explain.groups import gene_rules
from tests.support.samples import PLANTED, trained


@pytest.fixture
def study(visitor):
    return {"analysis": visitor.add(trained()), "class": "up"}


def has_card(visitor):
    return "models that never saw it would guess" in visitor.text


def test_a_search_opens_a_gene_that_it_names_and_only_offers_others(visitor, study):
    visitor.open("genes", **study).set("text_input", "Find", "gene12")
    assert visitor.selection == study | {"gene": "id12", "find": "gene12"}
    assert has_card(visitor)
    visitor.set("text_input", "Find", "protein 899")
    assert visitor.selection == study | {"find": "protein 899"}
    assert [row[0].split()[0] for row in visitor.rows("matches")] == ["GENE899"]
    assert not has_card(visitor)


def test_a_link_to_a_gene_that_is_not_there_opens_no_other(visitor, study):
    assert "has no gene ENE899" in visitor.open("genes", **study, gene="ENE899").text
    assert not has_card(visitor)


def test_a_link_to_a_genes_rule_shows_it_and_a_strangers_rule_is_refused(visitor, study):
    own, other = (set(gene_rules(trained().fitted, row).rules["rule"]) for row in (12, 13))
    visitor.open("genes", **study, gene="id12", rule=str(max(own)))
    assert "rule" not in visitor.click("Close this rule").selection
    visitor.open("genes", **study, gene="id12", rule=str(max(other - own)))
    assert "not one of those that classified GENE12" in visitor.text
    assert "Close this rule" not in visitor.text


def test_the_address_chooses_the_list_and_a_candidate_has_its_theme(visitor, study):
    for choice, beyond_count in (({}, True), ({"beyond-count": "no"}, False)):
        expected = candidates(trained(), "up", beyond_count=beyond_count)
        found = visitor.open("genes", **study, **choice).download_table("candidates")
        assert found["gene"].tolist() == expected["gene"].tolist()
    planted = trained().findings.of_class("up").leads.set_index("term").loc[PLANTED]
    counts = f"{planted['annotated_in_class']} of {planted['annotated']}"
    assert visitor.rows("reasons")[0] == ["Theme process 20", counts]
    assert {row[1] for row in visitor.open("genes", **study, list="labelled").rows("labelled")} == {"up"}


def test_performance_shows_the_regression_and_the_shown_prediction(visitor, study):
    analysis = trained()
    code, positive = analysis.prepared.code_of("up"), analysis.dataset.y == "up"
    scores = (
        analysis.trained.probabilities,
        analysis.predictions.regression,
        analysis.predictions.probabilities,
    )
    row = visitor.open("performance", **study, measure="average-precision").rows("performance")[0]
    assert row[:5] == [
        "up",
        str(positive.sum()),
        *(f"{average_precision_score(positive, score[:, code]):.3f}" for score in scores),
    ]
    assert "Do the probabilities come true?" in visitor.text


def test_an_evaluation_that_was_saved_without_the_regression_says_so(visitor):
    saved = visitor.add(Path(__file__).with_name("every-result.goforest"))
    for measure in ("auroc", "average-precision"):
        visitor.open("performance", analysis=saved, measure=measure)
        assert "saved without the regression" in visitor.text
        assert "Shown prediction" not in visitor.markup("performance")
        assert float(visitor.rows("performance")[0][2]) > 0
