"""`goforest.analyze` and its results."""

from types import SimpleNamespace
from urllib.request import urlopen
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

from goforest import InputError, analyze
from goforest.analysis import load_analysis
from goforest.api.inputs import input_options
from tests.support.samples import PLANTED, grouped_dataset, tricky_dataset

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GLYCOLYSIS = ["HK1", "HK2", "GPI", "PFKM", "PFKL", "PFKP", "ALDOA", "TPI1", "GAPDH", "PGK1", "ENO1", "PKM"]
REPAIR = ["BRCA1", "BRCA2", "RAD51", "ATM", "XRCC1", "XRCC4", "LIG4", "MRE11", "NBN", "PALB2", "RAD50", "BLM"]


def lead_genes(findings):
    return set(findings["members"].iloc[0].split(";"))


@pytest.mark.parametrize(
    ("genes", "expected"),
    [
        (("A", "B"), ["A", "B"]),
        ({"B", "A"}, ["A", "B"]),
        (np.array([7157, 672]), ["7157", "672"]),
        (pd.Index(["A", "B"]), ["A", "B"]),
        (pd.Series(["A", None, "B"]), ["A", "B"]),
        (pd.Series(["A", "B"], index=[40, 7]), ["A", "B"]),
        (pd.Series(["A", "B"], index=["ENSG1", "ENSG2"]), ["A", "B"]),
        (pd.Series([7157, np.nan, 672]), ["7157", "672"]),
    ],
)
def test_a_list_is_the_same_in_any_container(genes, expected):
    assert input_options(genes) == {"lists": {"list": expected}}


@pytest.mark.parametrize(
    "genes",
    [
        pd.Series([2.0, 1.0, 3.0], index=["A", "B", "C"]),
        pd.Series([0.5, -1.0, 2.0], index=[7157, 672, 675]),
        pd.Series(["up", "up", "down", "down"], index=[7157, 672, 675, 472]),
        {"A": 0.5, "B": -1.0},
        {"A": "up", "B": "up", "C": "down", "D": "down"},
    ],
)
def test_scores_and_classes_are_not_taken_for_genes(genes):
    assert input_options(genes)["labels"].to_dict() == dict(genes)


def test_a_mask_is_a_list_with_its_background():
    mask = pd.Series([True, False], index=["A", "B"], name="hit")
    assert input_options(mask) == {"lists": {"hit": ["A"]}, "background": ["A", "B"]}


@pytest.mark.parametrize("genes", [5, [["A"], ["B"]], {"a": pd.DataFrame({"gene": ["A"]})}, None, []])
def test_what_is_not_genes_is_refused(genes):
    with pytest.raises(InputError):
        analyze(genes)


def test_a_path_and_a_frame_give_the_findings_of_the_list(tmp_path):
    frame = pd.DataFrame({"gene": GLYCOLYSIS})
    frame.to_csv(tmp_path / "genes.csv", index=False)
    of_list = analyze(GLYCOLYSIS).findings.drop(columns="class")
    assert len(lead_genes(of_list) & set(GLYCOLYSIS)) >= 10
    for genes in (frame, tmp_path / "genes.csv"):
        pd.testing.assert_frame_equal(analyze(genes).findings.drop(columns="class"), of_list)


def test_an_anndata_gives_findings_for_each_cluster():
    def by_cluster(first, second):
        return np.rec.fromarrays([first, second], names=["0", "1"])

    ones = np.ones(len(REPAIR))
    markers = {"names": by_cluster(GLYCOLYSIS, REPAIR), "params": {"groupby": "leiden"}}
    markers |= {
        "logfoldchanges": by_cluster(2 * ones, 3 * ones),
        "pvals_adj": by_cluster(ones / 1e5, ones / 1e6),
    }
    result = analyze(SimpleNamespace(uns={"rank_genes_groups": markers}))
    assert result.groups == ["0", "1"]
    for (_, found), genes in zip(result.findings.groupby("group"), (GLYCOLYSIS, REPAIR), strict=True):
        assert len(lead_genes(found) & set(genes)) >= 8


def test_forests_grow_only_for_what_needs_them():
    result = analyze(grouped_dataset(), trees=10)

    def trees():
        return [group.n_trees for group in result.analysis.groups.values()]

    assert result.findings["group"].unique().tolist() == result.groups == ["liver", "lung", "skin"]
    assert "lung, up" in repr(result)
    assert "process 30" in result.plot.findings(group="lung").svg
    assert result.plot.network(group="lung").layout.annotations[0].text == "process 30"
    assert trees() == [0, 0, 0]
    assert result.plot.dots(group="lung", terms=[PLANTED, "process 30"]).data[0].x.size == 2
    assert trees() == [0, 10, 0]
    assert result.rankings["group"].unique().tolist() == result.groups


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "Choose a group"),
        ({"group": "heart"}, "no group heart"),
        ({"group": "lung", "label": "sideways"}, "no class sideways"),
        ({"group": "lung", "terms": ["GO:9"]}, "GO:9"),
    ],
)
def test_a_plot_never_guesses(options, cause):
    with pytest.raises(InputError, match=cause):
        analyze(grouped_dataset()).plot.heatmap(**options)


def test_drawings_are_well_formed_and_names_stay_text():
    result = analyze(tricky_dataset(), trees=10)
    label = result.findings["class"].iloc[0]
    for drawing in (result.plot.findings(), result.plot.graph(label)):
        tags = {node.tag.split("}")[1] for node in ElementTree.fromstring(drawing._repr_svg_()).iter()}
        assert "text" in tags
        assert not tags & {"img", "script"}
    assert "<img" not in result._repr_html_()


def test_one_file_one_workbook_and_one_report_hold_all_groups(tmp_path):
    result = analyze(grouped_dataset(), trees=10)
    result.save(tmp_path / "a.goforest"), result.save(tmp_path / "a.xlsx"), result.report(tmp_path / "a.html")
    assert [group.n_trees for group in load_analysis(tmp_path / "a.goforest").groups.values()] == [10] * 3
    sheets = pd.read_excel(tmp_path / "a.xlsx", sheet_name=None, engine="calamine")
    assert list(sheets) == ["findings", "rankings", "genes", "methods"]
    for name in ("findings", "rankings", "genes"):
        assert sheets[name]["group"].unique().tolist() == result.groups
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert all(f"Group {name} · </span>Class up" in page for name in result.groups)
    assert page.count("van der Waerden") + page.count("Heyse (2011)") == 1


def test_explore_serves_the_analysis_and_returns(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path))
    result = analyze(grouped_dataset(), trees=5)
    address = result.explore(open_browser=False, wait=False)
    try:
        with urlopen(address) as page:
            assert page.status == 200
        [saved] = tmp_path.rglob("*.goforest")
        assert f"analysis={saved.stem}" in address
    finally:
        result._dashboard.terminate()
        result._dashboard.wait()
