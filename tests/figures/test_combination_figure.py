"""The two by two of a combination, and the report's section."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from goforest.enrichment.findings import Findings
from goforest.figures.diagrams.combinations import combination_svg
from goforest.report.combinations import combinations_parts
from tests.support.combined import dataset_of, random_terms, with_combination


def texts_of(svg):
    return [("".join(text.itertext()), text) for text in ElementTree.fromstring(svg).findall(".//{*}text")]


@pytest.mark.parametrize("n_terms", [2, 3])
def test_every_gene_is_in_one_cell_and_each_cell_is_under_its_heads(n_terms):
    dataset = with_combination(n_terms)
    [found] = Findings(dataset).combinations_of("up")
    texts = texts_of(combination_svg(dataset, found))
    down, across, *third = (
        dataset.X[:, [int(name.split()[1])]].toarray().ravel() == 1 for name in found.names
    )
    wanted = [
        f"{(dataset.y[cell] == 'up').sum():,} of {cell.sum():,} genes"
        for among in ([third[0], ~third[0]] if third else [True])
        for cell in (
            among & down & across,
            among & down & ~across,
            among & ~down & across,
            among & ~down & ~across,
        )
    ]
    assert [text for text, _ in texts if " of " in text and text.endswith(" genes")] == wanted
    sides = {text for text, element in texts if element.get("text-anchor") == "end"}
    assert sides == {found.names[0], "not annotated"}
    assert any(text.startswith(f"{found.members[0]}, {found.members[1]},") for text, _ in texts)
    assert min(float(element.get("font-size")) for _, element in texts) >= 12.5


def test_the_report_names_every_gene_and_keeps_users_text_as_text():
    dataset = with_combination()
    dataset = replace(
        dataset,
        y=np.where(dataset.y == "up", "<b>up", dataset.y),
        genes=dataset.genes.assign(symbol="<img>" + dataset.genes["symbol"]),
        features=dataset.features.assign(name="<script>" + dataset.features["name"]),
    )
    findings = Findings(dataset)
    _, figure, genes = combinations_parts(findings, ["<b>up"])
    assert not any(tag in figure + genes for tag in ("<b>", "<img", "<script"))
    assert genes.striptags().endswith(", ".join(findings.combinations_of("<b>up")[0].members))


def test_the_report_says_in_one_line_that_there_is_none():
    [line] = combinations_parts(Findings(dataset_of(random_terms(), 0.1)), ["up"])
    assert line.startswith("For the class up, no pair or triple")
