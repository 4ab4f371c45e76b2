"""What the comparison, the report and the methods paragraph say is so."""

import io
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from goforest.analysis import Analysis, train
from goforest.analysis.evaluation import run_evaluation
from goforest.analysis.terms import relatives
from goforest.data.ends import with_ends
from goforest.evaluation.protocol import Protocol
from goforest.figures.rankings import IPM, SCORE
from goforest.forest.settings import ForestSettings
from goforest.importance.registry import MEASURES
from goforest.io.export import to_excel
from goforest.report import compare
from goforest.report.methods import methods_paragraph
from goforest.report.page import render_report
from goforest.report.wording import against_parents
from goforest.report.workbook import result_tables
from goforest.result import CALIBRATION, EVALUATION, MEASURE, TEST, Result
from goforest.stats.calibration import run_study, usual_study
from goforest.stats.methods import Options
from goforest.stats.significance import run_test
from goforest.stats.subject import subject_of
from tests.support.outcomes import numeric_table, twins_dataset
from tests.support.samples import PLANTED, trained


def with_test(analysis, method, seed=0, **options):
    result = run_test(method, analysis.dataset, ForestSettings(seed=seed), Options(**options))
    return analysis.with_result(TEST.name(method), result)


@pytest.mark.parametrize("score", [0.0, 1.0])
def test_a_parent_with_the_same_genes_neither_wins_nor_loses(score):
    analysis = trained(twins_dataset)
    table = analysis.class_rankings("up")
    row = table.set_index("term").loc[PLANTED].to_dict() | {"score": score}
    text = against_parents(analysis, row, relatives(analysis, table, PLANTED))
    assert text.startswith("Its parent, process 10, has exactly the same genes")


def test_a_rule_for_mtry_is_compared_as_its_number_on_each_forests_own_data():
    by_rule = trained()
    by_number = train(Analysis(by_rule.prepared, ForestSettings(200, mtry=5)))
    pd.testing.assert_frame_equal(by_rule.rankings, by_number.rankings)
    assert compare.describe_differences(by_rule, by_number).endswith("The settings are the same.")
    wide = train(Analysis(by_rule.prepared, ForestSettings(200, mtry=20, max_depth=3)))
    assert compare.describe_differences(trained(numeric_table), wide).endswith(
        "differ in mtry (3 and 20), greatest depth (unlimited and 3)."
    )


def test_a_measure_that_ranks_nothing_has_no_top_to_share():
    analysis = trained(numeric_table)

    def overlap(axis):
        both = compare.compare_rankings(analysis, "ill", analysis, "ill", axis)
        return compare.describe_overlap(both, analysis.dataset.nouns)

    assert overlap(SCORE) == "This measure ranks no feature in A, so there is no order to compare."
    assert overlap(IPM) == "They share 4 of their top 4 features."


def test_a_report_with_any_test_does_not_call_the_features_untested():
    report = render_report(with_test(trained(numeric_table), "pimp", trees=10, permutations=5))
    assert "of 8 features pass" in report
    assert "have not been tested" not in report
    assert "These features were tested by PIMP" in report


def test_calibration_is_in_the_report_the_workbook_and_the_methods():
    analysis = trained(numeric_table)
    options = Options(trees=11, permutations=4, own_copies=True)
    study = usual_study(
        subject_of(analysis.dataset), ForestSettings(seed=77), ["xforest"], 2, (1.5,), options
    )
    analysis = analysis.with_result(CALIBRATION, run_study(study))
    assert "<h2>Calibration</h2>" in render_report(analysis)
    assert result_tables(analysis)["calibration"]["effect"].tolist() == [0, 0, 1.5]
    assert methods_paragraph(analysis).endswith(
        "Calibration: 2 outcomes of each scenario were simulated on the real features, with seed 77: no signal; "
        "planted effects (1.5, 1.5, 1.5, 1.5). They were tested by xForest (under-sampled, 11 trees, "
        "4 permutations, own copies only)."
    )


def test_the_methods_give_the_inputs_choices_in_the_users_own_words():
    sentence = "Rows whose column gene [a|b] was below 0.01 were kept."
    assert sentence in methods_paragraph(Analysis.of(replace(numeric_table(), methods=(sentence,))))


def test_the_methods_give_each_forests_own_settings():
    settings = ForestSettings(30, 4, False, "gini", max_depth=6, min_split=7, min_leaf=3, seed=11)
    analysis = train(Analysis.of(numeric_table(), settings))
    evaluated = replace(settings, trees=12, min_leaf=2, seed=12)
    analysis = analysis.with_result(
        EVALUATION, run_evaluation(analysis, evaluated, Protocol(2, compare=True))
    )
    for key in MEASURES:
        analysis = analysis.with_result(MEASURE.name(key), Result({}, {}))
    analysis = with_test(analysis, "xforest", 13, trees=14, permutations=5, mtry=20, own_copies=True)
    analysis = with_test(analysis, "hapfelmeier-ulm", 15, trees=5, permutations=10, stop_early=True)
    parts = re.split(r"Other measures:|Performance:|Significance ", methods_paragraph(analysis))
    expected = [
        "30 trees, mtry 4, not under-sampled, split rule gini, greatest depth 6, smallest node to split 7, "
        "smallest leaf 3, seed 11",
        "threshold of 0.95|5,000 trees|one-sided",
        "2-fold|seed 12|12 trees|greatest depth 6|smallest leaf 2|switched the other way",
        "5 shuffled copies|own copies only|14 trees, mtry 20|seed 13",
        "10 shuffles|stopped early|5 trees|seed 15",
    ]
    for part, facts in zip(parts, expected, strict=True):
        assert [fact for fact in facts.split("|") if fact not in part] == []
    assert "stopped early" not in methods_paragraph(
        with_test(analysis, "hapfelmeier-ulm", trees=5, permutations=10)
    )


def test_the_report_and_the_workbook_open_with_the_findings():
    analysis = trained()
    titles = re.findall(r"<h2>(.*?)</h2>", render_report(analysis))
    assert titles[:3] == ["Findings", "Combinations", "Class up"]
    assert next(iter(result_tables(analysis))) == "findings"


def test_the_methods_describe_the_test_that_was_used():
    dataset = trained().dataset
    of_classes = methods_paragraph(Analysis.of(dataset))
    of_scores = methods_paragraph(Analysis.of(with_ends(replace(dataset, y=np.linspace(-1, 1, 900)))))
    for phrase in ("hypergeometric", "Heyse", "logistic"):
        assert (phrase in of_classes, phrase in of_scores) == (True, False)
    assert "normal scores" in of_scores
    assert "strata" not in methods_paragraph(Analysis.of(numeric_table()))


def test_genes_that_overflow_an_excel_cell_are_cut_between_two_symbols_and_it_says_so():
    genes = [f"GENE{n}" for n in range(9000)]
    table = pd.DataFrame({"members": [";".join(genes), "A;B", None], "p": 0.5})
    long, short, _ = pd.read_excel(io.BytesIO(to_excel({"terms": table})), engine="calamine")["members"]
    kept, _, remark = long.partition(" … ")
    assert kept.split(";") == genes[: kept.count(";") + 1]
    assert (32_000 < len(long) <= 32_767, "cut" in remark, short) == (True, True, "A;B")
