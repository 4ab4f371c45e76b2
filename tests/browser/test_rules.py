"""From a class's best rule to a path and a gene, by the address and the Back button."""

from playwright.sync_api import expect

from tests.support.pairs import paired_dataset
from tests.support.samples import trained


def test_a_best_rule_downloads_and_opens_to_a_path_and_a_gene(tab):
    page = tab.open("rules", analysis=tab.add(trained(paired_dataset))).page
    tab.rows("short-rules").filter(has_text=" and ").click()
    figure = page.locator(".st-key-flow")
    expect(figure).to_contain_text("and process")
    assert b"and process" in tab.settle().download(figure.get_by_role("button", name="SVG"))
    assert tab.download(figure.get_by_role("button", name="PNG")).startswith(b"\x89PNG")

    page.get_by_text("The paths in the trees behind this rule").click()
    rule = tab.rows("group-rules").first.get_attribute("data-pick")
    tab.rows("group-rules").first.click()
    sentence = page.locator(".sentence").inner_text()
    page.get_by_role("tab", name="Its genes").click()
    gene = tab.rows("rule-genes").first.get_attribute("data-pick")
    on_rules = tab.settle().selection
    assert on_rules["rule"] == rule

    tab.rows("rule-genes").first.click()
    expect(page.locator(".st-key-gene-card")).to_contain_text(gene)
    expect(page.locator(".sentence")).to_have_text(sentence)
    tab.settle().page.go_back()
    expect(page).to_have_title("Rules · GO Forest")
    assert tab.settle().selection == on_rules
    page.reload()
    expect(tab.rows("rule-genes").first).to_have_attribute("data-pick", gene)
