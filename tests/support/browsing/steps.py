"""Steps that several browser tests take."""

from playwright.sync_api import expect

from goforest.analysis import load_analysis


def train(tab, trees, seed=0):
    tab.page.get_by_text("Details", exact=True).click()
    for label, value in (("Trees", trees), ("Seed", seed)):
        tab.page.get_by_role("spinbutton", name=label, exact=True).fill(str(value))
        tab.page.keyboard.press("Enter")
        tab.settle()
    tab.page.locator(".st-key-train button").click()


def saved(server, tab):
    return load_analysis(next(server.folder.glob(f"*/{tab.selection['analysis']}.goforest")))


def upload(tab, *files):
    """Drop files on the Data page."""
    tab.page.locator(".st-key-drop input").set_input_files(files)
    expect(tab.page.locator('[class*="st-key-given-"]').filter(has_text=files[-1].name)).to_be_visible()
    return tab.settle()


def click(tab, text):
    tab.main.get_by_text(text, exact=True).first.click()
    tab.settle()


def paste(tab, genes):
    tab.main.locator("textarea").fill("\n".join(genes))
    tab.main.locator("h1").click()


def report(tab):
    return tab.page.locator(".st-key-input-report")
