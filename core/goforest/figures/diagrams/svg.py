"""Boxes and lines as SVG, for the GO graph and for trees. Labels scale with the picture, so they never collide."""

import itertools
import textwrap
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from goforest.figures.diagrams.layout import GAP, Layout, Link, lay_out
from goforest.figures.html.markup import html, joined

INK = "#1d2429"
WIDTH, LINE, BETWEEN_LAYERS, MARGIN = 142, 14, 28, 8
SCREEN = 990  # the width that a page has for a diagram at 1280 by 720
LETTERS = 24
_TOOLS = {
    "in": ("Zoom in, or Ctrl + scroll", "+"),
    "out": ("Zoom out, or Ctrl + scroll", "−"),
    "fit": ("Show the whole diagram", "Fit"),
    "full": ("Fill the screen", "Full screen"),
    "svg": ("Download this diagram", "SVG"),
    "png": ("Download this diagram", "PNG"),
}


class Box(NamedTuple):
    id: str
    head: str
    text: str
    foot: str = ""
    fill: str = "#ffffff"
    ink: str = INK
    mix: Sequence[tuple[str, float]] = ()  # a bar of (colour, amount)
    tip: str = ""
    pick: str = ""  # what a click reports
    dashed: bool = False
    selected: bool = False

    @property
    def lines(self) -> list[str]:
        return textwrap.wrap(self.text, LETTERS, max_lines=9, placeholder="…")

    @property
    def height(self) -> int:
        return 9 + LINE * (bool(self.head) + len(self.lines) + bool(self.foot)) + 10 * bool(self.mix)


class Line(NamedTuple):
    colour: str = INK
    dash: str = "none"
    width: float = 1.2
    label: str = ""
    arrow: bool = False  # towards the upper box


LegendItem = tuple[Line | Box | Sequence[str], str]
"""A sample (a line, a box, or the colours of a scale) and what it means."""


def draw(
    boxes: Sequence[Box],
    lines: Mapping[Link, Line],
    legend: Sequence[LegendItem],
    name: str,
    per_layer: Sequence[int | None] = (None,),
    hint: str = "",
) -> Markup:
    """A framed SVG under its legend, with buttons that diagram.js brings to life.

    per_layer: limits on the boxes side by side. The first that fits a screen is taken, or else the last.
    """
    for most in per_layer:
        layout = lay_out(tuple(box.id for box in boxes), tuple(lines), WIDTH, most)
        span = max(x + (WIDTH + GAP) / 2 * isinstance(spot, str) for spot, x in layout.x.items())
        if span <= SCREEN:
            break
    width = max(span, 520)
    key, start = _legend(legend, min(width, SCREEN))
    heights = [0] * (max(layout.layer.values()) + 1)
    for box in boxes:
        heights[layout.layer[box.id]] = max(heights[layout.layer[box.id]], box.height)
    tops = list(itertools.accumulate((height + BETWEEN_LAYERS for height in heights), initial=start))
    by_id = {box.id: box for box in boxes}
    graph = [_line(link, line, layout, by_id[link[0]], tops, heights) for link, line in lines.items()]
    graph += [_box(box, layout.x[box.id], tops[layout.layer[box.id]]) for box in boxes]
    height = tops[-1] - BETWEEN_LAYERS + MARGIN
    centred = html('<g transform="translate({:.1f})">{}</g>{}', (width - span) / 2, joined(graph), key)
    return framed(paper(centred, width, height, name), name, hint or "Drag to move")


def paper(content: Markup, width: float, height: int, label: str) -> Markup:
    """A stand-alone SVG with a white background."""
    return html(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0:.0f} {1}" width="{0:.0f}" height="{1}" '
        'role="{5}" aria-label="{2}" '
        'font-family="Source Sans, Helvetica, Arial, sans-serif" font-size="12" fill="{3}">'
        '<rect class="paper" width="{0:.0f}" height="{1}" fill="#fff"/>{4}</svg>',
        width,
        height,
        label,
        INK,
        content,
        "group" if "tabindex=" in content else "img",  # a screen reader does not look into an image
    )


def framed(svg: Markup, name: str, hint: str, *, movable: bool = True) -> Markup:
    """An SVG with its buttons. `name` is that of the downloaded file. One that is not `movable` is shown whole."""
    tools = _TOOLS if movable else {do: _TOOLS[do] for do in ("full", "svg", "png")}
    return html(
        '<div class="diagram{}" data-name="{}"><div class="tools"><small>{}</small>{}</div>'
        '<div class="port">{}</div></div>',
        "" if movable else " still",
        name,
        hint,
        joined(html('<button data-do="{}" title="{}">{}</button>', do, *tool) for do, tool in tools.items()),
        svg,
    )


def text_length(text: str) -> float:
    """A generous guess at the width of a text in 12 px letters."""
    return sum(
        4 if c in "ijlftr .,:;-()" else 12 if c in "mwMW" or ord(c) > 0x2E80 else 8.4 if c.isupper() else 6.8
        for c in text
    )


def _text(text: str, y: float, style: str = "") -> Markup:
    length = min(
        0.88 * text_length(text), WIDTH - 8
    )  # a long line gets a set length, so that no font overflows the box
    squeeze = f' textLength="{length:.0f}" lengthAdjust="spacingAndGlyphs"' if length > 0.8 * WIDTH else ""
    return html('<text x="{}" y="{}" {}>{}</text>', WIDTH / 2, y, Markup(style + squeeze), text)


def _frame(box: Box, width: int, height: int) -> Markup:
    return html(
        '<rect class="{}" width="{}" height="{}" rx="5" fill="{}" stroke="#66727a" stroke-dasharray="{}"/>',
        "box selected" if box.selected else "box",  # the page's style outlines it, so downloads do not
        width,
        height,
        box.fill,
        "4 3" if box.dashed else "none",
    )


def _box(box: Box, x: float, top: float) -> Markup:
    # Of a box with three parts, the name is what to read first.
    texts = [(box.head, "")] if box.head else []
    texts += [(line, 'font-weight="600"' if box.head else "") for line in box.lines]
    texts += [(box.foot, "" if box.head else 'font-weight="600"')] if box.foot else []
    parts = [_text(text, 15 + LINE * i, style) for i, (text, style) in enumerate(texts)]
    left, total = 8.0, sum(amount for _, amount in box.mix)
    for colour, amount in box.mix:
        length = (WIDTH - 16) * amount / (total or 1)
        parts.append(
            html(
                '<rect x="{:.1f}" y="{}" width="{:.1f}" height="6" fill="{}"/>',
                left,
                box.height - 12,
                length,
                colour,
            )
        )
        left += length
    return html(
        '<g transform="translate({:.1f} {})" text-anchor="middle" fill="{}"{}><title>{}</title>{}{}</g>',
        x - WIDTH / 2,
        top,
        box.ink,
        html(' data-pick="{}" tabindex="0" role="button"', box.pick) if box.pick else "",
        box.tip or box.text,
        _frame(box, WIDTH, box.height),
        joined(parts),
    )


def _stroke(path: str, line: Line) -> Markup:
    return html(
        '<path d="{}" fill="none" stroke="{}" stroke-width="{}" stroke-dasharray="{}"/>',
        path,
        line.colour,
        line.width,
        line.dash,
    )


def _line(
    link: Link, line: Line, layout: Layout, upper: Box, tops: Sequence[int], heights: Sequence[int]
) -> Markup:
    """Curves run only between layers, and straight stretches only where a layer has left room, so no box is crossed."""
    spots, level = layout.passes[link], layout.layer[link[0]]
    xs = [layout.x[spot] for spot in spots]
    xs[0] += max(-0.38 * WIDTH, min(0.38 * WIDTH, (xs[1] - xs[0]) / 5))
    xs[-1] += max(-0.3 * WIDTH, min(0.3 * WIDTH, (xs[-2] - xs[-1]) / 8))
    start = tops[level] + upper.height
    path = f"M{xs[0]:.1f} {start + 5 * line.arrow}"
    for step, (x0, x1) in enumerate(itertools.pairwise(xs), level):
        y0, y1 = tops[step] + heights[step] + 5, tops[step + 1]
        path += f"V{y0}C{x0:.1f} {(y0 + y1) / 2} {x1:.1f} {(y0 + y1) / 2} {x1:.1f} {y1}"
    arrow = (
        html('<path d="M{:.1f} {}l-3.5 7h7z" fill="{}"/>', xs[0], start, line.colour) if line.arrow else ""
    )
    label = html(
        '<text x="{:.1f}" y="{}" text-anchor="middle" stroke="#fff" stroke-width="5" '
        'paint-order="stroke">{}</text>',
        xs[-1],
        tops[layout.layer[link[1]]] - 6,
        line.label,
    )
    return _stroke(path, line) + arrow + (label if line.label else "")


def _legend(items: Sequence[LegendItem], width: float) -> tuple[Markup, int]:
    """The legend, and where it ends. It stands on top, where it is seen however tall the diagram is."""
    parts: list[Markup] = []
    x, y = float(MARGIN), MARGIN
    for sample, meaning in items:
        if isinstance(sample, Line):
            drawn, size = _stroke("M0 6h24", sample), 24
        elif isinstance(sample, Box):
            drawn, size = _frame(sample, 20, 12), 20
        else:
            swatches = (
                html('<rect x="{}" width="12" height="12" fill="{}"/>', 12 * i, c)
                for i, c in enumerate(sample)
            )
            drawn, size = joined(swatches), 12 * len(sample)
        if x + size + text_length(meaning) > width and parts:
            x, y = MARGIN, y + 20
        entry = '<g class="legend" transform="translate({:.0f} {})">{}<text x="{}" y="10">{}</text></g>'
        parts.append(html(entry, x, y, drawn, size + 5, meaning))
        x += size + text_length(meaning) + 14
    return joined(parts), y + 26
