"""The themes figure, and the terms that it names beside a lead."""

from xml.etree import ElementTree

import pandas as pd
import pytest

from goforest.enrichment.findings import Findings
from goforest.enrichment.highlights import highlights
from goforest.figures.diagrams.themes import theme_key, themes_svg
from tests.support.samples import PLANTED, go_dataset, tricky_dataset

SVG = "{http://www.w3.org/2000/svg}"


@pytest.mark.parametrize("width", [680, 980])
def test_it_stands_alone_with_no_letters_under_12_pixels(width):
    root = ElementTree.fromstring(themes_svg(Findings(tricky_dataset()), width=width))
    assert root.get("width") == str(width)
    assert min(float(part.get("font-size", 12)) for part in root.iter()) >= 12
    assert {part.tag.removeprefix(SVG) for part in root.iter()} <= {
        "svg",
        "g",
        "rect",
        "path",
        "circle",
        "text",
        "tspan",
        "title",
    }


def test_a_bar_is_to_its_tick_as_observed_is_to_expected():
    findings = Findings(go_dataset())
    row = ElementTree.fromstring(themes_svg(findings)).find(f"{SVG}g[@data-pick]")
    bar, tick = row.findall(f"{SVG}rect")[1], float(row.find(f"{SVG}path").get("d")[1:].split()[0])
    fold = float(bar.get("width")) / (tick - float(bar.get("x")))
    assert fold == pytest.approx(findings.of_class("up").leads["fold"].iloc[0], rel=0.01)


def test_the_selection_leaves_no_mark_in_the_file():
    findings = Findings(go_dataset())
    selected = str(themes_svg(findings, selected=theme_key("up", PLANTED)))
    assert selected != themes_svg(findings) == selected.replace('class="row selected"', 'class="row"')


def test_highlights_skip_terms_that_repeat_are_loose_or_are_broad():
    terms = [
        ("lead", "abcdefgh", 40),
        ("the lead again", "abcdefg", 30),
        ("that part again", "abc", 12),
        ("a part", "abc", 10),
        ("sharper", "abcdefgh", 8),
        ("a", "de", 11),
        ("loose", "axyz", 10),
        ("broad", "efgh", 900),
        ("another part", "fgh", 10),
    ]
    theme = pd.DataFrame(
        {"term": name, "name": name, "members": ";".join(genes), "annotated": size, "p": 1e-5}
        | {"annotated_in_class": len(genes), "shared_with_lead": len(set(genes) & set("abcdefgh"))}
        for name, genes, size in terms
    )
    assert highlights(theme, 2000) == ["sharper", "a part", "another part"]
