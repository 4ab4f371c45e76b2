"""A significance test that is only registered is shown on the pages."""

from goforest.analysis import Analysis
from goforest.result import TEST
from goforest.stats.methods import METHODS
from goforest.stats.significance import run_test
from tests.support.outcomes import go_dataset
from tests.support.registered import register_binomial_test


def test_its_result_is_drawn_with_its_own_columns(visitor, tmp_path, monkeypatch):
    register_binomial_test(monkeypatch)
    dataset = go_dataset(tmp_path, "classes")
    analysis = Analysis.of(dataset).with_result(TEST.name("binomial"), run_test("binomial", dataset))
    visitor.open("significance", analysis=visitor.add(analysis))
    visitor.choose("Test", METHODS["binomial"].label)
    assert any("By the coin" in view.text for view in visitor.views())
    assert not visitor.app.number_input
