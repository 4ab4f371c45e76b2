"""Keys and clicks on our own tables and diagrams, whatever is selected and through redraws."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browsing.access import PROJECTOR
from tests.support.samples import trained


@pytest.fixture(scope="module")
def study(server):
    return {"analysis": server.add(trained()), "class": "up", "all-terms": "yes"}


def select_all(tab):
    tab.page.evaluate("getSelection().selectAllChildren(document.querySelector('main'))")


def test_controls_work_while_text_is_selected_and_keep_the_focus(tab, study):
    page, table = tab.open("rankings", **study).page, tab.page.locator(".st-key-table-ranking-left")
    for control, part in (
        (tab.rows("ranking-left").nth(2), "term="),
        (table.locator('[data-sort="hits"]'), "ranking-left-sort="),
    ):
        control.focus()
        select_all(tab)
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(part))
        tab.settle()
        expect(control).to_be_focused()
    select_all(tab)
    table.get_by_role("button", name="Next").press("Enter")
    expect(table.get_by_role("button", name="Next")).to_be_disabled()
    expect(table.get_by_role("button", name="Previous")).to_be_focused()

    row = tab.rows("ranking-left").nth(1)
    select_all(tab)
    row.click()
    expect(page.locator(".st-key-term-bar")).to_contain_text(row.get_attribute("data-pick"))


def test_a_drag_selects_a_rows_text_and_does_not_pick_it(tab, study):
    page, row = tab.open("rankings", **study).page, tab.rows("ranking-left").nth(2)
    box = row.locator("td.text").first.bounding_box()
    page.mouse.move(box["x"] + 6, box["y"] + 12)
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"] + 12, steps=3)
    page.mouse.up()
    assert "process" in page.evaluate("String(getSelection())")
    assert "term" not in tab.settle().selection


def test_the_graph_keeps_full_screen_and_its_legend_clear_of_the_term_bar(new_tab, study):
    tab = new_tab(**PROJECTOR).open("context", **study, top="30")
    page, bar = tab.page, tab.page.locator(".st-key-term-bar")
    legend = page.locator(".diagram .legend").last.bounding_box()
    assert legend["y"] + legend["height"] < bar.bounding_box()["y"]

    page.get_by_role("button", name="Full screen").click()
    box = page.locator('.diagram:fullscreen [data-pick="GO:0000005"]')
    select_all(tab)
    box.click()
    expect(box.locator(".selected")).to_be_visible()
    tab.settle()
    expect(box).to_be_focused()
    page.get_by_role("button", name="Full screen").click()
    expect(page.locator(":fullscreen")).to_have_count(0)

    page.set_viewport_size({"width": 390, "height": 760})
    assert bar.bounding_box()["height"] < 760 / 4
    page.reload()
    selected = page.locator(".diagram .selected")
    expect(selected).to_be_attached()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert 0 < selected.bounding_box()["x"] < 390 - selected.bounding_box()["width"]


def test_plotly_is_loaded_before_the_first_plot_and_png_works_after_typing_a_size(tab, study):
    page = tab.open("rankings", **study).page
    page.wait_for_function("window.Plotly")
    tab.requests.clear()
    page.get_by_role("tab", name="Dot plots").click()
    expect(page.locator(".js-plotly-plot .point").first).to_be_visible()
    assert not [url for url in tab.requests if "Plotly" in url]

    tab.settle().page.get_by_label("Figure height in mm").first.fill("80")
    page.get_by_label("Figure width in mm").first.focus()
    page.keyboard.press("Tab")  # which selects the 80
    assert tab.download(page.locator('[data-format="png"]').first).startswith(b"\x89PNG")
