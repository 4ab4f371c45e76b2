"""The pages, and the frame around them."""

from typing import NamedTuple

import streamlit as st

from components.shell import selection
from components.shell.browser import remember_browser
from components.shell.warmup import warm_up
from components.widgets.text import md
from components.widgets.view import ASSETS
from components.widgets.words import say
from goforest.errors import InputError
from goforest.figures.html.markup import asset

_FRAMED = "framed"


class Place(NamedTuple):
    section: str
    title: str
    icon: str


PAGES = {
    "start": Place("", "Start", "home"),
    "data": Place("", "Data", "upload_file"),
    "train": Place("", "Train", "forest"),
    "rankings": Place("Explore", "Rankings", "leaderboard"),
    "rules": Place("Explore", "Rules", "alt_route"),
    "context": Place("Explore", "GO context", "account_tree"),
    "genes": Place("Explore", "Genes", "genetics"),
    "performance": Place("Check", "Performance", "speed"),
    "significance": Place("Check", "Significance", "verified"),
    "calibration": Place("Check", "Calibration", "tune"),
    "saved": Place("Keep", "Save and share", "save"),
    "compare": Place("Keep", "Compare", "compare_arrows"),
}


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
        f"{say(page.title)} · GO Forest", str(ASSETS / "icon.svg"), layout="wide", initial_sidebar_state=224
    )
    selection.follow()
    warm_up()
    st.html(f"<style>{asset('style.css')}{(ASSETS / 'app.css').read_text(encoding='utf-8')}</style>")
    st.logo(str(ASSETS / "logo.svg"), size="large", icon_image=str(ASSETS / "icon.svg"))
    with st.sidebar, st.container(gap=None, key="navigation"):
        remember_browser()
        section = ""
        for name, place in PAGES.items():  # Streamlit's own menu would drop the selection from the URL
            if place.section != section:
                st.caption(section := place.section)
            selection.link(name, say(place.title), f":material/{place.icon}:")
    page.run()


def ensure_frame() -> None:
    """Streamlit runs a page without app.py if it is the server's first request. Start again, through app.py."""
    if not st.session_state.get(_FRAMED):
        _navigate()
        st.rerun()
