"""Moving between terms, rules, genes and the graph, with one selection."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from components.shell.navigation import PAGES
from goforest.analysis import load_analysis, save_analysis
from goforest.report.page import render_report
from goforest.result import TEST
from goforest.stats.significance import run_test
from tests.support.samples import PLANTED, TRICKY, trained, tricky_dataset

UP = {"class": "up"}


def with_test(analysis):
    return analysis.with_result(TEST.name("decoy"), run_test("decoy", analysis.dataset, analysis.settings))


@pytest.fixture(scope="module")
def study(server):
    return server.add(with_test(trained()))


def bar(tab):
    return tab.page.locator(".st-key-term-bar")


def all_terms(tab):
    tab.main.get_by_text("All terms, as in the paper").click()
    return tab.settle()


def view(tab, name):
    tab.page.get_by_role("tab", name=name).click()
    return tab.settle()


def test_from_the_first_page_to_a_rule_and_the_go_graph(tab):
    tab.open().page.locator(".st-key-example-androgen button").click()
    expect(tab.page).to_have_title("Findings · GO Forest")
    expect(tab.visit("Rankings").rows("ranking-left").first).to_contain_text("1. ")
    expect(tab.main).to_contain_text("Provisional")
    expect(tab.main).to_contain_text("release 20")
    tab.page.locator(".st-key-cancel-training button").click()
    row = tab.wait_for_jobs().rows("ranking-left").nth(3)
    term = row.get_attribute("data-pick")
    row.click()
    expect(bar(tab)).to_contain_text(term)
    bar(tab).get_by_role("link", name="Rules").click()
    expect(tab.page.locator(".st-key-flow svg")).to_contain_text("chance would give")
    tab.visit("GO context")
    expect(tab.page.locator(f'.diagram [data-pick="{term}"] .box')).to_have_css("stroke-width", "3.5px")
    assert all(url.startswith((tab.server.url, "data:", "blob:")) for url in tab.requests)


def test_term_to_gene_to_graph(tab, study):
    tab.open("rankings", analysis=study, **{"class": "down"}).page.get_by_role("radio", name="up").click()
    expect(all_terms(tab).rows("ranking-left").first).to_have_attribute("data-pick", PLANTED)
    term = tab.rows("ranking-left").nth(1).get_attribute("data-pick")
    tab.rows("ranking-left").nth(1).click()
    expect(bar(tab)).to_contain_text(term)

    tab.open("genes", analysis=study, gene=(gene := "id7"), term=term, **UP)
    view(tab, "Its terms").rows("gene-terms").first.click()
    tab.page.locator('.diagram [data-pick="GO:0000005"]').click()
    expect(tab.main).to_contain_text("The definition of process 5.")
    expect(tab.rows("relatives").first).to_contain_text("process 2")
    tab.page.reload()
    expect(bar(tab)).to_contain_text("GO:0000005")
    assert tab.selection["gene"] == gene


def test_the_chosen_theme_holds_for_a_link_to_another_page(tab):
    def background():
        return tab.page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).backgroundColor")

    tab.open("rankings")
    light = background()
    tab.page.get_by_test_id("stMainMenu").get_by_role("button").click()
    tab.page.get_by_role("menuitemradio", name="Dark").click()
    tab.settle().open("rules")
    assert background() != light


def test_filters_last_between_pages_but_not_into_another_analysis(tab, study, tmp_path):
    tab.open("rankings", analysis=study, **UP)
    switch = all_terms(tab).page.get_by_role("switch", name="All terms")
    tab.visit("GO context")
    expect(switch).to_be_checked()
    save_analysis(trained(seed=1), tmp_path / "other.goforest")
    tab.visit("Save and share").page.locator("input[type=file]").set_input_files(tmp_path / "other.goforest")
    expect(tab.page).not_to_have_url(re.compile(study))
    tab.settle().visit("Rankings").page.get_by_role("radio", name="up").click()
    expect(switch).not_to_be_checked()


def test_a_theme_opens_to_its_terms_in_both_tables(tab, study):
    terms = trained().findings.of_class("up").terms.query("theme == 1")["term"]
    heading = tab.open("rankings", analysis=study, **UP).rows("ranking-left").first
    rows = tab.page.locator(", ".join(f'.st-key-table-ranking-right [data-pick="{term}"]' for term in terms))
    folded = rows.count()
    assert folded < len(terms)
    heading.click()
    expect(rows).to_have_count(len(terms))
    heading.press("Enter")
    expect(rows).to_have_count(folded)


def test_back_returns_to_the_earlier_selection(tab, study):
    tab.open("rankings", analysis=study, term="GO:0000007", **UP).rows("ranking-left").nth(1).click()
    expect(bar(tab)).to_contain_text(PLANTED)
    tab.settle().page.go_back()
    expect(bar(tab)).to_contain_text("GO:0000007")


def test_dots_select_and_figures_download(tab, study):
    second = (
        all_terms(tab.open("rankings", analysis=study, **UP))
        .rows("ranking-left")
        .nth(1)
        .get_attribute("data-pick")
    )
    dots = view(tab, "Dot plots").page.locator(".st-key-dots-left .scatterlayer .point")
    for place, term in ((1, second), (0, PLANTED), (1, second)):
        tab.settle().page.wait_for_timeout(500)
        dots.nth(place).click(force=True)
        expect(bar(tab)).to_contain_text(term)
    ring = "rgb(27, 138, 107)"
    assert ring in tab.settle().page.locator(".st-key-dots-left .scatterlayer").inner_html()
    tab.page.get_by_label("Figure width in mm").first.press_sequentially("127")
    with tab.page.expect_download() as download:
        tab.page.locator('[data-chart="dots-left"][data-format="svg"]').click()
    svg = download.value.path().read_text(encoding="utf-8")
    assert download.value.suggested_filename == "A-made-up-study_up_COMPACT+FV-score_dot-plot.svg"
    assert all(part in svg for part in ("process 20", "Class up", 'width="480"'))
    assert ring not in svg
    assert tab.download(tab.page.locator('[data-chart="dots-left"][data-format="png"]')).startswith(
        b"\x89PNG"
    )
    tab.visit("GO context")
    graph = tab.page.locator(".diagram svg")
    whole, before = graph.get_attribute("viewBox"), graph.bounding_box()["width"]
    tab.page.locator('[data-do="in"]').click()
    assert graph.bounding_box()["width"] > before
    assert f'viewBox="{whole}"'.encode() in tab.download(tab.page.locator('[data-do="svg"]'))
    assert tab.download(tab.page.locator('[data-do="png"]')).startswith(b"\x89PNG")


def test_search_sorting_paging_and_another_measure(tab, study):
    rows = all_terms(tab.open("rankings", analysis=study, **UP)).rows("ranking-left")
    table = trained().class_rankings("up").dropna(subset="rank")
    tab.page.locator(".st-key-table-ranking-left").get_by_role("button", name="Next").click()
    expect(rows.first).to_have_attribute("data-pick", table["term"].iloc[20])
    tab.page.locator('.st-key-table-ranking-left [data-sort="hits"]').click()
    expect(rows.first).to_have_attribute("data-pick", table.nlargest(1, "hits")["term"].item())
    tab.page.get_by_label("Search terms").fill("0000021")
    tab.page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    tab.choose("measure-right", "Fisher's enrichment").page.get_by_role("button", name="Compute").click()
    expect(tab.page.locator(".st-key-table-ranking-right")).to_contain_text("−log10 p")
    for name in ("Dot plots", "Rank against rank", "Across classes", "All measures"):
        expect(view(tab, name).page.locator(".js-plotly-plot").first).to_be_visible()


@pytest.mark.parametrize("name", PAGES)
def test_a_deep_link_works_as_the_servers_first_request(name, new_tab, new_server):
    server = new_server()
    selection = {"analysis": server.add(trained()), **UP, "term": "GO:0000010"}
    tab = new_tab(server).open("" if name == "start" else name, **selection)
    expect(tab.page).to_have_title(f"{PAGES[name].title} · GO Forest")
    expect(tab.page.get_by_test_id("stSidebar")).to_contain_text("A made-up study")
    assert tab.settle().selection == selection


def test_names_that_look_like_markup_stay_text(tab, server, tmp_path):
    analysis = with_test(trained(tricky_dataset))
    tab.open("rankings", analysis=server.add(analysis), **{"class": TRICKY[0]})

    def check(root):
        shown = root.inner_text().replace("\u2060", "")
        assert tab.page.evaluate("window.hacked") is None
        assert root.locator('img[src="x"], a[href*="localhost/x"], .katex').count() == 0
        assert "😄" not in shown
        return shown

    shown = check(tab.main) + check(all_terms(tab).main)
    assert all(text in shown for text in [*TRICKY, "**b** :smile:"])
    for name in PAGES:
        check(tab.visit(PAGES[name].title).page.locator("body"))
        for label in tab.main.get_by_role("tab").all_inner_texts():
            check(view(tab, label).page.locator("body"))
        assert tab.main.locator('.gf th:not([title]), .gf th[title=""]').count() == 0
    tab.visit("Rankings")
    assert (
        "<img src=x"
        in view(tab, "Dot plots")
        .page.locator(".st-key-dots-left .ytick")
        .filter(has_text="onerror")
        .first.text_content()
    )
    book = openpyxl.load_workbook(
        io.BytesIO(tab.download(view(tab, "Tables").page.locator(".st-key-ranking-left-xlsx button")))
    )
    assert not [cell for row in book.active for cell in row if cell.data_type == "f"]

    (tmp_path / "report.html").write_text(render_report(analysis), encoding="utf-8")
    tab.requests.clear()
    tab.page.goto((tmp_path / "report.html").as_uri())
    tab.page.locator(".chart").first.scroll_into_view_if_needed()  # a chart is drawn when it comes into view
    expect(tab.page.locator(".js-plotly-plot .point").first).to_be_visible()
    shown = check(tab.page.locator("body"))
    assert all(text in shown for text in TRICKY)
    assert (len(tab.requests), tab.errors) == (1, [])


def test_an_analysis_downloads_uploads_compares_and_is_deleted(tab, server, study):
    tab.open("saved", analysis=server.add(trained(seed=1)))
    saved = tab.download(tab.page.get_by_role("button", name="Analysis file"))
    assert load_analysis(io.BytesIO(saved)).settings.seed == 1
    assert b"Methods" in tab.download(tab.page.get_by_role("button", name="Report"))
    assert tab.download(tab.page.get_by_role("button", name="All tables")).startswith(b"PK")

    def upload(content):
        tab.page.locator("input[type=file]").set_input_files(
            {"name": "a.goforest", "mimeType": "application/zip", "buffer": content}
        )

    upload(saved[:-100])
    expect(tab.main).to_contain_text("damaged or is not a GO Forest analysis")
    upload(saved)
    expect(tab.page).not_to_have_title("Save and share · GO Forest")
    uploaded = tab.wait_for_jobs().selection["analysis"]

    tab.visit("Compare").page.locator(".st-key-other input").fill(f"{server.url}/rankings?analysis={study}")
    tab.page.keyboard.press("Enter")
    expect(tab.main).to_contain_text("The data are the same. The settings differ in seed (1 and 0).")

    tab.visit("Save and share").page.get_by_role("textbox", name="Name").fill("Second try")
    tab.page.keyboard.press("Enter")
    expect(tab.rows("shelf")).to_contain_text("Second try")
    renamed = load_analysis(next(server.folder.glob(f"*/{uploaded}.goforest")))
    assert (renamed.dataset.name, renamed.n_trees) == ("Second try", 200)

    tab.wait_for_jobs().page.get_by_role("button", name="Delete this analysis").click()
    tab.page.get_by_role("button", name="Delete for good").click()
    expect(tab.main).to_contain_text("No analysis is open")
    assert not list(server.folder.glob(f"*/{uploaded}*"))
