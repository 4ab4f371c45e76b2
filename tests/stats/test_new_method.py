"""A test that is only registered appears everywhere, even one with no forest, settings or smallest p-value."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats

from goforest.analysis import load_analysis
from goforest.cli import main
from goforest.enrichment.fdr import benjamini_hochberg
from goforest.report.methods import methods_paragraph
from goforest.result import Result
from goforest.stats import subject
from goforest.stats.methods import METHODS
from goforest.stats.methods.base import Plan, Quantity
from goforest.stats.methods.terms import TermTest
from goforest.stats.significance import read_test, run_test
from tests.support.outcomes import go_dataset


class Binomial(TermTest):
    def plan_classes(self, sample, settings, options):
        return Plan(self, int(sample.features.is_term.sum()), 0.0)

    def run_classes(self, plan, sample, n_jobs, report):
        X, tables = sample.features.X, []
        for code, name in enumerate(sample.classes):
            sizes, share = X.sum(axis=0).astype(int), np.mean(sample.y == code)
            observed = (sample.y == code) @ X
            p = stats.binom.sf(observed - 1, sizes, share)
            columns = {"class": name, "feature": np.arange(len(p)), "statistic": observed / sizes, "p": p}
            tables.append(pd.DataFrame(columns).assign(fdr=benjamini_hochberg(p), expected=sizes * share))
        return Result({}, {"significance": pd.concat(tables, ignore_index=True)})


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    method = Binomial(
        name="binomial",
        label="Binomial test",
        gist="Count",
        description="Counts heads.",
        advice="Never.",
        null_hypothesis="The coin is fair.",
        statistic=Quantity("Share in the class", "Share", "Of its genes."),
        columns={"expected": Quantity("Expected genes", "By the coin", "By chance.")},
    )
    monkeypatch.setitem(METHODS, method.name, method)


def test_it_runs_on_the_ends_of_an_outcome_without_the_engine(tmp_path, monkeypatch):
    monkeypatch.delattr(subject, "pack")
    stages = []
    test = read_test(
        run_test("binomial", go_dataset(tmp_path, "numbers"), report=lambda *told: stages.append(told))
    )
    assert (test.ends, test.settings, stages) == ({"high": 243, "low": 243}, None, [])
    assert test.table.loc[test.table["p"].idxmin(), ["class", "feature"]].tolist() == ["high", 0]


def test_the_commands_the_report_and_the_methods_have_it(tmp_path):
    def run(*arguments):
        done = CliRunner().invoke(main, arguments)
        assert done.exit_code == 0, done.output
        return done.output

    go_dataset(tmp_path, "classes")
    out = tmp_path / "out"
    request = (
        "--matrix",
        str(tmp_path / "go.csv"),
        "--outcome",
        "y",
        "--out",
        str(out),
        "--method",
        "binomial",
    )
    assert "binomial: Counts heads." in run("test", "--help")
    assert "Grows no forest" in run("test", *request)
    assert "expected" in pd.read_csv(out / "significance-binomial.tsv", sep="\t")
    run("calibrate", *request, "--replicates", "2")
    assert set(pd.read_csv(out / "calibration.tsv", sep="\t")["method"]) == {"binomial"}
    run("report", str(out))
    assert "By the coin" in (out / "report.html").read_text(encoding="utf-8")
    paragraph = methods_paragraph(load_analysis(out / "analysis.goforest"))
    assert "Significance (Binomial test): Counts heads. Statistic: Share in the class. P-values" in paragraph
    assert paragraph.endswith("They were tested by Binomial test.")
