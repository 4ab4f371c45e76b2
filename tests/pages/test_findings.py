"""The Findings page, and the ways that lead to it."""

import io
import re
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
from markupsafe import Markup

from goforest.analysis import Analysis
from tests.support.combined import with_combination
from tests.support.samples import PLANTED, TRICKY, go_dataset, ordinary_table, trained, tricky_dataset

OPEN = {"class": "up", "term": PLANTED}
SECOND, THIRD = "GO:0000027", "GO:0000035"


def having(dataset, term):
    return dataset.X[:, [dataset.features["term"].tolist().index(term)]].toarray().ravel() == 1


def three_themes():
    dataset = go_dataset()
    y = dataset.y.copy()
    y[having(dataset, SECOND)], y[having(dataset, THIRD)] = "up", "down"
    return replace(dataset, y=y, genes=dataset.genes.assign(log_fold=np.arange(len(y)) / 10))


def drawn(visitor):
    return re.findall(r'data-pick="(.*?)"', visitor.markup("themes"))


def test_an_example_opens_on_its_findings_while_the_forest_grows(visitor):
    visitor.open().app.button("example-androgen").click()
    assert visitor.draw().app.title[0].value == "Findings"
    assert {key.split()[0] for key in drawn(visitor)} == {"up", "down"}
    assert "training" in visitor.jobs


def test_the_figure_and_the_table_have_each_class_with_its_genes(visitor):
    dataset = three_themes()
    visitor.open("findings", analysis=visitor.add(Analysis.of(dataset)))
    assert sorted(drawn(visitor)) == [f"down {THIRD}", f"up {PLANTED}", f"up {SECOND}"]
    hits = dataset.genes[having(dataset, PLANTED) & (dataset.y == "up")]
    figure = Markup(visitor.markup("themes")).striptags()
    assert f"{len(hits)} of {having(dataset, PLANTED).sum()} genes" in figure
    assert f"{hits['symbol'].iloc[-1]} +{hits['log_fold'].max():.1f}," in figure
    table = visitor.download_table("findings").set_index("term")
    assert set(table.loc[PLANTED, "members"].split(";")) == set(hits["symbol"])
    pd.testing.assert_series_equal(
        pd.read_excel(io.BytesIO(visitor.download("findings-xlsx")), engine="openpyxl").set_index("term")[
            "members"
        ],
        table["members"],
    )


def test_the_user_chooses_the_themes_their_number_and_the_size(visitor):
    visitor.open("findings", analysis=visitor.add(Analysis.of(three_themes())))
    strongest = set(drawn(visitor.set("number_input", "Themes of each class", 1)))
    assert len(strongest) == 2
    assert "1 of 2 themes shown" in visitor.text
    [other] = {PLANTED, SECOND} - {key.split()[1] for key in strongest}
    visitor.set("multiselect", "Or only these themes of up", [f"process {int(other[3:])} ({other})"])
    assert set(drawn(visitor)) == {f"down {THIRD}", f"up {other}"}
    visitor.app.query_params["size"] = "page-of-a-paper"
    assert 'viewBox="0 0 680 ' in visitor.draw().markup("themes")


def test_a_theme_opens_from_the_address_and_gains_the_forest_s_view(visitor):
    visitor.open("findings", analysis=visitor.add(replace(trained(), model=None)), **OPEN)
    assert PLANTED in visitor.rows("theme-terms")[0][0]
    dataset = go_dataset()
    wanted = dataset.genes["gene"][having(dataset, PLANTED) & (dataset.y == "up")]
    assert set(visitor.download_table("theme-genes")["gene"]) == set(wanted)
    assert "most precise" not in visitor.text
    visitor.click("Grow the forest").wait_for_jobs()
    assert re.search(r"most precise term by COMPACT\+FV score is\s+process 20", visitor.text)
    assert "Its rules come down to" in visitor.text
    assert all(f"See it in {name}" in visitor.text for name in ("Rankings", "Rules", "GO context"))
    assert not visitor.click("Close").rows("theme-terms")
    assert "term" not in visitor.selection


def test_the_genes_that_no_theme_explains_can_be_listed(visitor):
    dataset = go_dataset()
    visitor.open("findings", analysis=visitor.add(Analysis.of(dataset)))
    assert drawn(visitor) == [f"up {PLANTED}"]
    left = dataset.genes["gene"][~having(dataset, PLANTED) & (dataset.y == "up")]
    assert f"no theme explains {len(left)} of its {(dataset.y == 'up').sum()} genes" in visitor.text
    visitor.app.query_params["no-theme-1"] = "yes"
    assert visitor.draw().rows("unexplained-0")[0][0].split()[1] in set(left)


def test_where_nothing_passes_it_says_so_with_the_nearest_misses(visitor):
    noise = replace(go_dataset(), y=np.random.default_rng(1).permutation(go_dataset().y))
    visitor.open("findings", analysis=visitor.add(Analysis.of(noise)))
    assert not drawn(visitor)
    assert "No term stands out in up" in visitor.text
    assert "What might help" in visitor.text
    assert [float(row[-1]) > 0.05 for row in visitor.rows("nearest-0")] == [True] * 5


def test_the_background_is_shown_only_on_request(visitor):
    dataset = replace(go_dataset(), y=np.strings.replace(go_dataset().y, "same", "rest"))
    visitor.open("findings", analysis=visitor.add(Analysis.of(dataset)))
    size = f"{(dataset.y == 'rest').sum()} genes"
    assert size not in visitor.text
    assert size in visitor.set("toggle", "Also test the background", True).text


def test_the_gene_figures_are_drawn_only_when_asked_for(visitor):
    assert not visitor.open("findings", analysis=visitor.add(Analysis.of(three_themes()))).figures
    visitor.app.query_params["figure"] = "gene-network"
    assert len(visitor.draw().figures) == 1
    visitor.app.query_params["figure"] = "heat-map"
    visitor.draw().set("number_input", "Genes", 7).set("multiselect", "Or only", [f"process 27 ({SECOND})"])
    layout = visitor.figures[0]["layout"]
    assert (len(layout["xaxis"]["ticktext"]), layout["yaxis"]["ticktext"]) == (7, ["process 27"])


def test_users_text_stays_text(visitor):
    visitor.open(
        "findings", analysis=visitor.add(trained(tricky_dataset)), term=PLANTED, **{"class": TRICKY[0]}
    )
    for key in ("themes", "theme-terms", "theme-genes"):
        assert re.search("&lt;|&gt;|\\*\\*bold", visitor.markup(key))
        assert not re.search("<img|<script", visitor.markup(key))


def test_an_ordinary_table_has_no_findings(visitor, tmp_path):
    visitor.open("findings", analysis=visitor.add(Analysis.of(ordinary_table(tmp_path))))
    assert visitor.app.title[0].value == "Train"
    assert "Findings" not in visitor.text


def test_the_address_holds_the_figure_s_options(visitor):
    visitor.open("findings", analysis=visitor.add(Analysis.of(three_themes())))
    visitor.set("number_input", "Themes of each class", 1)
    shown = drawn(visitor.set("multiselect", "Or only these themes of up", [f"process 27 ({SECOND})"]))
    address = visitor.selection
    assert (address["themes-each"], address["themes-of-1"]) == ("1", SECOND)
    assert drawn(visitor.open("findings", analysis=address["analysis"])) != shown
    assert drawn(visitor.open("findings", **address)) == shown
    assert "not on offer" in visitor.open("findings", **(address | {"themes-of-1": THIRD})).text


def test_a_combination_has_its_two_by_two_its_genes_and_a_link_to_its_rules(visitor):
    dataset, terms = with_combination(), {"GO:0000001", "GO:0000002"}
    visitor.open("findings", analysis=visitor.add(Analysis.of(dataset)), **{"combination-1": "yes"})
    both = having(dataset, "GO:0000001") & having(dataset, "GO:0000002")
    genes = dataset.genes["gene"][both & (dataset.y == "up")]
    assert f"{len(genes)} of {both.sum()} genes" in visitor.markup("combination-1-figure")
    assert set(visitor.download_table("combination-1-genes")["gene"]) == set(genes)
    assert set(visitor.download_table("combinations")["terms"].item().split(";")) == terms
    [link] = [link.proto for link in visitor.app.get("page_link") if "rules that use it" in link.proto.label]
    address = dict(parse_qsl(link.query_string))
    assert (address["class"], {address["term"], address["with"]}) == ("up", terms)


def test_without_a_combination_one_line_says_so(visitor):
    visitor.open("findings", analysis=visitor.add(Analysis.of(go_dataset())))
    assert "No combinations." in visitor.text
    assert "rules that use it" not in visitor.text
