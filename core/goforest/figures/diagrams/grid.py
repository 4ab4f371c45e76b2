"""Several groups' findings as one SVG figure: themes by groups, with a dot wherever a term is significant."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from goforest.data import Dataset
from goforest.data.members import SEPARATOR
from goforest.enrichment.comparison import ComparedTerm, compare_groups, usual_themes
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.findings import Findings
from goforest.figures.diagrams.svg import INK, framed, paper, text_length
from goforest.figures.diagrams.text import (
    BOLD,
    CENTRED,
    LINE,
    MARGIN,
    RIGHT,
    SMALL,
    SOFT,
    cut,
    fits,
    foot,
    text_at,
    wrap,
)
from goforest.figures.diagrams.themes import WIDTH, expected_text, theme_key
from goforest.figures.file_names import file_name
from goforest.figures.html.markup import html, joined, probability
from goforest.figures.style import class_colours
from goforest.phrases import count, some

ROW, NAME = 20, 13.5
NARROWEST, WIDEST = 19, 170  # of a column
LEAST_FOR_NAMES, LONGEST_HEAD = 270, 170
SMALLEST, LARGEST = 3.0, 9.0  # of a dot's radius
FULL_SIZE = 45  # genes; if dots grew beyond it, broad terms would dwarf the telling ones
SLANT = 55  # degrees, for groups' names that do not fit above their columns
SHADES = {1e-6: ("10⁻⁶", 1.0), 1e-3: ("0.001", 0.55), FDR_LEVEL: (f"{FDR_LEVEL:g}", 0.15)}  # by FDR
POINTING = {"up": -1, "high": -1, "down": 1, "low": 1}


class _Layout(NamedTuple):
    """Where the columns begin, and how wide each and the whole figure are."""

    left: float
    column: float
    width: float
    slanted: bool

    def centre(self, place: int) -> float:
        return self.left + self.column * (place + 0.5)


class _Marks(NamedTuple):
    """How a result is drawn: its class gives colour and shape, its genes the area, and its FDR the shade."""

    colours: dict[str, str]
    most_genes: int

    @property
    def by_class(self) -> bool:
        return len(set(self.colours.values())) > 1

    def draw(self, x: float, y: float, label: str, n_genes: int, fdr: float) -> Markup:
        radius, colour = (
            max(SMALLEST, LARGEST * math.sqrt(min(1, n_genes / self.most_genes))),
            self.colours[label],
        )
        shade = next((shade for most, (_, shade) in SHADES.items() if fdr <= most), SHADES[FDR_LEVEL][1])
        paint = html('class="box" fill="{0}" fill-opacity="{1}" stroke="{0}"', colour, shade)
        if not self.by_class or label not in POINTING:
            return html('<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}" {}/>', x, y, radius, paint)
        tip, half = POINTING[label] * radius, 1.1 * radius
        return html(
            '<path d="M{:.1f} {:.1f}l{:.1f} {:.1f}h{:.1f}z" {}/>',
            x,
            y + tip,
            half,
            -2 * tip,
            -2 * half,
            paint,
        )


def grid_svg(
    groups: Mapping[str, Findings],
    *,
    per_class: int | None = None,
    width: int = WIDTH,
    selected: tuple[str, str, str] | None = None,
) -> Markup:
    """A stand-alone SVG on white paper.

    per_class: how many themes each class of each group brings; by default, about a screenful in all.
    width: in pixels, from 600. The figure is wider if its columns need that.
    selected: the group, class and term that a page marks. The mark is no part of the file.
    """
    datasets = [findings.dataset for findings in groups.values()]
    per_class = per_class or usual_themes(groups)
    rows = compare_groups(groups, per_class)
    layout = _lay_out(list(groups), rows, width)
    marks = _Marks(
        _colours(datasets),
        min(FULL_SIZE, max([1, *(result["annotated_in_class"] for row in rows for result in row.results)])),
    )
    heads, y = _heads(groups, layout, ROW * len(rows), selected[0] if selected else None)
    parts, places = [heads], {name: place for place, name in enumerate(groups)}
    for row in rows:
        parts.append(_row(row, y + ROW / 2, layout, places, marks, selected))
        y += ROW
    note = f"No term passes at FDR {FDR_LEVEL:.0%} in any group."
    if rows:
        legend, y = _legend(marks, layout.width, y + 20)
        parts.append(legend)
        note = (
            f"Rows: up to {count(per_class, 'theme')} from each {'class of each ' if marks.by_class else ''}group, "
            f"the strongest. No mark: the term does not pass at FDR {FDR_LEVEL:.0%} there, which is no test of a "
            "difference."
        )
    notes, y = foot(datasets[0], layout.width, y, note)
    return paper(joined([*parts, notes]), layout.width, round(y), f"Themes by groups of {datasets[0].name}")


def grid_figure(groups: Mapping[str, Findings], *, hint: str = "", **options: Any) -> Markup:
    """`grid_svg` for a page, with buttons that download it."""
    name = file_name(replace(next(iter(groups.values())).dataset, group=""), "themes by groups")
    return framed(grid_svg(groups, **options), name, hint, movable=False)


def column_pick(group: str) -> str:
    """What a click on a group's column reports."""
    return json.dumps([group])


def read_pick(pick: str) -> dict[str, str | None]:
    """What a click selects. A column has no class and no term."""
    return dict(zip_longest(("group", "label", "term"), json.loads(pick)))


def _colours(datasets: Sequence[Dataset]) -> dict[str, str]:
    """Plain lists have one class each, named after the list. Their columns tell them apart, so they share a colour."""
    labels = {label for dataset in datasets for label in dataset.foreground}
    colours = class_colours(np.concatenate([dataset.y for dataset in datasets]))
    colours = {label: colour for label, colour in colours.items() if label in labels}
    if all(len(dataset.foreground) == 1 for dataset in datasets) and labels.isdisjoint(POINTING):
        return dict.fromkeys(colours, next(iter(colours.values())))
    return colours


def _lay_out(names: Sequence[str], rows: Sequence[ComparedTerm], width: int) -> _Layout:
    """Long term names give way, so that the groups' names can stay level."""
    wanted = max((text_length(row.lead["name"] + _source(row)) * NAME / 12 for row in rows), default=0)
    left = min(max(wanted + 2 * MARGIN, LEAST_FOR_NAMES), 0.48 * width)
    level = 2 + SMALL / 12 * max(text_length(word) for name in names for word in [*name.split(), "0,000"])
    if (most := width - MARGIN - level * len(names)) >= min(left, 0.33 * width):
        left = min(left, most)
        column = min(max(WIDEST, level), (width - MARGIN - left) / len(names))
        if not any(line.endswith("…") for name in names for line in wrap(name, column, SMALL)):
            return _Layout(left, column, width, False)
    right = MARGIN + _head_length(names) * math.cos(math.radians(SLANT))
    column = min(WIDEST, max(NARROWEST, (width - right - left) / len(names)))
    left = max(LEAST_FOR_NAMES, width - right - column * len(names))
    return _Layout(left, column, left + column * len(names) + right, True)


def _head_length(names: Sequence[str]) -> float:
    return min(LONGEST_HEAD, max(text_length(name) for name in names) * SMALL / 12 + 1)


def _heads(
    groups: Mapping[str, Findings], layout: _Layout, body: float, selected: str | None
) -> tuple[Markup, float]:
    """The groups' names and columns, and where the rows begin."""
    if layout.slanted:
        top = 20 + _head_length(list(groups)) * math.sin(math.radians(SLANT))
    else:
        top = 8 + LINE * (1 + max(len(wrap(name, layout.column, SMALL)) for name in groups))
    parts = [] if layout.slanted else [text_at(layout.left - 8, top - 6, "Genes", style=RIGHT + SOFT)]
    for place, (name, findings) in enumerate(groups.items()):
        x, n_genes = layout.centre(place), int(np.isin(findings.dataset.y, findings.dataset.foreground).sum())
        if layout.slanted:
            turned = html(' transform="rotate({} {:.0f} {:.0f})"', -SLANT, x + 2, top - 5)
            texts = [text_at(x + 2, top - 5, cut(name, LONGEST_HEAD, SMALL), style=BOLD + turned)]
        else:
            lines = enumerate(reversed(wrap(name, layout.column, SMALL)), 1)
            texts = [text_at(x, top - 6 - LINE * i, line, style=BOLD + CENTRED) for i, line in lines][::-1]
            texts.append(text_at(x, top - 6, f"{n_genes:,}", style=SOFT + CENTRED))
        begin = top if layout.slanted else 3
        parts.append(
            html(
                '<g data-pick="{}" tabindex="0" role="button"><title>{}: {}</title>'
                '<rect class="row{}" x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{:.0f}" rx="5" fill="none"/>'
                '<path d="M{:.1f} {:.0f}v{}" stroke="{}" opacity="0.1"/>{}</g>',
                *(column_pick(name), name, count(n_genes, "gene"), " selected" if name == selected else ""),
                *(x - layout.column / 2, begin, layout.column, top + body + 2 - begin),
                *(x, top, body, INK, joined(texts)),
            )
        )
    return joined(parts), top


def _source(row: ComparedTerm) -> str:
    return f" · {row.lead['source']}" if row.lead.get("source") else ""


def _row(
    row: ComparedTerm,
    y: float,
    layout: _Layout,
    places: Mapping[str, int],
    marks: _Marks,
    selected: tuple[str, str, str] | None,
) -> Markup:
    name, source, room = row.lead["name"], _source(row), layout.left - MARGIN - 8
    size = NAME if fits(name + source, room, NAME) else SMALL
    label = html(
        '{}<tspan fill-opacity="0.72">{}</tspan>', cut(name, room - text_length(source), size), source
    )
    alike = f". It also stands for {some(row.alike)}" if row.alike else ""
    parts = [
        html(
            '<g><title>{} ({}){}</title>{}</g><path d="M{:.0f} {:.0f}h{:.0f}" stroke="{}" opacity="0.1" '
            'pointer-events="none"/>',
            *(name, row.lead["term"], alike, text_at(layout.left - 8, y + 4, label, size, RIGHT)),
            *(layout.left, y, layout.column * len(places), INK),
        )
    ]
    for result in row.results:
        group, label_of_class = result["group"], result["class"]
        beside = [other["class"] for other in row.results if other["group"] == group]
        step = min(2 * LARGEST + 2, layout.column / len(beside))
        x = layout.centre(places[group]) + step * (beside.index(label_of_class) - (len(beside) - 1) / 2)
        parts.append(
            html(
                '<g data-pick="{}" data-opens="{}" tabindex="0" role="button"><title>{}</title>'
                '<rect class="row{}" x="{:.1f}" y="{:.0f}" width="{:.1f}" height="{}" rx="5" fill="none"/>{}</g>',
                json.dumps([group, label_of_class, result["term"]]),
                *(theme_key(label_of_class, result["lead_term"]), _about(result)),
                " selected" if (group, label_of_class, result["term"]) == selected else "",
                *(x - step / 2, y - ROW / 2, step, ROW),
                marks.draw(x, y, label_of_class, result["annotated_in_class"], result["fdr"]),
            )
        )
    return joined(parts)


def _about(result: Mapping[Any, Any]) -> str:
    """A dot's tooltip."""
    place = ", ".join(dict.fromkeys([result["group"], result["class"]]))
    lines = [
        f"{place}: {result['name']}",
        f"{result['annotated_in_class']:,} of {count(result['annotated'], 'gene')}, "
        f"{expected_text(result['expected'])} expected, FDR {probability(result['fdr'])}",
        some(result["members"].split(SEPARATOR), 8),
    ]
    if not result["lead"]:
        lines.append(f"In the theme {result['lead_name']}")
    return "\n".join(lines)


def _legend(marks: _Marks, width: float, y: float) -> tuple[Markup, float]:
    first, most = next(iter(marks.colours)), marks.most_genes
    sizes = sorted({math.ceil(most / 9), math.ceil(most / 3), most})
    keys = {
        "Genes": [
            (f"{size} or more" if size == FULL_SIZE else str(size), first, size, 0.0) for size in sizes
        ],
        "FDR at most": [(text, first, most // 2, fdr) for fdr, (text, _) in reversed(SHADES.items())],
    }
    if marks.by_class:
        keys["Class"] = [(cut(label, 150, SMALL), label, most // 2, 0.0) for label in marks.colours]
    parts, x = [], float(MARGIN)
    for title, samples in keys.items():
        for place, (text, label, n_genes, fdr) in enumerate(samples):
            lead_in = 0 if place else text_length(title) + 10
            if x + lead_in + text_length(text) + 30 > width:
                x, y = MARGIN, y + ROW
            if not place:
                parts.append(text_at(x, y + 4, title, style=BOLD))
            x += lead_in
            parts += [marks.draw(x + LARGEST, y, label, n_genes, fdr), text_at(x + 22, y + 4, text)]
            x += text_length(text) + 34
        x += 18
    return joined(parts), y + 10
