"""HTML that can be clicked: the one custom component, under the tables and diagrams."""

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st
from markupsafe import escape

from goforest.figures.html.markup import asset

ASSETS = Path(__file__).parents[1] / "assets"


@functools.cache
def _script() -> str:
    plotly = next((Path(st.__file__).parent / "static").rglob("PlotlyChart.*.js"), None)
    constants = f"const PLOTLY_SCRIPT = {json.dumps(plotly and plotly.name)};\n"
    return constants + asset("diagram.js") + (ASSETS / "view.js").read_text(encoding="utf-8")


@st.cache_resource(show_spinner=False, scope="session")
def _component() -> Any:
    return st.components.v2.component(
        "view", html='<div class="gf">\n</div>', js=_script(), isolate_styles=False
    )


def view(
    markup: str, *, key: str, on_click: Callable[[dict[str, str]], None] | None = None, cookie: str = ""
) -> None:
    """Show Markup. `on_click` gets the data- attributes of what was clicked."""

    def clicked() -> None:
        if on_click and (click := st.session_state[key].get("click")):
            on_click(click)

    _component()(key=key, data={"html": str(escape(markup)), "cookie": cookie}, on_click_change=clicked)


def diagram(markup: str, *, key: str, on_pick: Callable[[str], None]) -> None:
    """Show a diagram whose boxes can be picked."""
    view(markup, key=key, on_click=lambda click: on_pick(click["pick"]))
