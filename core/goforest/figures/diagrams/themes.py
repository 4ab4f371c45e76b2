"""The findings as one SVG figure: a row for each theme, with its counts, its FDR and its genes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from goforest.data import Dataset
from goforest.data.members import class_genes, is_ranked, measure_of
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.findings import ClassFindings, Findings
from goforest.figures.diagrams.svg import INK, framed, paper, text_length
from goforest.figures.diagrams.text import (
    BOLD,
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
from goforest.figures.file_names import file_name
from goforest.figures.html.markup import html, joined, probability
from goforest.figures.style import class_colours
from goforest.phrases import count

WIDTH, PER_CLASS = 980, 10
GENES_BESIDE = 860  # in a narrower figure, the genes go under the theme's name
BAR, COUNTS, FDR = 100, 128, 62
GENE, NAME = 12.5, 14.5  # font sizes
GENES_HEADS = {
    "score": "Genes that drive it, with score",
    "log_fold": "Genes, with log₂ fold change",
    "": "Genes",
}
RANKED = (
    "The test uses every gene's rank, with no threshold. The counts and names are of a term's genes at that end of "
    "the list, which drive it."
)


class _Columns(NamedTuple):
    """Where the parts of a row begin, and how long a gene makes a bar."""

    width: int
    bar: float
    genes: float | None
    per_gene: float

    @property
    def fdr_end(self) -> float:
        return self.bar + BAR + COUNTS + FDR


def themes_svg(
    findings: Findings,
    *,
    labels: Sequence[str] | None = None,
    terms: Mapping[str, Collection[str]] | None = None,
    per_class: int = PER_CLASS,
    width: int = WIDTH,
    selected: str = "",
) -> Markup:
    """A stand-alone SVG on white paper.

    labels: the classes, by default all but the background.
    terms: by class, the leads to draw, in place of its `per_class` strongest.
    width: in pixels, from 600.
    selected: the `theme_key` of a row that a page marks. The mark is no part of the file.
    """
    dataset, colours = findings.dataset, class_colours(findings.dataset.y)
    classes = [findings.of_class(label) for label in labels or dataset.foreground]
    shown = [
        found.leads[found.leads["term"].isin(terms.get(found.label, ()))]
        if terms
        else found.leads.head(per_class)
        for found in classes
    ]
    most = max(max(leads["annotated_in_class"], default=1) for leads in shown)
    genes = width - MARGIN - round(0.29 * width) if width >= GENES_BESIDE else None
    end = genes - 22 if genes else width - MARGIN
    columns = _Columns(width, end - BAR - COUNTS - FDR, genes, BAR / most)
    parts, y = [], 4.0
    if any(len(leads) for leads in shown):
        parts, y = [_heads(columns, measure_of(dataset.genes))], 24.0
    for found, leads in zip(classes, shown, strict=True):
        colour, named = colours[found.label], class_genes(dataset, found.label)
        parts.append(_class_head(dataset, found, len(leads), colour, width, y))
        y += 31
        by_term = dataset.X[named.index.to_numpy()][:, leads["feature"].to_numpy()].toarray().T == 1
        for lead, has_term in zip(leads.to_dict("records"), by_term, strict=True):
            also = found.also[lead["theme"]]
            row, height = _row(lead, also, named[has_term], colour, columns)
            key = theme_key(found.label, lead["term"])
            mark = html(
                '<rect class="row{}" x="4" width="{}" height="{}" rx="5" fill="none"/>',
                " selected" if key == selected else "",
                width - 8,
                height,
            )
            parts.append(
                html(
                    '<g transform="translate(0 {})" data-pick="{}" tabindex="0" role="button">{}{}</g>',
                    y,
                    key,
                    mark,
                    row,
                )
            )
            y += height
        y += 3
    notes, y = foot(dataset, width, y, RANKED if is_ranked(dataset) else "")
    return paper(joined([*parts, notes]), width, round(y), f"Themes of {dataset.name}")


def themes_figure(findings: Findings, *, hint: str = "", **options: Any) -> Markup:
    """`themes_svg` for a page, with buttons that download it."""
    name = file_name(findings.dataset, "themes")
    return framed(themes_svg(findings, **options), name, hint, movable=False)


def theme_key(label: str, term: str) -> str:
    """What a click on a theme reports."""
    return f"{label} {term}"


def _heads(columns: _Columns, measure: str) -> Markup:
    genes = GENES_HEADS[measure]
    parts = [
        text_at(MARGIN, 17, "Theme" if columns.genes else f"Theme and its {genes.lower()}"),
        html('<rect x="{}" y="8" width="14" height="10" rx="2" fill="{}" opacity="0.55"/>', columns.bar, INK),
        text_at(columns.bar + 19, 17, "Genes at this end" if measure == "score" else "Genes in the class"),
        _tick(columns.bar + 139, 5),
        text_at(columns.bar + 146, 17, "expected"),
        text_at(columns.fdr_end, 17, "FDR", style=RIGHT),
    ]
    if columns.genes:
        parts.append(text_at(columns.genes, 17, genes))
    return html("<g{}>{}</g>", SOFT, joined(parts))


def _tick(x: float, y: float) -> Markup:
    return html('<path d="M{:.1f} {}v16" stroke="{}" stroke-width="2"/>', x, y, INK)


def _class_head(
    dataset: Dataset, found: ClassFindings, n_shown: int, colour: str, width: int, y: float
) -> Markup:
    n_themes, summary = len(found.leads), count(len(found.genes), "gene")
    if is_ranked(dataset) and found.label != dataset.background:
        summary = f"the {summary} at this end"
    if n_themes:
        themes = count(n_themes, "theme")
        summary += f" · {themes}" if n_shown == n_themes else f" · {n_shown} of {themes} shown"
        summary += f" · {count(len(found.unexplained), 'gene')} in no theme"
    else:
        summary += f" · no term passes at FDR {FDR_LEVEL:.0%}"
    meaning = dataset.class_names.get(found.label)
    title = " · ".join(filter(None, [dataset.group, f"{found.label}: {meaning}" if meaning else found.label]))
    return html(
        '<g transform="translate(0 {0})"><rect x="4" y="2" width="{1}" height="26" rx="5" fill="{2}" opacity="0.13"/>'
        '<circle cx="{3}" cy="15" r="5.5" fill="{2}"/><text x="{4}" y="20" font-size="15"><tspan font-weight="700">'
        '{5}</tspan><tspan dx="12" font-size="13">{6}</tspan></text></g>',
        y,
        width - 8,
        colour,
        MARGIN + 6,
        MARGIN + 18,
        cut(title, width - 80 - text_length(summary) * 13 / 12, 16),
        summary,
    )


def _row(
    lead: Mapping[Any, Any], also: Sequence[str], genes: pd.DataFrame, colour: str, columns: _Columns
) -> tuple[Markup, int]:
    """A theme, and its height."""
    name, room = lead["name"] or lead["term"], columns.bar - MARGIN - 10
    lines = [(line, NAME, BOLD) for line in wrap(name, room, NAME)]
    if others := " · ".join(filter(None, [lead.get("source"), f"also {also[0]}" if also else ""])):
        for other in also[1:]:
            if fits(f"{others} · {other}", room, SMALL):
                others += f" · {other}"
        lines.append((cut(others, room, SMALL), SMALL, SOFT))
    if columns.genes:
        genes_x, genes_line = columns.genes, 0
        named = gene_lines(genes, columns.width - MARGIN - columns.genes, 2)
    else:
        genes_x, genes_line = MARGIN, max(len(lines), 2)
        named = gene_lines(genes, columns.width - 2 * MARGIN, 1)
    height = 6 + LINE * max(2, len(lines), genes_line + len(named))
    first = 16 if len(lines) > 1 or not columns.genes else 24
    observed, expected, counts = lead["annotated_in_class"], lead["expected"], columns.bar + BAR + 10
    parts = [
        html("<title>{} ({}): {}</title>", name, lead["term"], count(lead["terms"], "significant term")),
        *(text_at(MARGIN, first + LINE * i, *line) for i, line in enumerate(lines)),
        html(
            '<rect x="{}" y="14" width="{:.1f}" height="12" rx="2" fill="{}"/>',
            columns.bar,
            observed * columns.per_gene,
            colour,
        ),
        _tick(columns.bar + expected * columns.per_gene, 12),
        text_at(counts, 16, f"{observed:,} of {lead['annotated']:,} genes", 13, BOLD),
        text_at(counts, 16 + LINE, f"{expected_text(expected)} expected", style=SOFT),
        text_at(columns.fdr_end, 24, probability(lead["fdr"]), 13, RIGHT),
        *(text_at(genes_x, 16 + LINE * i, line, GENE) for i, line in enumerate(named, genes_line)),
        html('<path d="M{} {}H{}" stroke="{}" opacity="0.1"/>', MARGIN, height, columns.width - MARGIN, INK),
    ]
    return joined(parts), height


def expected_text(expected: float) -> str:
    """An expected number of genes, with no more digits than it deserves."""
    return "under 0.1" if expected < 0.1 else f"{expected:.1f}" if expected < 10 else f"{expected:,.0f}"


def fold_text(log_fold: float) -> str:
    """Nothing if the fold change is unknown."""
    return "" if pd.isna(log_fold) else f"{log_fold:+.1f}".replace("-", "−")


def score_text(score: float) -> str:
    """Scores come on any scale, so they keep three digits."""
    return (f"{score:,.0f}" if 100 <= abs(score) < 1e6 else f"{score:.3g}").replace("-", "−")


def gene_lines(genes: pd.DataFrame, room: float, n_lines: int) -> list[Markup]:
    """As many of the first genes as fit, and the number of the others."""
    measure = measure_of(genes)
    values = (
        map(score_text if measure == "score" else fold_text, genes[measure]) if measure else [""] * len(genes)
    )
    lines: list[list[Markup]] = [[]]
    used = 0.0
    for place, (symbol, value) in enumerate(zip(genes["symbol"], values, strict=True)):
        symbol, left = cut(symbol, room / 2, GENE), len(genes) - place
        length = text_length(f"{symbol} {value}, ") * GENE / 12
        if used + length > room and len(lines) < n_lines:
            lines.append([])
            used = 0
        more = f"and {left:,} more"
        if len(lines) == n_lines and used + length + (text_length(more) if left > 1 else 0) > room:
            lines[-1].append(html("<tspan fill-opacity='0.72'>{}</tspan>", more))
            break
        change = html(" <tspan fill-opacity='0.72'>{}</tspan>", value) if value else ""
        lines[-1].append(
            html("<tspan font-style='italic'>{}</tspan>{}{}", symbol, change, "," if left > 1 else "")
        )
        used += length
    return [joined(line, " ") for line in lines]
