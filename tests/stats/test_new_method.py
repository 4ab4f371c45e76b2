"""A test that is only registered appears everywhere, even one with no forest, settings or smallest p-value."""

import pandas as pd
import pytest
from click.testing import CliRunner

from goforest.analysis import load_analysis
from goforest.cli import main
from goforest.report.methods import methods_paragraph
from goforest.stats import subject
from goforest.stats.significance import read_test, run_test
from tests.support.outcomes import go_dataset
from tests.support.registered import register_binomial_test


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    register_binomial_test(monkeypatch)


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
