"""The grid of themes by groups."""

import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse

from goforest.analysis import Analysis
from goforest.api.plots import Plots
from goforest.enrichment.comparison import compare_groups
from goforest.enrichment.findings import Findings, findings_of_groups
from goforest.figures.diagrams.grid import grid_svg
from tests.support.samples import PLANTED, TRICKY, go_dataset, grouped_dataset

SVG = "{http://www.w3.org/2000/svg}"


def dots(groups, **options):
    root = ElementTree.fromstring(grid_svg(groups, **options))
    return {tuple(json.loads(dot.get("data-pick"))): dot for dot in root.findall(f"{SVG}g[@data-opens]")}


def test_a_row_has_a_dot_exactly_where_its_term_is_significant():
    groups = findings_of_groups(grouped_dataset())
    significant = {
        (name, row["class"], row["term"])
        for name, findings in groups.items()
        for row in findings.table().to_dict("records")
    }
    drawn = set(dots(groups))
    terms = {term for _, _, term in drawn}
    assert drawn == {result for result in significant if result[2] in terms}
    assert {group for group, _, term in drawn if term == PLANTED} == {"liver", "skin"}
    assert {group for group, _, term in drawn if term == "GO:0000030"} == {"lung"}


def test_up_and_down_differ_in_shape_and_colour():
    dataset = go_dataset()
    swapped = np.select([dataset.y == "up", dataset.y == "down"], ["down", "up"], dataset.y)
    drawn = dots({"a": Findings(dataset), "b": Findings(replace(dataset, y=swapped))})
    up, down = (drawn[key].find(f"{SVG}path") for key in [("a", "up", PLANTED), ("b", "down", PLANTED)])
    assert up.get("fill") != down.get("fill")
    tip_up, tip_down = (float(mark.get("d").split("l")[0].split()[1]) for mark in (up, down))
    assert tip_up < tip_down


def test_nearly_identical_leads_of_two_groups_share_a_row():
    dataset = go_dataset()
    X, terms = dataset.X.toarray(), dataset.features["term"].tolist()
    first, twin = terms.index(PLANTED), terms.index("GO:0000030")
    genes = np.flatnonzero(X[:, first])
    X[:, twin] = X[:, first]
    X[genes[:4], twin] = X[genes[-4:], first] = 0
    groups = {}
    for name, term in (("a", first), ("b", twin)):
        y = np.where(X[:, term] == 1, "up", "unchanged")
        groups[name] = Findings(replace(dataset, X=sparse.csr_array(X), y=y))
    assert len({findings.of_class("up").leads["term"].iloc[0] for findings in groups.values()}) == 2
    [row] = compare_groups(groups, 1)
    assert [result["group"] for result in row.results] == ["a", "b"]
    assert len(row.alike) == 1


@pytest.mark.parametrize("n_groups", [2, 30, 60])
def test_columns_keep_their_order_and_room_and_names_stay_text(n_groups):
    findings = Findings(go_dataset())
    names = [f"{n_groups - place} {TRICKY[place % len(TRICKY)]}" for place in range(n_groups)]
    root = ElementTree.fromstring(grid_svg(dict.fromkeys(names, findings)))
    columns = [part for part in root.findall(f"{SVG}g[@data-pick]") if "data-opens" not in part.attrib]
    assert [json.loads(column.get("data-pick"))[0] for column in columns] == names
    lefts = [float(column.find(f"{SVG}rect").get("x")) for column in columns]
    assert np.diff([*lefts, float(root.get("width"))]).min() >= 18
    assert not root.findall(f".//{SVG}script")


def test_groups_without_findings_say_so():
    dataset = go_dataset()
    findings = Findings(replace(dataset, y=np.random.default_rng(0).permutation(dataset.y)))
    assert "No term passes" in grid_svg({"a": findings, "b": findings})


def test_plain_lists_share_a_colour():
    dataset = go_dataset()
    lists = {name: replace(dataset, y=np.where(dataset.y == "up", name, "background")) for name in "ab"}
    drawn = dots({name: Findings(one) for name, one in lists.items()})
    assert {group for group, _, _ in drawn} == {"a", "b"}
    assert len({dot.find(f"{SVG}circle").get("fill") for dot in drawn.values()}) == 1


def test_the_library_draws_the_grid_unless_a_group_is_named():
    plot = Plots(Analysis.of(grouped_dataset()), trained=None)
    assert "Themes by groups" in plot.findings().svg
    assert "Themes by groups" not in plot.findings(group="lung").svg
