"""Findings on made-up data, and on lists whose biology is known."""

import gzip
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from goforest.analysis import Analysis
from goforest.data import load_dataset
from goforest.enrichment.findings import Findings
from goforest.enrichment.highlights import weaker_signals
from goforest.stats.significance import run_test
from tests.support.samples import PLANTED, go_dataset


def test_a_theme_has_its_genes_and_the_rest_are_unexplained():
    dataset = go_dataset()
    found = Findings(dataset).of_class("up")
    has_term = dataset.X[:, [19]].toarray().ravel() > 0
    [lead] = found.leads.to_dict("records")
    assert (lead["term"], lead["annotated"], lead["terms"]) == (PLANTED, has_term.sum(), len(found.terms))
    assert lead["members"].split(";") == sorted(dataset.genes["symbol"][has_term & (dataset.y == "up")])
    assert found.unexplained.tolist() == np.flatnonzero(~has_term & (dataset.y == "up")).tolist()


def test_the_background_is_left_out_and_asking_for_it_changes_nothing_else():
    dataset = go_dataset()
    dataset = replace(dataset, y=np.where(dataset.y == "same", "unchanged", dataset.y))
    plain, whole = Findings(dataset).table(), Findings(dataset)
    whole.of_class("unchanged")
    assert set(plain["class"]) == {"up"}
    pd.testing.assert_frame_equal(whole.table(), plain)


@pytest.mark.parametrize("ranked", [False, True])
def test_the_test_command_and_the_findings_give_one_fdr(ranked):
    dataset = go_dataset()
    if ranked:
        scores = np.random.default_rng(0).normal(size=900) + 2 * dataset.X[:, [19]].toarray().ravel()
        dataset = replace(dataset, y=scores)
    label, analysis = "high" if ranked else "up", Analysis.of(dataset)
    assert analysis.findings.of_class(label).leads["term"].tolist() == [PLANTED]
    for given in (dataset, analysis.dataset):
        tested = run_test("adjusted", given).tables["significance"].dropna(subset="p")
        assert (
            tested["fdr"][tested["class"] == label].tolist()
            == analysis.findings.tested(label)["fdr"].tolist()
        )


def leads_of(genes):
    return Findings(load_dataset(lists={"hits": genes})).of_class("hits")


def test_hypoxia_gives_sugar_metabolism_the_response_to_hypoxia_and_blood_vessels(shared):
    with gzip.open(shared / "shippable/reference/h.all.v2024.1.Hs.entrez.gmt.gz", "rt") as file:
        genes = next(line.split()[2:] for line in file if line.startswith("HALLMARK_HYPOXIA"))
    names = leads_of(genes).leads["name"]
    assert len(names) <= 10
    for subject in (
        "glycoly|carbohydrate|saccharide metabol",
        "response to hypoxia",
        "vascul|vessel|angiogen",
    ):
        assert names.str.contains(subject).any(), subject


def test_ageing_genes_give_dna_damage_senescence_and_growth_signalling(shared):
    names = leads_of(pd.read_csv(shared / "labels/genage_human.csv")["symbol"].tolist()).leads["name"]
    for subject in ("damage", "insulin|growth factor", "senescence"):
        assert names.str.contains(subject).any(), subject


def test_loosely_tied_terms_are_named_once_each_as_weaker_signals():
    rows = [
        ("matrix", "A;B;C;D", 4, 1e-9),
        ("response to zinc", "E;F;G", 0, 1e-4),
        ("response to copper", "E;F;G", 0, 1e-3),
        ("response to steroid", "A;H;I", 1, 2e-3),
    ]
    terms = pd.DataFrame(rows, columns=["name", "members", "shared_with_lead", "p"])
    terms = terms.assign(term="", annotated=10, annotated_in_class=terms["members"].str.count(";") + 1)
    assert weaker_signals(terms, 5000) == "response to zinc (3 of 10); response to steroid (3 of 10)"
    assert weaker_signals(terms[:1], 5000) == ""
