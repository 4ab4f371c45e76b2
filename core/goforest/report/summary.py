"""Every group's themes in a line for each class."""

from collections.abc import Iterator

from markupsafe import Markup

from goforest.analysis.state import Analysis
from goforest.figures.html.markup import html, joined
from goforest.phrases import count
from goforest.report.data import describe_sources

NAMED_THEMES = 4


def summary_lines(analysis: Analysis) -> list[str]:
    return [f"{title} ({genes}): {themes}" for title, genes, themes in _classes(analysis)]


def summary_table(analysis: Analysis) -> Markup:
    cell = '<td class="text" style="text-align:left">{}</td>'
    rows = (
        html("<tr>{}</tr>", joined(html(cell, text) for text in (html("<b>{}</b>", title), genes, themes)))
        for title, genes, themes in _classes(analysis)
    )
    return html("<table>{}</table>", joined(rows))


def summary_html(analysis: Analysis) -> Markup:
    """For a notebook."""
    name, sources = analysis.dataset.name, describe_sources(analysis.dataset)
    return html("<div><b>{}</b>{}<small>{}</small></div>", name, summary_table(analysis), sources)


def _classes(analysis: Analysis) -> Iterator[tuple[str, str, str]]:
    for name, group in analysis.groups.items():
        if group.findings is None:
            continue
        for found in map(group.findings.of_class, group.dataset.foreground):
            leads = found.leads
            themes = "; ".join(leads["name"].where(leads["name"] != "", leads["term"]).head(NAMED_THEMES))
            if len(leads) > NAMED_THEMES:
                themes += f"; and {count(len(leads) - NAMED_THEMES, 'more theme')}"
            title = f"{name}, {found.label}" if name else found.label
            yield title, count(len(found.genes), "gene"), themes or "no term is significant"
