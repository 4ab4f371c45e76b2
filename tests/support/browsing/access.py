"""Whether a page can be read on a projector, and used without a mouse."""

import time

from axe_playwright_python.sync_playwright import Axe

from tests.support.browsing.browser import PATIENCE

PROJECTOR = {"width": 1280, "height": 720}
MOST_TABS = 250

# Text in an SVG is scaled with its picture, so its font size alone says nothing.
_SMALL_TEXT = """() => {
  const found = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode.data.trim(), part = walker.currentNode.parentElement;
    const { width, height } = part.getBoundingClientRect();
    if (!text || width <= 1 || height <= 1 || !part.checkVisibility({ visibilityProperty: true })) continue;
    const { a = 1, b = 0 } = part.getScreenCTM?.() ?? {};
    const size = parseFloat(getComputedStyle(part).fontSize) * Math.hypot(a, b);
    if (size < 11.95) found.push(`${size.toFixed(1)} px: ${text.slice(0, 40)}`);
  }
  return found;
}"""

# Scrolling may take a few frames. A part that is taller than half the window need only show its middle or an end.
_FOCUS_FAULT = """async () => {
  function fault() {
    let part = document.activeElement;
    if (part === document.body) return "";
    // Once Tab has gone round through Firefox's own toolbar, its window counts as inactive and nothing is :focus.
    if (part.matches(".gf :focus") && getComputedStyle(part).outlineStyle === "none") return "has no outline";
    while (part.getBoundingClientRect().height <= 2) part = part.closest("label:not(:scope)") ?? part.parentElement;
    const { top, bottom, left, right, height } = part.getBoundingClientRect();
    const bars = [...document.querySelectorAll('[data-testid="stBottom"], .st-key-next-step')];
    const shows = (y) => {
      const over = document.elementFromPoint((Math.max(left, 0) + Math.min(right, innerWidth)) / 2, y);
      return over && !bars.some((bar) => bar.contains(over) && !bar.contains(part) && !part.contains(bar));
    };
    const places = [top + 2, (top + bottom) / 2, bottom - 2];
    return (height > innerHeight / 2 ? places.some(shows) : places.every(shows)) ? "" : "is hidden";
  }
  for (let frame = 0; frame < 60 && fault(); frame++) await new Promise(requestAnimationFrame);
  return fault() && `${document.activeElement.outerHTML.slice(0, 200)} ${fault()}`;
}"""

_END_FADING = (
    "() => document.getAnimations().forEach((fade) => fade instanceof CSSTransition && fade.finish())"
)
_MATCHING = """([selector, text]) => [...document.querySelectorAll(selector)].filter(
  (part) => part.textContent.includes(text) && part.checkVisibility() && !part.closest('[data-stale="true"]')
)"""


def small_text(page):
    """The texts that are drawn in letters of under 12 px."""
    return page.evaluate(_SMALL_TEXT)


def serious_violations(page):
    """What axe-core finds in our own markup, and in the contrast of our theme's colours anywhere."""
    page.evaluate(_END_FADING)
    axe, options = Axe(), {"resultTypes": ["violations"]}
    own = axe.run(page, ".gf", options | {"rules": {"color-contrast": {"enabled": False}}})
    contrast = axe.run(page, None, options | {"runOnly": ["color-contrast"]})
    return [
        f"{violation['id']}: {node['html'][:150]} {node['failureSummary']}"
        for violation in own.response["violations"] + contrast.response["violations"]
        for node in violation["nodes"]
        if node["impact"] in ("serious", "critical")
    ]


def press_tab(page):
    """Move the focus on, and check that it can be seen."""
    page.keyboard.press("Tab")
    fault = page.evaluate(_FOCUS_FAULT)
    assert not fault, fault


def tab_through(page):
    """Give the focus to each control of a page in turn. Returns how many there are."""
    page.get_by_test_id("stMain").focus()
    for n_controls in range(MOST_TABS):
        press_tab(page)
        if not page.evaluate("() => !!document.activeElement.closest('main')"):
            return n_controls
    raise AssertionError("The focus never leaves the page.")


def until(condition, what):
    """Wait for a function to give something, and return that."""
    deadline = time.monotonic() + PATIENCE / 1000
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited in vain for {what}."
        time.sleep(0.05)
    return result


def shown(page, selector, text=""):
    """Wait for a part of the page that has this text in it. Returns all its text."""
    texts = f"(wanted) => ({_MATCHING})(wanted).map((part) => part.textContent)"
    return until(lambda: page.evaluate(texts, [selector, text]), f"{selector} {text}")[0]


def has_focus(page, selector, text=""):
    return page.evaluate(
        f"(wanted) => ({_MATCHING})(wanted).includes(document.activeElement)", [selector, text]
    )


def enter(page, selector, text=""):
    """Reach a control by Tab alone, and press Enter."""
    shown(page, selector, text)
    for _ in range(MOST_TABS):
        if has_focus(page, selector, text):
            return page.keyboard.press("Enter")
        press_tab(page)
    raise AssertionError(f"Tab does not reach {selector} {text}.")
