"""The Significance and Calibration pages."""

from goforest.analysis import Analysis
from tests.support.outcomes import go_dataset, oddly_named_table
from tests.support.pages import Visitor


def test_a_table_is_tested_by_xforest_and_each_test_keeps_its_result(visitor):
    visitor.open("significance", analysis=visitor.add(Analysis.of(oddly_named_table())))
    assert "xForest (recommended)" in visitor.text
    assert "one forest of 5,000 trees" in visitor.text
    assert "smallest p-value that it can reach is 0.002 (0.0099 for some features)" in visitor.text
    assert "**When to take it:** For most ordinary tables." in visitor.text
    assert "of 6 features pass an FDR of 5%" in visitor.click("Run the test").wait_for_jobs().text
    assert "Here to show what goes wrong" in visitor.choose("Test", "PIMP").text
    assert visitor.rows("significance") == []
    assert len(visitor.choose("Test", "xForest (recommended)").rows("significance")) == 6


def test_a_test_that_cannot_finish_is_refused_before_it_starts(visitor, tmp_path):
    shared = Visitor().add(Analysis.of(go_dataset(tmp_path, "classes")))
    visitor.open("significance", analysis=shared).choose("Test", "Hapfelmeier-Ulm")
    assert "Adjusted test suits these data" in visitor.set("number_input", "Trees", 100_000).text
    assert visitor.click("Run the test").selection["analysis"] == shared
    assert visitor.jobs == {}


def test_calibration_shows_error_power_and_histograms(visitor):
    visitor.open("calibration", analysis=visitor.add(Analysis.of(oddly_named_table())))
    assert "3 replicates of each scenario" in visitor.set("number_input", "Replicates", 3).text
    assert len(visitor.click("Run the simulation").wait_for_jobs().figures) == 3
    assert visitor.rows("calibration")[0][:4] == ["No signal", "xForest", "0", "18"]


def test_genes_are_calibrated_with_the_adjusted_test(visitor, tmp_path):
    visitor.open("calibration", analysis=visitor.add(Analysis.of(go_dataset(tmp_path, "classes"))))
    assert visitor.widget("multiselect", "Tests").value[0] == "adjusted"
    visitor.set("multiselect", "Tests", ["adjusted"]).set("number_input", "Replicates", 3)
    assert len(visitor.click("Run the simulation").wait_for_jobs().figures) == 3
    assert ["Well-studied genes", "Adjusted test"] in [row[:2] for row in visitor.rows("calibration")]
