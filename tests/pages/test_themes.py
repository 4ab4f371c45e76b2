"""Rankings and the other pages tell the findings' story, and name each term's genes."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from goforest.result import TEST
from goforest.stats.significance import run_test
from tests.support.samples import PLANTED, go_dataset, trained

SECOND, PATHWAY, PATHWAY_PARENT = "GO:0000033", "R-HSA-33", "R-HSA-16"


def has(dataset, term):
    return dataset.X.toarray()[:, dataset.features["term"].tolist().index(term)] == 1


def two_themes():
    """Two branches are `up`, nothing marks `down`, and `unchanged` is the background."""
    dataset = go_dataset()
    y = np.where(dataset.y == "same", "unchanged", dataset.y)
    y[has(dataset, SECOND) & (np.arange(len(y)) % 4 > 0)] = "up"
    return replace(dataset, y=y)


def with_pathways():
    """The second branch is Reactome's."""
    dataset, new = two_themes(), {SECOND: PATHWAY, "GO:0000016": PATHWAY_PARENT}
    features, ontology = dataset.features.replace({"term": new}), dataset.ontology
    features.loc[features["term"].isin(new.values()), "aspect"] = ""
    ontology = replace(ontology, terms=ontology.terms.rename(new), edges=ontology.edges.replace(new))
    return replace(dataset, features=features, ontology=ontology)


def up_genes(term):
    dataset = two_themes()
    return sorted(dataset.genes["symbol"][has(dataset, term) & (dataset.y == "up")])


def picks(visitor, key):
    return list(dict.fromkeys(re.findall(r'data-pick="(.*?)"', visitor.markup(key))))


def drawn(figure):
    return [term for (term,) in figure["data"][0]["customdata"]]


@pytest.fixture
def reader(visitor):
    return visitor.open("rankings", analysis=visitor.add(trained(two_themes)))


def test_rankings_open_on_the_themes_and_switch_to_all_terms(reader):
    significant = trained(two_themes).findings.of_class("up").terms
    assert picks(reader, "ranking-left") == [PLANTED, SECOND]
    genes, size = up_genes(PLANTED), has(two_themes(), PLANTED).sum()
    assert f"{len(genes)} of {size} genes {genes[0]}, {genes[1]}" in reader.rows("ranking-left")[1][1]
    assert set(reader.download_table("ranking-left")["term"]) == set(significant["term"])
    assert "against chance" not in reader.text

    ranked = trained(two_themes).class_rankings("up")
    assert picks(reader.set("toggle", "All terms", True), "ranking-left") == ranked["term"][:20].tolist()
    count = ranked.set_index("term").loc["total"]
    assert count["ipm_rank"] <= 20
    assert "total" not in picks(reader, "ranking-right")
    assert f"annotation count has rank {count['ipm_rank']} by IPM" in reader.text


def test_a_class_without_findings_says_so_first_and_shows_all_terms(reader):
    reader.open("rankings", **reader.selection, **{"class": "down"})
    alerts = [node for node in reader.app.main if node.type in ("error", "warning", "info", "success")]
    assert "No term passes" in alerts[0].value
    assert len(picks(reader, "ranking-left")) == 20
    assert "only a hint" in reader.visit("context").text


def test_a_search_finds_a_term_that_is_not_significant_and_says_so(reader):
    assert picks(reader.set("text_input", "Search terms", "0000007"), "ranking-left") == ["GO:0000007"]
    assert "the terms below are not significant" in reader.text


def test_the_background_is_offered_only_on_request(reader):
    assert reader.widget("button_group", "Class").options == ["up", "down"]
    reader.set("toggle", "Offer the background", True)
    assert reader.widget("button_group", "Class").options == ["up", "down", "unchanged"]


def test_the_user_chooses_the_dots(reader):
    assert {frozenset(drawn(figure)) for figure in reader.show("Dot plots").figures} == {
        frozenset({PLANTED, SECOND})
    }
    reader.widget("number_input", "Number of terms").set_value(3)
    assert len(drawn(reader.show("Dot plots").figures[0])) == 3
    reader.widget("multiselect", "Or choose").set_value(["process 7 (GO:0000007)"])
    assert drawn(reader.show("Dot plots").figures[1]) == ["GO:0000007"]


def test_go_context_draws_one_box_for_each_theme(reader):
    assert sorted(re.findall(r"(GO:\d+) · theme", reader.visit("context").markup("go-graph"))) == [
        PLANTED,
        SECOND,
    ]


@pytest.mark.parametrize(
    ("name", "view", "key"),
    [
        ("rankings", "", "ranking-right"),
        ("significance", "", "significance"),
        ("context", "", "relatives"),
        ("rules", "Terms that join it", "partners"),
        ("genes", "", "gene-terms"),
        ("compare", "", "comparison"),
    ],
)
def test_every_term_table_has_its_genes(reader, name, view, key):
    reader.add(trained(two_themes))
    reader.visit(name)
    if view:
        reader.open(name, analysis=reader.selection["analysis"], term=PLANTED, unfold="yes").show(view)
    assert re.search(r"\d+ of \d+ genes GENE", str(reader.rows(key)))
    rows = reader.download_table(key)
    assert rows["members"].str.split(";").tolist() == list(map(up_genes, rows["term"]))


def test_significance_opens_on_the_findings_and_keeps_a_decoy_result(visitor):
    analysis = trained(two_themes)
    decoy = run_test("decoy", analysis.dataset, replace(analysis.settings, trees=20))
    visitor.open("significance", analysis=visitor.add(analysis.with_result(TEST.name("decoy"), decoy)))
    assert re.search(rf"{len(analysis.findings.of_class('up').terms)} of \d+ terms pass", visitor.text)
    assert "Run the test" not in visitor.text
    assert "Decoys (mean" in visitor.choose("Test", "Decoy test").text
    assert "Decoy FDR" in visitor.visit("rankings").markup("ranking-left")
    assert visitor.jobs == {}


def test_terms_show_their_source_and_reactome_has_its_hierarchy(visitor):
    visitor.open("rankings", analysis=visitor.add(trained(with_pathways)), term=PATHWAY)
    assert all(
        text in str(visitor.rows("ranking-left")) for text in (f"{PLANTED} GO BP", f"{PATHWAY} Reactome")
    )
    visitor.set("button_group", "Sources", ["Reactome"])
    assert pd.unique(visitor.download_table("ranking-left")["source"]).tolist() == ["Reactome"]
    assert {PATHWAY, PATHWAY_PARENT} <= set(picks(visitor.visit("context"), "go-graph"))
    link = f'href="https://reactome.org/content/detail/{PATHWAY}"'
    assert any(link in node.proto.body for node in visitor.app.get("html"))
