"""A combination as an SVG figure: a two by two of genes, with those in its corner named. A triple gets two."""

from itertools import product

from markupsafe import Markup

from goforest.data import Dataset
from goforest.data.members import class_genes, measure_of
from goforest.enrichment.findings import Combination
from goforest.figures.diagrams.svg import INK, framed, paper
from goforest.figures.diagrams.text import BOLD, CENTRED, LINE, MARGIN, RIGHT, SOFT, cut, foot, text_at, wrap
from goforest.figures.diagrams.themes import GENE, GENES_HEADS, WIDTH, gene_lines
from goforest.figures.file_names import file_name
from goforest.figures.html.markup import html, joined, probability
from goforest.figures.style import class_colours
from goforest.phrases import count

LEFT, CELL, HEIGHT, GAP = 220, 200, 62, 5  # where the cells begin, and their size
TITLE, NAME = 16, 13.5  # font sizes
ABSENT = "not annotated"


def combination_title(combination: Combination) -> str:
    """Names often hold "and" and commas themselves, so a plus sign joins them."""
    return " + ".join(combination.names)


def combination_svg(dataset: Dataset, combination: Combination, width: int = WIDTH) -> Markup:
    """A stand-alone SVG on white paper. `width` is in pixels, from 860."""
    colour, title = class_colours(dataset.y)[combination.label], combination_title(combination)
    lines = wrap(title, width - 2 * MARGIN - 18, TITLE)
    parts = [html('<circle cx="{}" cy="19" r="5.5" fill="{}"/>', MARGIN + 6, colour)]
    parts += [text_at(MARGIN + 18, 24 + 21 * i, line, TITLE, BOLD) for i, line in enumerate(lines)]
    y = 24.0 + 21 * len(lines)
    label = cut(" · ".join(filter(None, [dataset.group, combination.label])), width / 2, NAME)
    p = probability(combination.p_adjusted)
    about = f"Each cell: the share of its genes in the class {label}. Adjusted p {p}."
    parts.append(text_at(MARGIN + 18, y, about, NAME, SOFT))
    top = y = y + 12
    for third in [(1,), (0,)] if len(combination.terms) == 3 else [()]:
        table, y = _two_by_two(combination, third, colour, y)
        parts.append(table)

    genes, x = class_genes(dataset, combination.label), LEFT + 2 * (CELL + GAP) + 20
    genes = genes[genes.index.isin(combination.rows)]
    every = "both terms" if len(combination.terms) == 2 else "all three terms"
    parts.append(text_at(x, top + LINE, f"{count(len(genes), 'gene')} of the class with {every}", NAME, BOLD))
    first = top + 2 * LINE + 2
    if measure := measure_of(genes):
        parts.append(text_at(x, first, GENES_HEADS[measure], style=SOFT))
        first += LINE
    named = gene_lines(genes, width - MARGIN - x, int((y - first) // LINE) + 1)
    parts += [text_at(x, first + LINE * i, line, GENE) for i, line in enumerate(named)]
    notes, y = foot(dataset, width, y)
    return paper(joined([*parts, notes]), width, round(y), _in_words(combination))


def combination_figure(dataset: Dataset, combination: Combination, width: int = WIDTH) -> Markup:
    """`combination_svg` for a page, with buttons that download it."""
    name = file_name(dataset, combination.label, *combination.terms)
    return framed(combination_svg(dataset, combination, width), name, "", movable=False)


def _in_words(combination: Combination) -> str:
    return (
        f"{combination_title(combination)}: {combination.in_class.flat[-1]:,} of the "
        f"{count(combination.genes.flat[-1], 'gene')} with these terms are in the class {combination.label}"
    )


def _two_by_two(
    combination: Combination, third: tuple[int, ...], colour: str, y: float
) -> tuple[Markup, float]:
    """The first term down and the second across, for one state of the third term if there is one; and where it ends."""
    parts = []
    if third:
        among = f"Among genes {'' if third[0] else 'not annotated '}with {combination.names[2]}"
        y += LINE + 4
        parts.append(text_at(MARGIN, y, cut(among, LEFT + 2 * CELL, NAME), NAME, BOLD))
    across, down = (
        wrap(combination.names[1], CELL, NAME),
        wrap(combination.names[0], LEFT - MARGIN - 10, NAME),
    )
    y += LINE * len(across) + 8
    for place, (heads, sides, style) in enumerate([(across, down, BOLD), ([ABSENT], [ABSENT], SOFT)]):
        x, middle = LEFT + place * (CELL + GAP) + CELL / 2, y + place * (HEIGHT + GAP) + HEIGHT / 2
        for i, line in enumerate(heads, 1 - len(heads)):
            parts.append(text_at(x, y - 7 + LINE * i, line, NAME, style + CENTRED))
        for i, line in enumerate(sides):
            parts.append(
                text_at(LEFT - 10, middle + 13 + LINE * (i - len(sides) / 2), line, NAME, style + RIGHT)
            )
    for row, column in product((0, 1), repeat=2):
        has = (1 - row, 1 - column, *third)
        cell = _cell(int(combination.in_class[has]), int(combination.genes[has]), colour, all(has))
        x, top = LEFT + column * (CELL + GAP), y + row * (HEIGHT + GAP)
        parts.append(html('<g transform="translate({} {:.0f})">{}</g>', x, top, cell))
    return joined(parts), y + 2 * (HEIGHT + GAP)


def _cell(in_class: int, genes: int, colour: str, is_corner: bool) -> Markup:
    share = in_class / max(genes, 1)
    frame = html(
        '<rect width="{}" height="{}" rx="6" fill="{}" fill-opacity="{}" stroke="{}" stroke-width="2"/>',
        *(CELL, HEIGHT, *((colour, 0.14, colour) if is_corner else (INK, 0.05, "none"))),
    )
    if not genes:
        return frame + text_at(10, 35, "no genes", NAME, SOFT)
    bar = '<rect x="10" y="47" width="{:.1f}" height="8" rx="2" fill="{}" fill-opacity="{}"/>'
    return joined(
        [
            frame,
            text_at(10, 22, f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}", 19, BOLD),
            text_at(10, 40, f"{in_class:,} of {count(genes, 'gene')}", NAME),
            html(bar, CELL - 20, INK, 0.1),
            html(bar, (CELL - 20) * share, colour, 1),
        ]
    )
