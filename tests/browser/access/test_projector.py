"""Every page at 1280 by 720: letters of 12 px, a focus that can be seen, and nothing serious for axe-core."""

import pytest
from playwright.sync_api import expect

from components.shell.navigation import PAGES
from tests.support.browsing.access import PROJECTOR, press_tab, serious_violations, small_text, tab_through
from tests.support.samples import PLANTED, trained

BACKGROUNDS = {"light": "rgb(255, 255, 255)", "dark": "rgb(18, 23, 26)"}


def test_every_page_can_be_read_and_tabbed_through_in_light_and_dark(new_tab):
    tab, faults = new_tab(**PROJECTOR), []
    page = tab.open("saved", analysis=tab.add(trained()), term=PLANTED, **{"class": "up"}).page
    for place in PAGES.values():
        tab.visit(place.title)
        for plot in page.get_by_test_id("stPlotlyChart").filter(visible=True).all():
            expect(plot.locator(".main-svg").first).to_be_visible()
        faults += [f"{place.title}: {text}" for text in small_text(page)]
        for theme, background in BACKGROUNDS.items():
            page.emulate_media(color_scheme=theme)
            expect(page.get_by_test_id("stApp")).to_have_css("background-color", background)
            faults += [f"{place.title}, {theme}: {fault}" for fault in serious_violations(tab.settle().page)]
        assert tab_through(page) > 0
    assert not faults, "\n".join(faults)


def test_the_checks_see_planted_faults(new_tab):
    page = new_tab(**PROJECTOR).page
    page.set_content(
        """<main class="gf"><svg viewBox="0 0 200 40" width="100"><text y="20" font-size="20">shrunk</text></svg>
        <button></button><p style="color: #ccc">pale</p></main>
        <div data-testid="stBottom" style="position: fixed; inset: 0 0 auto 100px; height: 99px"></div>"""
    )
    assert small_text(page) == ["10.0 px: shrunk"]
    assert [fault.split(":")[0] for fault in serious_violations(page)] == ["button-name", "color-contrast"]
    with pytest.raises(AssertionError, match="is hidden"):
        press_tab(page)
