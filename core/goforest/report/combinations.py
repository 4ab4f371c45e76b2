"""The combinations in words, and in the report."""

from collections.abc import Iterator, Sequence

from goforest.data import Dataset
from goforest.data.members import is_ranked
from goforest.enrichment.combinations import LEAST_ODDS_RATIO, LEVEL
from goforest.enrichment.findings import Findings
from goforest.figures.diagrams.combinations import combination_figure
from goforest.figures.html.markup import html
from goforest.phrases import some
from goforest.report.findings import WIDTH

METHODS = (
    "Pairs and triples of terms were screened in each class. A combination was reported if its genes were in the class "
    "more often than the themes, each of its own terms and the most similar other terms would explain (conditional "
    f"tests within bands of annotation count), with an odds ratio of at least {LEAST_ODDS_RATIO} against the rest of "
    f"each of its terms and a p of at most {LEVEL:g} after a weighted Bonferroni correction for the search and the "
    "classes."
)


def how_to_read_combinations(dataset: Dataset) -> str:
    ends = " For a ranked list, only being at one of its ends counts here." if is_ranked(dataset) else ""
    return (
        "Genes with all these terms are in the class more often than single terms, themes or "
        f"annotation counts explain. The adjusted p allows for the search.{ends}"
    )


def none_passes(labels: Sequence[str]) -> str:
    """The line for classes without a combination."""
    classes = f"{'class' if len(labels) == 1 else 'classes'} {some(labels)}"
    return f"For the {classes}, no pair or triple of terms says more than single terms and the themes do."


def combinations_parts(findings: Findings, labels: Sequence[str]) -> Iterator[str]:
    """Each combination as a figure, with all its genes."""
    without = [label for label in labels if not findings.combinations_of(label)]
    if len(without) < len(labels):
        yield how_to_read_combinations(findings.dataset)
    for label in labels:
        for combination in findings.combinations_of(label):
            yield combination_figure(findings.dataset, combination, WIDTH)
            yield html(
                "<details><summary>All its genes in the class {}</summary><p>{}: <i>{}</i></p></details>",
                label,
                " + ".join(combination.terms),
                ", ".join(combination.members),
            )
    if without:
        yield none_passes(without)
