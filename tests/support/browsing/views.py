"""Changing a page's view at random, with whatever controls it has, and telling whether two views are the same."""

import difflib
import time

from tests.support.browsing.browser import PATIENCE

AREAS = (
    ':is([data-testid="stMain"], [data-testid="stAppScrollToBottomContainer"], [data-testid="stPopoverBody"])'
)
FORMS = '[data-testid="stForm"], [class*="st-key-form-"]'  # what is typed to start a job is no choice of view
WORDS = ["process", "processes 2", "GENE7", "GO:0000020", "nothing like it"]

_SHOWN = """() => {
    const main = document.querySelector('[data-testid="stMain"], [data-testid="stAppScrollToBottomContainer"]');
    if (!main?.querySelector("h1")) return null;
    const all = (selector, read) => [...main.querySelectorAll(selector)].map(read);
    // A caption that trails off says that something is still being worked out.
    const trailsOff = (e) => e.textContent.trim().endsWith("…");
    if (all('[data-testid="stCaptionContainer"]', trailsOff).includes(true)) return null;
    return {
        title: [document.title],
        text: all('[data-testid="stMarkdownContainer"], [data-testid="stCaptionContainer"], .gf', (e) => e.textContent),
        chosen: all('[aria-selected="true"], [aria-checked="true"], [aria-pressed="true"], .selected, [data-tag]',
            (e) => e.textContent),
        fields: all("input", (e) => (["checkbox", "radio"].includes(e.type) ? e.checked : e.value)),
        figures: all(".js-plotly-plot", (e) => JSON.stringify(e.data?.map((t) => [t.name, t.x, t.y, t.z]))),
        diagrams: all(".diagram svg .box", (e) => e.outerHTML),
    };
}"""


def view_of(tab):
    """What the page shows, once it has come to rest."""
    earlier, deadline = None, time.monotonic() + PATIENCE / 1000
    while (view := tab.settle().page.evaluate(_SHOWN)) is None or view != earlier:
        assert time.monotonic() < deadline, "The page never came to rest."
        earlier = view
    return view


def expect_view(tab, view, message):
    """Parts of a page arrive late, so a view that differs is given time."""
    deadline = time.monotonic() + PATIENCE / 1000
    while tab.settle().page.evaluate(_SHOWN) != view and time.monotonic() < deadline:
        pass
    shown = tab.page.evaluate(_SHOWN)
    assert shown == view, f"{message}\n{_differences(view, shown or {})}"


def _differences(expected, shown):
    lines = (
        [f"{part}: {item}"[:300] for part, items in view.items() for item in items]
        for view in (expected, shown)
    )
    return "\n".join(difflib.unified_diff(*lines, "expected", "shown", n=0, lineterm=""))


def _click(control, random):
    control.click()


def _pick(control, random):
    control.click()
    options = control.page.get_by_role("option")
    control.page.get_by_role("listbox").wait_for()
    options.nth(random.randrange(min(options.count(), 6))).click()


def _type(control, random):
    control.fill(random.choice(WORDS))
    control.press("Enter")


def _type_number(control, random):
    least = int(float(control.get_attribute("min") or 0))
    control.fill(str(max(least, 0) + random.randrange(1, 30)))
    control.press("Enter")


def _slide(control, random):
    control.press(random.choice(["ArrowLeft", "ArrowRight"]))


def _enter(control, random):
    control.press("Enter")


KINDS = {
    '[role="tab"][aria-selected="false"]': _click,
    '[data-testid="stCheckbox"] label:not(:has(input:disabled))': _click,
    '[data-testid="stRadioGroup"] label': _click,
    '[data-testid="stButtonGroup"] button[data-variant]:enabled': _click,
    '[data-testid="stSelectbox"] input:enabled': _pick,
    '[data-testid="stMultiSelect"] input:enabled': _pick,
    '[data-testid="stTextInput"] input:enabled': _type,
    '[data-testid="stNumberInput"] input:enabled': _type_number,
    '[data-testid="stSlider"] input:enabled': _slide,
    '[data-testid="stPageLink-NavLink"]': _click,
    "[data-sort]": _enter,
    "[data-page]:enabled": _enter,
    "[data-open]": _enter,
    "tr[data-pick]:not(.selected)": _enter,
    ".diagram [data-pick]": _enter,
}


def _controls(tab, selector, area=AREAS):
    return tab.page.locator(f"{area} {selector}:not(:is({FORMS}) *)").filter(visible=True)


def change_view(tab, random):
    """Use one control, perhaps behind a button that opens a panel. Returns what it was, or None if there is none."""
    area, panels = AREAS, _controls(tab, '[data-testid="stPopoverButton"]')
    if panels.count() and random.random() < 0.25:
        panels.nth(random.randrange(panels.count())).click()
        tab.page.locator(area := '[data-testid="stPopoverBody"]').wait_for()
        tab.settle()
    kinds = [selector for selector in KINDS if _controls(tab, selector, area).count()]
    used = None
    if kinds:
        controls = _controls(tab, kind := random.choice(kinds), area)
        control = controls.nth(random.randrange(controls.count()))
        used = f"{kind} “{control.get_attribute('aria-label') or control.text_content()[:60]}”"
        KINDS[kind](control, random)
        tab.page.wait_for_timeout(300)  # a slider waits this long for more
        tab.settle()
    while tab.page.locator('[role="listbox"], [data-testid="stPopoverBody"]').filter(visible=True).count():
        tab.page.keyboard.press("Escape")
        tab.settle()
    return used
