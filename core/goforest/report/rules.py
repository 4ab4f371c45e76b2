"""A class's best rules in the report."""

from collections.abc import Iterator

from goforest.analysis.rules import best_rules, rule_figure, wording_of
from goforest.analysis.state import Analysis
from goforest.figures.html.markup import html, joined
from goforest.figures.html.tables import table_html
from goforest.figures.rules.tables import short_columns, short_table
from goforest.figures.rules.words import about_best_rules, no_best_rule

DRAWN = 2


def rules_parts(analysis: Analysis, label: str) -> Iterator[str]:
    """A heading, a table of the rules, and the first few of them drawn."""
    rules, wording = best_rules(analysis, label), wording_of(analysis)
    yield html("<h3>The best rules for {}</h3>", label)
    if not rules:
        yield no_best_rule(label)
        return
    yield about_best_rules(rules, analysis.dataset.nouns)
    yield table_html(short_table(wording, rules, label), short_columns(wording, rules, label, named=True))
    figures = (html("<div>{}</div>", rule_figure(analysis, label, rule)) for rule in rules[:DRAWN])
    yield html('<div class="pair">{}</div>', joined(figures))
