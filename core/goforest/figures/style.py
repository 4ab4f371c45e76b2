"""What all figures share. Colours read well on light and dark pages; text and grids take the page's."""

import html
import itertools
import textwrap
from typing import Any

import numpy as np
import plotly.graph_objects as go

from goforest.data.class_order import background_of, shown_order

ACCENT = "#1b8a6b"
GREY = "#8a939b"
FAINT = "rgba(138, 147, 155, 0.35)"
SCORE_SCALE = ["#fff7bc", "#fed976", "#feb24c", "#fd8d3c", "#ef4f2f", "#c4161c"]
FDR_SCALE = ["#b3b9c2", "#8fb2f0", "#6f7cf2", "#8a2fe0"]  # no colour of it can be taken for a score's
SHARE_SCALE = ["#eef7f3", "#8fd0b9", ACCENT]
SELECTION = (
    "gf-selection"  # names the trace or annotation that marks what is selected, which downloads leave out
)

_READABLE = {"size": 12}  # on a projector; Streamlit's own size for a plot's letters is smaller

# Two palettes that colour-blind readers can tell apart.
_OKABE_ITO = ["#d55e00", "#1f83c4", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
_TOL = ["#aa4499", "#999933", "#44aa99"]


def class_colours(y: np.ndarray) -> dict[str, str]:
    """Each class's colour, in the order in which classes are shown: so red for up, and blue for down.

    The background is grey, and so is a class with over two thirds of the genes.
    """
    colours = dict(zip(shown_order(y), itertools.cycle(_OKABE_ITO + _TOL)))
    last = list(colours)[-1]
    if last == background_of(y) or np.mean(y == last) > 2 / 3:
        colours[last] = GREY
    return colours


def plain(text: object, width: int | None = None, lines: int | None = None) -> str:
    """Users' text, safe for any plotly label, and wrapped to at most `lines` lines of `width` characters."""
    parts = textwrap.wrap(str(text), width, max_lines=lines, placeholder="…") if width else [str(text)]
    return "<br>".join(html.escape(part, quote=False).replace("%{", "%&#123;") for part in parts)


def finish(figure: go.Figure, height: int = 380, **layout: Any) -> go.Figure:
    """Give a figure the common margins and legend. `layout` overrides them."""
    figure.update_layout(
        template="none",
        height=height,
        margin={"l": 10, "r": 10, "t": 36, "b": 10},
        font=_READABLE,
        legend={"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "font": _READABLE},
        legend_title_font=_READABLE,
        hoverlabel={"align": "left", "font": _READABLE},
        coloraxis={"colorbar": {"tickfont": _READABLE}},
    )
    figure.update_xaxes(automargin=True, tickfont=_READABLE)
    figure.update_yaxes(automargin=True, tickfont=_READABLE)
    return figure.update_layout(**layout)
