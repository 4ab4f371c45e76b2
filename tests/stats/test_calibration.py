"""Simulated outcomes, and the tests' behaviour on them."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn.linear_model import LogisticRegression

from goforest.cli import main
from goforest.errors import InputError
from goforest.forest.outcomes import survival_times
from goforest.stats.calibration import rejection_rates, run_study, study_seconds, usual_study
from goforest.stats.methods import Options
from goforest.stats.simulation import Scenario, simulate
from goforest.stats.subject import Features, make_sample, subject_of
from tests.support.outcomes import go_dataset, write_table


def table(kind, n_rows, n_features):
    """Correlated features on unlike scales."""
    random = np.random.default_rng(0)
    X = (random.normal(size=(n_rows, n_features)) + random.normal(size=(n_rows, 1))) * np.arange(
        1, n_features + 1
    )
    rows = np.arange(n_rows)
    y = {"classes": rows % 4 == 0, "numbers": rows * 1.0, "survival": survival_times(rows, rows % 2)}[kind]
    return make_sample(Features(X), y, kind)


@pytest.mark.parametrize("kind", ["classes", "numbers", "survival"])
def test_planted_effects_have_their_stated_size(kind):
    sample, effect = simulate(
        table(kind, 30_000, 4), Scenario("", "planted", (0.5, 1)), np.random.default_rng(1)
    )
    X, y = stats.zscore(sample.matrix.values.T), sample.y
    assert sorted(effect) == [0, 0, 0.5, 1]
    assert np.corrcoef(X.T) == pytest.approx(np.eye(4), abs=0.03)
    if kind == "numbers":
        found = np.linalg.lstsq(X, y)[0]
    else:  # the odds that the event comes before censoring are the ratio of their rates
        found = LogisticRegression(C=1e6).fit(X, y == 0 if kind == "classes" else y["event"]).coef_[0]
    assert found == pytest.approx(effect, abs=0.06)
    assert kind != "classes" or np.sum(y == 0) == 7500


def test_valid_tests_hold_their_level_beside_real_effects_and_pimp_does_not():
    methods = ["xforest", "hapfelmeier-ulm", "pimp"]
    study = usual_study(
        table("numbers", 60, 9), None, methods, 60, (2.0, 2.0), Options(trees=25, permutations=19)
    )
    result = run_study(study, n_jobs=1)
    rates = rejection_rates(result.tables["replicates"]).set_index(["scenario", "method", "effect"])
    for key in [("No signal", method, 0) for method in methods] + [("Planted effects", "hapfelmeier-ulm", 0)]:
        assert 0.015 < rates["rate"][key] < 0.095
    assert rates["rate"]["Planted effects", "xforest", 0] < 0.095
    assert rates["rate"]["Planted effects", "hapfelmeier-ulm", 2] > 0.25
    counts = (
        result.tables["histograms"].set_index(["scenario", "method", "relevant", "bin"])["count"].sort_index()
    )
    assert stats.chisquare(counts["No signal", "hapfelmeier-ulm", False]).pvalue > 0.001
    assert stats.chisquare(counts["Planted effects", "pimp", False]).pvalue < 1e-6


def test_only_the_decoy_test_is_not_fooled_by_well_studied_genes(tmp_path):
    sample = subject_of(go_dataset(tmp_path, "numbers"))
    study = usual_study(sample, None, ["decoy", "outcome-air"], 3, options=Options(trees=25, permutations=19))
    study = study._replace(scenarios=study.scenarios[1:2])
    rates = rejection_rates(run_study(study).tables["replicates"]).set_index("method")
    assert rates["rate"]["decoy"] < 0.05 < 0.08 < rates["rate"]["outcome-air"]


def test_no_share_of_discoveries_is_given_for_a_test_too_small_to_make_one():
    def shares(permutations):
        study = usual_study(
            table("classes", 80, 4), None, ["outcome-air"], 2, (3.0,), Options(10, permutations)
        )
        return rejection_rates(run_study(study).tables["replicates"])["any_discovery"]

    assert shares(39).isna().all()  # 4 features times 1/40 is above 5%
    assert shares(99).notna().all()


def test_intervals_widen_when_a_replicates_features_fail_together():
    def interval(rejected):
        replicates = pd.DataFrame({"method": "m", "tested": 100, "rejected": rejected, "discovered": 0})
        return rejection_rates(replicates, ["method"]).loc[0, ["low", "high"]].tolist()

    assert interval([4, 6] * 10) == pytest.approx(stats.binomtest(100, 2000).proportion_ci(method="wilson"))
    assert interval([100] + [0] * 19)[1] > 0.2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": []}, "at least one test"),
        ({"replicates": 1}, "from 2 to"),
        ({"effects": (float("nan"),)}, "Effect sizes"),
        (
            {"replicates": 10_000, "methods": ["hapfelmeier-ulm"], "options": Options(trees=9000)},
            "limit is 2 hours",
        ),
    ],
)
def test_a_study_that_cannot_run_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        study_seconds(usual_study(table("numbers", 60, 9), **changes))


def test_constant_features_are_refused():
    with pytest.raises(InputError, match="No feature varies"):
        usual_study(make_sample(Features(np.ones((9, 2))), np.arange(9.0), "numbers"))


def test_the_command(tmp_path):
    options = [
        "--out",
        str(tmp_path),
        "--replicates",
        "3",
        "--trees",
        "25",
        "--effect",
        "2",
        "--method",
        "outcome-air",
    ]
    run = CliRunner().invoke(main, ["calibrate", *write_table(tmp_path, "survival"), *options])
    assert run.exit_code == 0, run.output
    rates = pd.read_csv(tmp_path / "calibration.tsv", sep="\t")
    assert rates[["effect", "tested"]].to_numpy().tolist() == [[0, 18], [0, 6], [2, 12]]
    assert rates["rate"].iloc[-1] > 0.5


def test_an_interval_is_around_its_own_rate():
    replicates = pd.DataFrame({"method": "m", "tested": 100, "rejected": [10, 90, 50], "discovered": 0})
    low, rate, high = rejection_rates(replicates, ["method"]).loc[0, ["low", "rate", "high"]]
    assert (rate, (low + high) / 2) == pytest.approx((0.5, 0.5))


def test_every_chosen_effect_is_planted_however_few_the_features():
    effects = (0.25, 0.5, 1.0, 2.0, 3.0)
    study = usual_study(table("numbers", 40, 3), None, ["outcome-air"], 2, effects, Options(5, 4))
    assert set(rejection_rates(run_study(study).tables["replicates"])["effect"]) == {0, *effects}
