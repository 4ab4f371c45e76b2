"""`goforest evaluate` and `goforest importance`, and the verdicts that they and the pages give."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from click.testing import CliRunner

from goforest import InputError
from goforest.analysis import Analysis, load_analysis, train
from goforest.analysis.evaluation import run_evaluation
from goforest.cli import main
from goforest.data import load_dataset
from goforest.evaluation.protocol import Protocol
from goforest.evaluation.skill import Skill
from goforest.forest.settings import ForestSettings
from goforest.phrases import GO_NOUNS
from goforest.report.performance import performance_section
from goforest.report.verdict import evaluation_verdict, forest_verdict
from goforest.result import Result
from tests.support.studied import write_studied_genes


def run(command, matrix, out, *options):
    return CliRunner().invoke(main, [command, "--matrix", str(matrix), "--out", str(out), *options])


def read(path):
    return pd.read_csv(path, sep="\t")


@pytest.mark.parametrize(("cause", "level"), [("term", "good"), ("count", "count"), ("nothing", "chance")])
def test_the_verdict_names_what_the_forest_fails_to_beat(tmp_path, cause, level):
    dataset = load_dataset(matrix=write_studied_genes(tmp_path, cause))
    analysis = train(Analysis.of(dataset, ForestSettings(300)))
    assert forest_verdict(analysis, "up").level == level
    assert "did not learn from" in forest_verdict(analysis, "up").text
    evaluated = analysis.with_result("evaluation", run_evaluation(analysis, ForestSettings(100), Protocol()))
    assert forest_verdict(evaluated, "up").level == level
    assert "cross-validation" in forest_verdict(evaluated, "up").text
    unlike = replace(evaluated, settings=ForestSettings(300, max_depth=1))
    assert "did not learn from" in forest_verdict(unlike, "up").text
    assert [sum(isinstance(p, go.Figure) for p in performance_section(a)) for a in (analysis, evaluated)] == [
        1,
        2,
    ]


def test_a_count_that_is_only_chance_is_not_blamed():
    def headline(auroc_count):
        row = Skill(0.64, 0.55, 0.73, 0.01, auroc_count, 0.1)._asdict() | {"class": "a"}
        return evaluation_verdict(Result({}, {"performance": pd.DataFrame([row])}), "a", GO_NOUNS).headline

    assert headline(0.49) == "Better than chance"
    assert headline(0.58) == "Not clearly better than the annotation count"


def test_a_forest_of_one_tree_on_four_genes_is_not_judged(tmp_path):
    (tmp_path / "m.csv").write_text(
        "gene,a,b,class\n" + "".join(f"g{i},{i % 2},1,{'xy'[i % 2]}\n" for i in range(4))
    )
    dataset = load_dataset(matrix=tmp_path / "m.csv", min_class_size=1)
    analyses = []
    for seed in range(8):
        with suppress(InputError):  # a sample of one class gives no split, which training refuses
            analyses.append(train(Analysis.of(dataset, ForestSettings(1, seed=seed))))
    assert len(analyses) > 4
    for analysis in analyses:
        assert forest_verdict(analysis, "x").level == "unknown"
        assert "Too few rows to judge" in performance_section(analysis)[1]


def test_evaluate_writes_each_class_and_all_and_keeps_the_forest_that_is_there(tmp_path):
    matrix, out = write_studied_genes(tmp_path, "term"), tmp_path / "out"
    assert run("rank", matrix, out, "--trees", "50").exit_code == 0
    done = run("evaluate", matrix, out, "--folds", "3", "--compare")
    assert "Better than chance and the count of 1s" in done.stdout
    assert "1,000 trees" in done.stdout
    table = read(out / "performance.tsv")
    assert table["class"].tolist() == ["same", "up", "all"]
    assert (table[["auroc", "auroc_not_undersampled"]].min(axis=1) > table["auroc_count"] + 0.1).all()
    saved = load_analysis(out / "analysis.goforest")
    assert saved.n_trees == 50
    np.testing.assert_allclose(saved.results["evaluation"].tables["performance"]["auroc"], table["auroc"])
    assert not (out / "unfinished").exists()


def test_tuning_ends_with_a_forest_of_the_pair_chosen_most_often(tmp_path):
    done = run("evaluate", write_studied_genes(tmp_path, "term"), tmp_path, "--folds", "3", "--tune")
    assert done.exit_code == 0, done.output
    best = read(tmp_path / "tuning.tsv").sort_values(["chosen", "auroc"]).iloc[-1]
    saved = load_analysis(tmp_path / "analysis.goforest")
    assert (saved.settings.mtry, saved.n_trees) == (best["mtry"], best["trees"])
    assert read(tmp_path / "tuned_rankings.tsv").query("`class` == 'up'")["term"].iloc[0] == "t0"


@pytest.mark.parametrize(
    ("options", "message"), [(["--folds", "1"], "from 2 to 100"), (["--mtry", "999"], "only 30 features")]
)
def test_evaluate_refuses_in_one_line_and_writes_nothing(tmp_path, options, message):
    done = run("evaluate", write_studied_genes(tmp_path, "term"), tmp_path / "out", *options)
    assert done.exit_code == 2
    assert message in done.stderr
    assert not (tmp_path / "out").exists()


def test_importance_adds_measures_to_those_that_are_there(tmp_path):
    matrix = write_studied_genes(tmp_path, "term")
    assert run("importance", matrix, tmp_path, "--measure", "gini", "--trees", "100").exit_code == 0
    assert run("importance", matrix, tmp_path, "--measure", "fisher").exit_code == 0
    best = read(tmp_path / "importance.tsv").query("rank == 1 and `class` != 'same'")
    assert best[["measure", "term"]].to_numpy().tolist() == [["gini", "t0"], ["fisher", "t0"]]
    assert len(read(tmp_path / "agreement.tsv")) == 2 * 6
    run("importance", matrix, tmp_path, "--trees", "101", "--measure", "depth")
    assert set(read(tmp_path / "importance.tsv")["measure"]) == {"depth"}
