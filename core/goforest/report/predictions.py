"""A class's candidates in words and columns, for the Genes page and the report."""

from collections.abc import Iterator, Sequence

import pandas as pd
from markupsafe import Markup

from goforest.analysis.predictions import BETWEEN, candidates
from goforest.analysis.state import Analysis
from goforest.figures.html.columns import gene_columns
from goforest.figures.html.markup import html, joined, percent
from goforest.figures.html.tables import Column, Row, table_html
from goforest.figures.style import class_colours
from goforest.phrases import count
from goforest.prediction.predictions import folds_for
from goforest.report.verdict import forest_verdict

IN_THE_REPORT = 15
NAMED = 2  # reasons of a kind in a cell; pointing at it names them all
KINDS = {"themes": "Theme", "rules": "Rule", "terms": "Has"}


def describe_candidates(analysis: Analysis, label: str, found: pd.DataFrame) -> str:
    """What a list of candidates is, and how many such genes to expect in the class."""
    nouns = analysis.dataset.nouns
    if found.empty:
        return f"No other {nouns.gene} looks clearly more like class {label} than its peers do."
    usual = f"all {nouns.genes}"
    if analysis.dataset.is_annotated:
        usual = "equally well annotated genes" if nouns.is_go else "rows with as many 1s"
    chances, by_count = found["probability"], found["probability_by_count"].mean()
    return (
        f"The top {count(len(found), nouns.gene)} outside class {label} that {'looks' if len(found) == 1 else 'look'} "
        f"like its members. If you knew only their {nouns.terms}, you would expect about {chances.sum():.0f} of them "
        f"({percent(chances.mean())}) to be in the class, against {percent(by_count)} of {usual}."
    )


def candidate_columns(analysis: Analysis, label: str, *, narrow: bool = False) -> dict[str, Column]:
    """A `narrow` table has the reasons under each name, in place of a column."""
    dataset, nouns = analysis.dataset, analysis.dataset.nouns
    shown = gene_columns(class_colours(dataset.y), label, nouns)
    columns = {"rank": Column("Rank", "Its place among the candidates.", ",")} | shown
    if len(dataset.classes) == 2:  # all have the other one
        del columns["class"]
    if dataset.is_annotated:
        about = f"The probability of a {nouns.gene} with as many {nouns.annotations}. Ranks go by the gain over it."
        columns["probability_by_count"] = Column(
            "By count", about, lambda row: percent(row["probability_by_count"]), numeric=True
        )
    about = f"What the {nouns.gene} shares with the class: {'its themes and ' if analysis.findings else ''}its rules."
    if narrow:
        gene = shown["gene"]
        columns["gene"] = gene._replace(
            help=f"{gene.help} {about}", show=lambda row: gene.cell(row, "gene") + _reasons(row)
        )
    else:
        columns["why"] = Column("Why", about, _reasons)
    return columns


def _reasons(row: Row) -> Markup:
    lines = []
    for kind, tag in KINDS.items():
        if row[kind]:
            names = row[kind].split(BETWEEN)
            more = f" +{len(names) - NAMED}" if len(names) > NAMED else ""
            line = '<div class="members" title="{}"><span class="tag">{}</span> {}{}</div>'
            lines.append(html(line, row[kind], tag, BETWEEN.join(names[:NAMED]), more))
    return joined(lines)


def candidates_parts(analysis: Analysis, labels: Sequence[str]) -> Iterator[str]:
    """The report's section: each class's first candidates. It needs a forest."""
    for label in labels:
        found, verdict = candidates(analysis, label).head(IN_THE_REPORT), forest_verdict(analysis, label)
        yield html("<h3>Candidates for {}</h3>", label)
        yield describe_candidates(analysis, label, found)
        if len(found):
            if verdict.level != "good":
                yield f"Take them with care. The forest's verdict for this class: {verdict.headline.lower()}."
            yield table_html(found, candidate_columns(analysis, label))


def prediction_methods(analysis: Analysis) -> str:
    """Sentences for the methods paragraph."""
    nouns, features = analysis.dataset.nouns, "the features, with numbers standardised"
    if analysis.dataset.is_annotated:
        features = f"TF-IDF-weighted {nouns.terms} and the log {nouns.annotation_count}"
    return (
        f"Each {nouns.gene}'s probability of a class blends the forest's out-of-bag votes with an L2-penalised "
        f"logistic regression on {features}. The regression, the blend and its calibration (Platt 1999) were "
        f"cross-fitted in {folds_for(analysis.codes)} folds."
    )
