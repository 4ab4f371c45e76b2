"""What the exploring pages say when there is little to show, and comparing analyses."""

import re
from dataclasses import replace

import pytest

from components.shell.navigation import PAGES
from goforest.analysis import Analysis, train
from tests.support.outcomes import numeric_table, twins_dataset
from tests.support.samples import PLANTED, trained


@pytest.mark.parametrize("name", [name for name in PAGES if name not in ("start", "data")])
def test_an_empty_page_leads_to_start(visitor, name):
    assert "Go to Start" in [link.label for link in visitor.open(name).app.main.page_link]


def test_stale_links_say_so_or_show_what_is_there(visitor):
    assert "not on this server" in visitor.open("rules", analysis="0" * 32).text
    stale = {"term": "nothing", "rule": "9" * 30, "gene": "?", "class": "none"}
    text = visitor.open("rules", analysis=visitor.add(trained()), **stale).text
    assert all(part in text for part in ("has no term nothing", "has no class none", "chance would give"))


def test_go_context_says_when_a_parent_has_the_same_genes(visitor):
    visitor.open("context", analysis=visitor.add(trained(twins_dataset)), term=PLANTED, **{"class": "up"})
    assert "has exactly the same genes" in visitor.text


def test_compare_tells_equal_titles_apart_and_ranks_a_table_by_ipm(visitor):
    first = trained(numeric_table)
    flipped = replace(first.dataset, y=first.dataset.y[::-1].copy())
    second = replace(train(Analysis.of(flipped, first.settings)), created=first.created)
    visitor.add(first), visitor.add(second)
    visitor.open("compare", analysis=visitor.add(first))
    assert re.search(r"They share \d of their top 4 features", visitor.text)
    said = set()
    for place in range(2):
        visitor.app.selectbox("other").select_index(place)
        said.add(re.search(r"The data [^.]+", visitor.draw().text)[0])
    assert said == {"The data are the same", "The data differ"}
