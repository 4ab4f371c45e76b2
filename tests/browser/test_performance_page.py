from playwright.sync_api import expect

from goforest.analysis import Analysis, train
from goforest.data import load_dataset
from goforest.forest.settings import ForestSettings
from tests.support.studied import write_studied_genes

ODD = "<b>up</b> *x* %{y}"


def trained(folder, cause, **options):
    return train(
        Analysis.of(load_dataset(matrix=write_studied_genes(folder, cause, **options)), ForestSettings(200))
    )


def test_a_trained_forest_is_judged_at_once_and_class_names_stay_text(tab, server, tmp_path):
    tab.open(
        "performance", analysis=server.add(trained(tmp_path, "count", names=(ODD, "same"), prefix="GO:99"))
    )
    expect(tab.rows("performance").first).to_contain_text(ODD)
    expect(tab.rows("performance").first).to_contain_text("Not clearly better than the annotation count")
    expect(tab.main).to_contain_text("may only reflect how well studied the genes are")
    expect(tab.page.locator(".st-key-roc .legendtext")).to_have_text(
        ["Forest", "Annotation count alone", "Regression", "Shown prediction", "Chance"]
    )
    assert all(head.get_attribute("title") for head in tab.page.locator(".st-key-table-performance th").all())
