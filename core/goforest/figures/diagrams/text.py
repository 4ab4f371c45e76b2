"""Text that fits its place in an SVG figure."""

from markupsafe import Markup

from goforest.data import Dataset
from goforest.figures.diagrams.svg import text_length
from goforest.figures.html.markup import html, joined

MARGIN, LINE = 12, 17
SMALL = 12.5  # a page may shrink a figure a little, and this is then still 12 px
SOFT = Markup(' opacity="0.72"')
BOLD = Markup(' font-weight="600"')
RIGHT = Markup(' text-anchor="end"')
CENTRED = Markup(' text-anchor="middle"')


def text_at(x: float, y: float, text: str, size: float = SMALL, style: str = "") -> Markup:
    return html('<text x="{:.0f}" y="{:.0f}" font-size="{}"{}>{}</text>', x, y, size, style, text)


def fits(text: str, room: float, size: float) -> bool:
    return text_length(text) * size / 12 <= room


def cut(text: str, room: float, size: float) -> str:
    if fits(text, room, size):
        return text
    text = text[:200]
    while text and not fits(f"{text}…", room, size):
        text = text[:-1]
    return f"{text.rstrip()}…"


def wrap(text: str, room: float, size: float, most: int = 3) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and (len(lines) == most or fits(f"{lines[-1]} {word}", room, size)):
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return [cut(line, room, size) for line in lines]


def foot(dataset: Dataset, width: float, y: float, note: str = "") -> tuple[Markup, float]:
    """A note and the releases of the reference data, which a downloaded figure should carry; and where they end."""
    releases = "; ".join(f"{source.name}, {source.release}" for source in dataset.sources if source.release)
    texts = (note, f"Releases: {releases}." if releases else "")
    lines = [line for text in texts for line in wrap(text, width - 2 * MARGIN, SMALL, 5)]
    drawn = (text_at(MARGIN, y + LINE * place, line, style=SOFT) for place, line in enumerate(lines, 1))
    return joined(drawn), y + LINE * len(lines) + 8
