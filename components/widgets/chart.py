"""A plotly figure with SVG and PNG downloads, whose points can be picked."""

from collections.abc import Callable

import plotly.graph_objects as go
import streamlit as st

from components.widgets.view import view
from goforest.figures.html.markup import html, joined


def chart(figure: go.Figure, *, key: str, alt: str, on_pick: Callable[[str], None] | None = None) -> None:
    """Show a figure. A click on a point calls `on_pick` with the first item of its customdata.

    key: letters, digits, - and _ only; it also names the downloaded file.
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
        button = '<button data-chart="{}" data-format="{}" title="Download this figure">{}</button>'
        buttons = joined(html(button, key, kind, kind.upper()) for kind in ("svg", "png"))
        view(html('<div class="tools">{}</div>', buttons), key=f"save-{key}")
