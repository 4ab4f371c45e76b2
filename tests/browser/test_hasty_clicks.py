"""Typing and clicking without Enter, reloading, and running things from someone else's link."""

import io
import re
from dataclasses import replace

import pandas as pd
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from goforest.analysis import Analysis, load_analysis, save_analysis
from goforest.data.builtin import builtin_annotations
from goforest.forest.settings import ForestSettings
from goforest.result import CALIBRATION, EVALUATION
from tests.support.browsing.steps import saved
from tests.support.outcomes import numeric_table
from tests.support.samples import trained

# Milliseconds for which the mouse button is down. In a slow click, the page is drawn again before it ends.
SLOW = 250


def type_in(tab, label, text, role="spinbutton"):
    tab.page.get_by_role(role, name=label, exact=True).click()
    tab.page.keyboard.press("Control+A")
    tab.page.keyboard.type(str(text))


def click(tab, name, delay=0):
    tab.page.get_by_role("button", name=name).click(delay=delay)


def copy_of(tab, original):
    """The visitor's own copy, once its jobs are done."""
    expect(tab.page).not_to_have_url(re.compile(original))
    assert not load_analysis(tab.server.shelves.find(original)).results
    return saved(tab.server, tab.settle().wait_for_jobs())


def upload(tab, analysis, folder):
    """Make an analysis this browser's own, and return its ID."""
    save_analysis(analysis, folder / "a.goforest")
    tab.open("saved").page.locator("input[type=file]").set_input_files(folder / "a.goforest")
    expect(tab.page).to_have_title("Findings · GO Forest")
    tab.visit("Rankings")
    return tab.settle().wait_for_jobs().selection["analysis"]


def test_train_takes_the_number_just_typed_and_a_preset_sets_only_the_trees(tab, server):
    tab.open("train", analysis=(first := server.add(trained(numeric_table))))
    expect(tab.page.locator(".js-plotly-plot")).to_be_visible()
    tab.settle().page.get_by_text("Details", exact=True).click()
    tab.page.get_by_text("Then test the features").click()
    type_in(tab.settle(), "Seed", 7)
    click(tab, "Train a new forest", SLOW)
    assert copy_of(tab, first).settings == ForestSettings(200, seed=7)
    second = tab.selection["analysis"]
    type_in(tab, "Greatest depth", 3)
    tab.page.get_by_text("Quick look").click()
    expect(tab.main).to_contain_text("With 1,000 trees, mtry 3, under-sampled, depth at most 3, seed 7.")
    type_in(tab.settle(), "Trees", 0)
    click(tab, "Train a new forest")
    expect(tab.main).to_contain_text("The number of trees must be")
    assert tab.settle().selection["analysis"] == second
    type_in(tab, "Trees", 40)
    click(tab, "Train a new forest")
    assert copy_of(tab, second).settings == ForestSettings(40, max_depth=3, seed=7)


def test_cross_validation_takes_the_number_just_typed_or_refuses_it(tab, server):
    tab.open("performance", analysis=(first := server.add(trained(numeric_table))))
    type_in(tab, "Folds", 99)
    click(tab, "Start", SLOW)
    expect(tab.main).to_contain_text("too few for 99 folds")
    assert tab.settle().selection["analysis"] == first
    type_in(tab, "Folds", 3)
    click(tab, "Start")
    assert copy_of(tab, first).results[EVALUATION].meta["protocol"]["folds"] == 3
    tab.page.get_by_text("Cross-validate again").click()
    expect(tab.page.get_by_label("Folds", exact=True)).to_have_value("3")


def test_a_test_takes_the_number_just_typed(tab, server):
    tab.open("significance", analysis=(first := server.add(Analysis.of(numeric_table()))))
    click(tab, "Settings")
    type_in(tab, "Trees", 20)
    type_in(tab, "Seed", 7)
    click(tab, "Run the test", SLOW)
    settings = copy_of(tab, first).results["test-xforest"].meta["settings"]
    assert (settings["trees"], settings["seed"]) == (20, 7)


def test_calibration_takes_the_number_just_typed(tab, server):
    tab.open("calibration", analysis=(first := server.add(Analysis.of(numeric_table()))))
    click(tab, "Settings")
    type_in(tab, "Trees", 5)
    type_in(tab, "Replicates", 2)
    click(tab, "Run the simulation")
    meta = copy_of(tab, first).results[CALIBRATION].meta
    assert (meta["replicates"], meta["tests"]["xforest"]["trees"], meta["settings"]["seed"]) == (2, 5, 0)


def test_downloads_carry_what_was_just_typed(tab, tmp_path):
    upload(tab, trained(), tmp_path)
    type_in(tab, "Search terms", "0000021", "textbox")
    table = tab.download(tab.page.locator(".st-key-ranking-left-tsv button"))
    assert pd.read_csv(io.BytesIO(table), sep="\t")["term"].tolist() == ["GO:0000021"]
    type_in(tab.visit("Save and share"), "Name", "Second", "textbox")
    file = tab.download(tab.page.get_by_role("button", name="Analysis file"))
    assert load_analysis(io.BytesIO(file)).dataset.name == "Second"
    type_in(tab.wait_for_jobs(), "Name", "Third", "textbox")
    assert b"<h1>Third</h1>" in tab.download(tab.page.get_by_role("button", name="Report"))


def test_a_download_comes_once_though_the_page_is_drawn_again_before_the_click_arrives(tab):
    def delay_answers(route):
        server = route.connect_to_server()
        server.on_message(lambda message: route.send(message) if held is None else held.append(message))
        routes.append(route)

    held, routes, downloads = None, [], []
    tab.page.route_web_socket("**/_stcore/stream", delay_answers)
    tab.page.on("download", lambda download: downloads.append(download))
    tab.open("rankings", analysis=tab.add(trained()))
    type_in(tab, "Search terms", "0000021", "textbox")
    held = []
    tab.page.keyboard.press("Tab")
    while not any(ForwardMsg.FromString(message).HasField("script_finished") for message in held):
        tab.page.wait_for_timeout(50)
    tab.page.wait_for_timeout(300)  # for the server to forget the earlier draw, which nothing announces
    with tab.page.expect_download():
        tab.page.locator(".st-key-ranking-left-tsv button").click()
        while held:
            routes[-1].send(held.pop(0))
        held = None
    assert pd.read_csv(downloads[0].path(), sep="\t")["term"].tolist() == ["GO:0000021"]
    tab.settle().visit("Rules").visit("Rankings")
    assert len(downloads) == 1


def test_a_failed_save_is_not_called_saved(tab, server, tmp_path):
    path = server.shelves.find(upload(tab, replace(trained(), settings=ForestSettings(200_000)), tmp_path))
    expect(tab.visit("Save and share").main).to_contain_text("saved as you go")
    click(tab.visit("Rankings"), "Continue training")
    expect(tab.main).to_contain_text("The order will firm up")
    aside = path.parent.rename(tmp_path / "aside")
    path.parent.touch()  # a file in the folder's place fails each write
    try:
        shown = tab.page.locator(".current").text_content()
        expect(tab.page.locator(".current")).not_to_have_text(shown)
        click(tab, "Cancel")
        expect(tab.wait_for_jobs().visit("Save and share").main).to_contain_text("are not saved yet")
        expect(tab.main).not_to_contain_text("saved as you go")
    finally:
        path.parent.unlink()
        aside.rename(path.parent)


def test_pasted_genes_outlast_a_reload_in_that_browser_alone(tab, new_tab):
    genes = "\n".join(builtin_annotations().genes["symbol"][1000:1060])
    tab.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.open("data").page.evaluate("text => navigator.clipboard.writeText(text)", genes)
    tab.main.locator("textarea").click()
    tab.page.keyboard.press("Control+V")
    type_in(tab, "Name of the list", "hits", "textbox")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("classes hits")
    tab.settle().page.reload()
    expect(tab.main.locator("textarea")).to_have_value(genes)
    expect(tab.main).to_contain_text("classes hits")
    expect(new_tab().open("data").main.locator("textarea")).to_have_value("")

    type_in(tab.settle(), "Name of the list", "renamed", "textbox")
    click(tab, "Show the findings", SLOW)
    expect(tab.page).to_have_title("Findings · GO Forest")
    expect(tab.page.locator(".st-key-findings")).to_contain_text("renamed")
