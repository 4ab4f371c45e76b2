import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from goforest import ForestClassifier, InputError, rankings
from goforest.analysis import Analysis, train
from goforest.analysis.terms import Filter, fold_alike, ranked_by, relatives
from goforest.analysis.training import grow_in_stages
from goforest.data import load_dataset
from goforest.forest.settings import ForestSettings
from goforest.io.export import to_excel, to_tsv
from goforest.io.files import InputFile
from goforest.report.compare import compare_rankings, describe_differences
from goforest.report.page import render_report
from goforest.report.wording import against_parents, describe_discoveries
from goforest.report.workbook import result_tables
from goforest.result import Result
from goforest.stats.methods import Options
from goforest.stats.significance import run_test
from tests.support.literal import random_data
from tests.support.samples import PLANTED, RETIRED, TRICKY, go_dataset, trained, tricky_dataset


def test_an_analysis_ranks_as_the_estimator_does():
    analysis, dataset = trained(), go_dataset()
    forest = ForestClassifier(200, oob_score=True, random_state=0).fit(dataset.X, dataset.y)
    expected = rankings(forest, dataset.X, dataset.y)
    ours = analysis.rankings.sort_values(["class", "feature"], ignore_index=True)[list(expected)]
    pd.testing.assert_frame_equal(ours, expected)
    np.testing.assert_allclose(analysis.trained.probabilities, forest.oob_decision_function_)
    assert analysis.class_rankings("up")["term"].iloc[0] == PLANTED


def test_stages_and_growing_more_end_in_the_same_rankings():
    *_, staged = grow_in_stages(Analysis.of(go_dataset(), ForestSettings(200)), [1, 30, 200])
    small = (
        trained(trees=70)
        .with_result("measure-gini", Result({}, {}))
        .with_result("evaluation", Result({}, {}))
    )
    grown = train(replace(small, settings=ForestSettings(200)))
    for table in (staged.rankings, grown.trained.rankings):
        pd.testing.assert_frame_equal(table, trained().trained.rankings, check_exact=True)
    assert list(grown.results) == ["evaluation"]
    assert "measure-gini" not in grown.with_result("measure-gini", Result({}, {}), computed_on=small).results


def test_settling_is_the_overlap_of_the_halves():
    analysis = trained()
    first = trained(trees=100).rankings.set_index(["class", "term"])
    both = analysis.rankings.set_index(["class", "term"]).loc[first.index]
    hits, coverage, weight = both["hits"] - first["hits"], both["coverage"] - first["coverage"], 5 / 3
    second = ((hits + weight * both["prior"]) / (coverage + weight))[(coverage > 0).fillna(False)]
    for label, (by_score, _) in analysis.trained.settled.items():
        tops = [set(scores.loc[label].nlargest(20).index) for scores in (first["score"], second)]
        assert by_score == ("score", len(tops[0] & tops[1]), 20)


def test_an_ordinary_table_settles_by_ipm_over_all_its_features(tmp_path):
    X, y = random_data(0, n_terms=1, n_numeric=9, n_classes=2)
    pd.DataFrame(X).add_prefix("x").assign(outcome=np.array(["a", "b"])[y]).to_csv(
        tmp_path / "t.csv", index=False
    )
    analysis = train(
        Analysis.of(load_dataset(matrix=tmp_path / "t.csv", outcome="outcome"), ForestSettings(2000))
    )
    [settling] = analysis.trained.settled["a"]
    assert (settling.measure, settling.top, settling.is_steady) == ("IPM", 5, True)


def test_filters():
    table = trained().class_rankings("up")
    assert Filter(aspects=["MF"]).apply(table).empty
    sized = Filter(least_size=50, most_size=200, least_support=30).apply(table)
    assert set(sized["term"]) == {
        r.term
        for r in table.dropna(subset="genes").itertuples()
        if 50 <= r.annotated <= 200 and r.genes >= 30
    }
    assert len(sized)


def test_folding_accounts_for_every_term():
    ranked = ranked_by(trained().class_rankings("up"), "ipm_rank")
    folded = fold_alike(trained(), ranked)
    assert len(folded) < len(ranked) == len(folded) + folded["alike"].sum()


def test_relatives_and_whether_a_term_beats_its_parent():
    table = trained().class_rankings("up")
    related = relatives(trained(), table, "GO:0000010")
    assert related[["term", "relation"]].to_numpy().tolist() == [
        ["GO:0000005", "parent"],
        [PLANTED, "child"],
        ["GO:0000021", "child"],
    ]
    rows = table.set_index("term").to_dict("index")
    assert against_parents(trained(), rows[PLANTED], relatives(trained(), table, PLANTED)).startswith(
        "It beats its parent, process 10"
    )
    assert against_parents(trained(), rows["GO:0000010"] | {"score": 0.0}, related).startswith(
        "It does not beat"
    )
    assert relatives(trained(), table, RETIRED)["relation"].tolist() == ["replaces it"]


def test_two_analyses_are_compared_term_by_term():
    both = compare_rankings(trained(), "up", trained(seed=1), "up").set_index("term")
    assert both.index[0] == PLANTED
    assert (
        both["value_b"].dropna().to_dict()
        == trained(seed=1).class_rankings("up").set_index("term")["score"].dropna().to_dict()
    )
    assert (
        describe_differences(trained(), trained(seed=1))
        == "The data are the same. The settings differ in seed (0 and 1)."
    )


def test_rankings_show_the_test_that_is_the_default_for_their_data():
    X, y = random_data(0, n_rows=200, n_terms=2, n_numeric=5, n_classes=2)
    frame = pd.DataFrame(X).add_prefix("x").assign(status=np.where(y, "ill", "well"))
    table = train(
        Analysis.of(
            load_dataset(matrix=InputFile("t.csv", frame.to_csv(index=False).encode())), ForestSettings(50)
        )
    )
    assert describe_discoveries(table, "ill")[0] is None
    for method in ("decoy", "xforest"):
        table = table.with_result(
            f"test-{method}", run_test(method, table.dataset, table.settings, Options(trees=100))
        )
    expected = table.results["test-xforest"].tables["significance"]["fdr"]
    assert table.class_rankings("ill").sort_values("feature")["fdr"].tolist() == expected.tolist()
    passing, text = describe_discoveries(table, "ill")
    assert passing == (expected <= 0.05).sum()
    assert "xForest" in text


def test_a_forest_that_cannot_split_is_refused_with_the_remedy():
    with pytest.raises(InputError, match="No tree could split"):
        train(Analysis.of(go_dataset(), ForestSettings(20, min_leaf=5000)))


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        (" @x", "' @x"),
        ("+cmd|x", "'+cmd|x"),
        ("-2+3", "'-2+3"),
        ("-1.5", "-1.5"),
        ("+", "+"),
        ("a=b", "a=b"),
    ],
)
def test_tsv_defuses_formulas_and_nothing_else(text, written):
    table = pd.DataFrame({text: [text, None], "n": [-1.5, np.nan]})
    assert to_tsv(table).decode() == f"{written}\tn\n{written}\t-1.5\n\t\n"


def test_excel_cells_are_text_never_formulas_or_links():
    texts = [*TRICKY, "{=1+1}", "http://localhost/x", "0012"]
    book = openpyxl.load_workbook(
        io.BytesIO(to_excel(result_tables(trained(tricky_dataset)) | {"texts": pd.DataFrame({"=a": texts})}))
    )
    assert book.sheetnames == ["findings", "rankings", "genes", "methods", "texts"]
    assert [cell.value for cell in book["texts"]["A"]] == ["=a", *texts]
    assert not [
        cell for sheet in book for row in sheet for cell in row if cell.data_type == "f" or cell.hyperlink
    ]


def test_a_report_gives_the_results_methods_and_releases():
    report = render_report(trained())
    top = trained().class_rankings("up").iloc[0]
    for text in (
        top["name"],
        f"{top['score']:.3f}",
        "200 trees",
        "release 2020-01-01",
        "bty087",
        "the adjusted test at an FDR of 5%",
    ):
        assert text in report
