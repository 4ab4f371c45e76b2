"""A plotly figure with SVG and PNG downloads of any size, whose points can be picked."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st
from markupsafe import Markup

from components.widgets.view import view
from goforest.figures.html.markup import html, joined

MILLIMETRES = (60, 600)  # the least and the most for a side of a downloaded figure


def chart(
    figure: go.Figure, *, key: str, alt: str, on_pick: Callable[[str], None] | None = None, name: str = ""
) -> None:
    """Show a figure. A click on a point calls `on_pick` with the first item of its customdata.

    key: letters, digits, - and _ only.
    name: of the downloaded file, if not `key`. It leaves out traces and annotations that are named SELECTION.
    """

    def picked() -> None:
        points = [point for point in st.session_state[key].selection.points if point.get("customdata")]
        if on_pick and points:
            on_pick(str(points[0]["customdata"][0]))

    figure.layout.template = "streamlit"
    with st.container(gap=None):
        st.plotly_chart(
            figure,
            key=key,
            alt=alt,
            on_select=picked if on_pick else "ignore",
            selection_mode="points",
            config={"displayModeBar": False},
        )
        view(_tools(key, name or key), key=f"save-{key}")


def _tools(key: str, name: str) -> Markup:
    """The size is read in the browser, so a number typed just before the click counts."""
    field = (
        '<input type="number" min="{1}" max="{2}" step="any" placeholder="{0}" aria-label="Figure {0} in mm">'
    )
    size = joined((html(field, side, *MILLIMETRES) for side in ("width", "height")), " × ")
    button = (
        '<button data-chart="{}" data-name="{}" data-format="{}" title="Download this figure">{}</button>'
    )
    buttons = joined(html(button, key, name, kind, kind.upper()) for kind in ("svg", "png"))
    about = "The size of the downloaded figure. Left empty, it is as on the screen."
    return html(
        '<div class="tools"><small class="size" title="{}">{} mm</small>{}</div>', about, size, buttons
    )
