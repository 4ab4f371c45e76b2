"""The pages, and the frame around them."""

from typing import NamedTuple

import streamlit as st

from components.shell import selection
from components.shell.browser import remember_browser
from components.shell.warmup import warm_up
from components.widgets.text import md
from components.widgets.view import ASSETS
from goforest.errors import InputError
from goforest.figures.html.markup import asset
from goforest.phrases import GO_NOUNS, Nouns
from goforest.server.store import store

_FRAMED = "framed"


class Place(NamedTuple):
    """is_tool: whether the page is for a statistician, and so one level down in the menu."""

    title: str
    icon: str
    is_tool: bool = False


PAGES = {
    "start": Place("Start", "home"),
    "data": Place("Data", "upload_file"),
    "findings": Place("Findings", "lightbulb"),
    "rankings": Place("Rankings", "leaderboard"),
    "rules": Place("Rules", "alt_route"),
    "context": Place("GO context", "account_tree"),
    "genes": Place("Genes", "genetics"),
    "saved": Place("Save and share", "save"),
    "train": Place("Train", "forest", is_tool=True),
    "performance": Place("Performance", "speed", is_tool=True),
    "significance": Place("Significance", "verified", is_tool=True),
    "calibration": Place("Calibration", "tune", is_tool=True),
    "compare": Place("Compare", "compare_arrows", is_tool=True),
}
# Compiling would slow the way to the findings, which need no forest. Training compiles what it needs.
_BEFORE_THE_FOREST = {PAGES[name].title for name in ("start", "data", "findings")}


def selected_nouns() -> Nouns:
    """Those of the selected analysis, once it is open."""
    entry = store().already_open(st.query_params.get("analysis", ""))
    return entry.analysis.dataset.nouns if entry else GO_NOUNS


def page_title(title: str) -> str:
    """One of the titles in PAGES, as it is for the selected analysis."""
    return selected_nouns().genes.capitalize() if title == PAGES["genes"].title else title


def page_link(name: str, before: str = "", **changes: str | None) -> None:
    """A link with a page's title and icon."""
    selection.link(
        name, before + page_title(PAGES[name].title), f":material/{PAGES[name].icon}:", None, **changes
    )


def _navigate() -> st.Page:
    pages = [
        st.Page(f"pages/{name}.py", title=place.title, default=name == "start")
        for name, place in PAGES.items()
    ]
    st.session_state[_FRAMED] = True
    return st.navigation(pages, position="hidden")


def run_app() -> None:
    try:
        _draw()
    except InputError as error:
        st.error(md(error), icon=":material/error:")


def _draw() -> None:
    page = _navigate()
    st.set_page_config(
        f"{page_title(page.title)} · GO Forest",
        str(ASSETS / "icon.svg"),
        layout="wide",
        initial_sidebar_state=224,
    )
    selection.follow()
    if page.title not in _BEFORE_THE_FOREST:
        warm_up()
    st.html(f"<style>{asset('style.css')}{(ASSETS / 'app.css').read_text(encoding='utf-8')}</style>")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    with st.sidebar, st.container(gap=None, key="navigation"):
        remember_browser()
        _menu(page.title)
    page.run()


def _menu(open_title: str) -> None:
    """Our own, since Streamlit's menu would drop the selection from the URL."""
    for name, place in PAGES.items():
        if not place.is_tool and (name not in ("findings", "context") or selected_nouns().is_go):
            page_link(name)
    tools = {place.title: name for name, place in PAGES.items() if place.is_tool}
    with st.expander("Statistician's tools", open_title in tools, type="compact"), st.container(gap=None):
        for name in tools.values():
            page_link(name)


def ensure_frame() -> None:
    """Streamlit runs a page without app.py if it is the server's first request. Start again, through app.py."""
    if not st.session_state.get(_FRAMED):
        _navigate()
        st.rerun()
