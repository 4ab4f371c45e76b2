"""A short rule as genes flowing through its conditions, in class colours, with the genes at the end named."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from markupsafe import Markup

from goforest.explain.paths import Condition
from goforest.explain.short import ShortRule
from goforest.figures.diagrams.svg import framed, paper, text_length
from goforest.figures.diagrams.text import BOLD, CENTRED, MARGIN, RIGHT, SOFT, cut, foot, text_at, wrap
from goforest.figures.diagrams.themes import expected_text
from goforest.figures.html.markup import html, joined
from goforest.figures.rules.words import LUCK, Wording, percent
from goforest.phrases import count

WIDTH = 560
ROOM = WIDTH - 2 * MARGIN
WIDEST, NARROWEST, BAR = 300, 60, 26
LARGE, MEDIUM, SMALL = 22, 17, 14  # font sizes
CHIP_LINES = 3

Segments = dict[str, tuple[float, float]]  # where each class's part of a bar begins and ends


def flow_figure(
    wording: Wording, rule: ShortRule, stages: Sequence[np.ndarray], label: str, name: str
) -> Markup:
    """`stages` has the rows of all genes, and then those that are left after each condition."""
    dataset = wording.dataset
    colours = {label: wording.colours[label]} | wording.colours  # the rule's class comes first
    counts = [{each: int((dataset.y[rows] == each).sum()) for each in colours} for rows in stages]
    bars = [_segments(stage, len(dataset.y)) for stage in counts]
    spelt_out = {label: f"{label}: {dataset.class_names[label]}"} if label in dataset.class_names else {}
    key, y = _legend(colours, spelt_out, MARGIN)
    parts = [key, _bar(bars[0], counts[0], colours, wording, y)]
    for step, condition in enumerate(rule.conditions):
        lines = _lines(wording, condition, "" if step == 0 else "and")
        top, y = y + BAR, y + BAR + 34 + (LARGE + 4) * len(lines)
        parts.append(_streams(bars[step], bars[step + 1], colours, top, y))
        parts += [
            text_at(WIDTH / 2, top + 12 + (LARGE + 4) * place, line, LARGE, CENTRED + BOLD)
            for place, line in enumerate(lines, 1)
        ]
        parts.append(_bar(bars[step + 1], counts[step + 1], colours, wording, y))
    ending, y = _ending(wording, rule, colours, y + BAR + 8)
    note, y = foot(dataset, WIDTH, y, f"Counted on all {dataset.nouns.genes}. Bars narrow on a log scale.")
    about = f"{wording.text(rule.conditions)}: {wording.result(rule, label)}"
    return framed(paper(joined([*parts, ending, note]), WIDTH, round(y), about), name, "", movable=False)


def _lines(wording: Wording, condition: Condition, joiner: str) -> list[str]:
    """A long name is cut short, but never the bound that follows it."""
    before, name, after = wording.parts(condition)
    words = [joiner, before, cut(name, (1.8 if after else 2.5) * ROOM, LARGE), after]
    return wrap(" ".join(words), ROOM, LARGE, 4)


def _segments(counts: Mapping[str, int], n_all: int) -> Segments:
    total = sum(counts.values())
    width = NARROWEST + (WIDEST - NARROWEST) * np.log(max(1, total)) / np.log(n_all)
    edges = (WIDTH - width) / 2 + width * np.cumsum([0, *counts.values()]) / max(1, total)
    return dict(zip(counts, itertools.pairwise(edges.tolist()), strict=True))


def _bar(
    bar: Segments, counts: Mapping[str, int], colours: Mapping[str, str], wording: Wording, y: float
) -> Markup:
    label, total, edges = next(iter(colours)), sum(counts.values()), list(bar.values())
    left, right, baseline = edges[0][0] - 8, edges[-1][1] + 8, y + BAR - 7
    template = '<rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"><title>{}: {:,}</title></rect>'
    parts = [html(template, x0, y, x1 - x0, BAR, colours[c], c, counts[c]) for c, (x0, x1) in bar.items()]
    share = cut(f"{percent(counts[label] / max(1, total))} {label}", WIDTH - right, MEDIUM)
    genes = text_at(left, baseline, count(total, wording.dataset.nouns.gene), MEDIUM, RIGHT)
    return joined([*parts, genes, text_at(right, baseline, share, MEDIUM, BOLD)])


def _streams(
    upper: Segments, lower: Segments, colours: Mapping[str, str], top: float, bottom: float
) -> Markup:
    template = (
        '<path d="M{0:.1f} {4}C{0:.1f} {6} {2:.1f} {6} {2:.1f} {5}H{3:.1f}C{3:.1f} {6} {1:.1f} {6} {1:.1f} {4}z" '
        'fill="{7}" opacity="0.25"/>'
    )
    middle = (top + bottom) / 2
    return joined(html(template, *upper[c], *lower[c], top, bottom, middle, colours[c]) for c in colours)


def _ending(wording: Wording, rule: ShortRule, colours: Mapping[str, str], y: float) -> tuple[Markup, float]:
    """The verdict, the class's genes, and a line of the others."""
    label, dataset = next(iter(colours)), wording.dataset
    verb, luck = "is" if rule.hits == 1 else "are", "" if rule.beyond_luck else f" {LUCK}"
    chance = f"chance would give {expected_text(rule.expected)}"
    verdict = f"{rule.hits:,} of {len(rule.rows):,} {verb} {label}; {chance}.{luck}"
    parts = []
    for line in wrap(verdict, ROOM, MEDIUM):
        y += MEDIUM + 4
        parts.append(text_at(WIDTH / 2, y, line, MEDIUM, CENTRED + BOLD))
    members = [(name, colours[label]) for name in wording.members(rule.rows, label)]
    others = [
        (name, colours[other]) for other in list(colours)[1:] for name in wording.members(rule.rows, other)
    ]
    y += 10
    for genes, size, most in ((members, MEDIUM, CHIP_LINES), (others, SMALL, 1)):
        chips, y = _chips(
            genes, size, most, y, "more" if genes is members else f"other {dataset.nouns.genes}"
        )
        parts.append(chips)
    return joined(parts), y


def _chips(
    genes: Sequence[tuple[str, str]], size: int, most: int, y: float, rest: str
) -> tuple[Markup, float]:
    """Names on their class's colour, in at most `most` centred lines; and a count of those that do not fit."""

    def width(text: str) -> float:
        return text_length(text) * size / 12 + 16

    lines: list[list[tuple[str, str]]] = []
    for place, (name, colour) in enumerate(genes):
        name = cut(name, ROOM / 2, size)
        left_out = f"+ {len(genes) - place:,} {rest}"
        spare = width(left_out) if len(lines) == most and place < len(genes) - 1 else 0
        if lines and sum(width(text) for text, _ in lines[-1]) + width(name) + spare <= ROOM:
            lines[-1].append((name, colour))
        elif len(lines) < most:
            lines.append([(name, colour)])
        else:
            lines[-1].append((left_out, "none"))
            break
    parts = []
    template = '<rect x="{:.0f}" y="{}" width="{:.0f}" height="{}" rx="5" fill="{}" fill-opacity="0.25" stroke="{}"/>'
    for line in lines:
        x = (WIDTH - sum(width(text) for text, _ in line)) / 2
        for text, colour in line:
            parts.append(html(template, x + 2, y, width(text) - 4, size + 8, colour, colour))
            parts.append(text_at(x + width(text) / 2, y + size + 1, text, size, CENTRED))
            x += width(text)
        y += size + 13
    return joined(parts), y


def _legend(colours: Mapping[str, str], meanings: Mapping[str, str], y: float) -> tuple[Markup, float]:
    parts, x = [], float(MARGIN)
    for label, colour in colours.items():
        name = cut(meanings.get(label, label), ROOM / 2, SMALL)
        width = 32 + text_length(name) * SMALL / 12
        if x + width > WIDTH:
            x, y = MARGIN, y + 20
        parts.append(html('<rect x="{:.0f}" y="{}" width="13" height="13" fill="{}"/>', x, y - 6, colour))
        parts.append(text_at(x + 18, y + 5, name, SMALL, SOFT))
        x += width
    return joined(parts), y + 18
