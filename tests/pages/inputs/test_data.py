"""What the Data page finds in files and pasted text, and the questions that it asks."""

import gzip
import io

import pandas as pd
import pytest

from goforest.analysis.files import write_analysis
from goforest.data import EXAMPLES
from goforest.data.builtin import builtin_annotations
from tests.support.samples import trained
from tests.support.study import Study, local_site

MOUSE = "Hk1 Pfkm Aldoa Gapdh Pkm Pgk1 Eno1 Tpi1 Gpi1 Pgam1 Ldha Hk2"


@pytest.fixture
def genes():
    human = builtin_annotations()
    return human.genes["symbol"][human.links["gene"].unique()[100:300]].tolist()


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Stands in for the GO Consortium's."""
    with local_site() as running:
        for name, value in {"GOFOREST_DATA": str(tmp_path / "data"), **running.environment}.items():
            monkeypatch.setenv(name, value)
        yield running


def drop(visitor, files):
    """`files` has a DataFrame, text or bytes for each name."""
    for name, content in files.items():
        content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        visitor.app.file_uploader[0].upload(name, content.encode() if isinstance(content, str) else content)
    return visitor.draw()


def paste(visitor, text):
    return visitor.set("text_area", "Or paste genes", text)


def use_as(visitor, place, words):
    box = [box for box in visitor.app.selectbox if box.label == "Use as"][place]
    box.select(next(option for option in box.options if words in option))
    return visitor.draw()


def result(genes, up):
    hit = [True] * up + [False] * (len(genes) - up)
    return pd.DataFrame(
        {"gene": genes, "logFC": [2.5 if h else -0.1 for h in hit], "FDR": [1e-5 if h else 0.9 for h in hit]}
    )


def test_a_result_that_leaves_things_open_is_asked_about(visitor, genes):
    one = pd.DataFrame(
        {"gene": genes[:100], "shift": [-1.5] * 20 + [0.8] * 30 + [0.1] * 50, "label": ["a", "b"] * 50}
    )
    one["FDR"] = [1e-5] * 50 + [0.9] * 50
    table = pd.concat([one.assign(contrast="early", shift=0.1), one.assign(contrast="late")])
    drop(visitor.open("data"), {"result.csv": table})
    assert "Which classes of result.csv do you want?" in visitor.text
    assert "holds the effect" in visitor.choose("Class column", "up, down or unchanged").text
    assert "Which scale is the column shift" in visitor.choose("Effect column", "shift").text
    assert "down (20)" in visitor.choose("Scale of the effect", "Natural log").text
    assert "up (30)" in visitor.text
    assert "The group early is left out" in visitor.text
    assert "there are no hits to learn from" in visitor.set("number_input", "Log2 fold change", 3).text
    assert "Show the findings" not in visitor.text


def test_lists_that_overlap_are_groups_unless_the_user_says_otherwise(visitor, genes):
    table = pd.DataFrame({"liver": genes[:40], "lung": genes[30:70]})
    drop(visitor.open("data"), {"lists.csv": table})
    assert "Group liver" in visitor.text
    assert "lung (40)" in visitor.text
    assert (
        "Left out 10 genes given more than one class"
        in visitor.choose("Compare the lists", "as classes").text
    )
    assert "Group liver" not in visitor.text


def test_an_untidy_list_gives_every_gene_and_a_second_box_may_be_its_background(visitor, genes):
    lines = (f"[{at + 1}] {' '.join(genes[at : at + 10])}" for at in range(0, 60, 10))
    paste(visitor.open("data"), "\n".join(["My best hits", *lines]))
    for text in ("Found a gene list", "my genes (60)", "No identifier (7)"):
        assert text in visitor.text
    visitor.click("Paste another list").set("text_area", "List 2", " ".join(genes))
    assert "my genes (60), background (140)" in use_as(visitor, 1, "background").text
    assert "my genes (60), background (139)" in visitor.set("text_area", "List 2", " ".join(genes[:-1])).text


def test_files_are_lists_under_their_names_until_one_is_renamed_or_removed(visitor, genes):
    drop(visitor.open("data"), {"liver.txt": "\n".join(genes[:40]), "lung.txt": "\n".join(genes[40:75])})
    assert "liver (40), lung (35)" in visitor.text
    assert "hepatic (40)" in visitor.set("text_input", "Name of the list", "hepatic").text
    assert "hepatic" not in visitor.click("Remove").text
    assert "lung (35)" in visitor.text


def test_a_result_has_thresholds_unless_every_row_is_a_hit_and_two_are_groups(visitor, genes):
    drop(visitor.open("data"), {"early.csv": result(genes, 50)})
    assert "Found a test's result" in visitor.text
    assert "up (50), unchanged (150)" in visitor.text
    assert "early (200)" in use_as(visitor, 0, "every row is a hit").text
    assert "They are of different kinds" in drop(visitor, {"late.csv": result(genes, 70)}).text
    use_as(visitor, 0, "classes or statistics")
    assert [row[0] for row in visitor.rows("input-groups")] == ["early", "late"]
    assert "up (70), unchanged (130)" in visitor.rows("input-groups")[1][1]


def test_each_cluster_of_a_marker_table_has_its_report_at_an_address(visitor):
    drop(visitor.open("data"), {"markers.csv.gz": EXAMPLES["pbmc3k"].file.read_bytes()})
    assert len(visitor.rows("input-groups")) == 9
    assert visitor.widget("number_input", "Log2 fold change").value == 0.25
    visitor.app.query_params.update({"report": "8", "list": "used", "find": "PPBP"})
    assert "Group 8" in visitor.draw().text
    assert "353" in visitor.rows("class-counts")[-1]
    assert all("PPBP" in row for row in visitor.rows("used")) and visitor.rows("used")


def test_patients_meet_no_annotations_and_are_asked_for_their_outcome(visitor):
    rows = "".join(f"{100 + i * 7 % 60},{i / 3},{i % 2}\n" for i in range(30))
    drop(visitor.open("data"), {"clinic.csv": f"sbp,years,died\n{rows}"})
    assert "Found a table of measurements" in visitor.text
    assert "is the outcome? Choose one from: sbp, years, died" in visitor.text
    assert "Species" not in visitor.text
    visitor.choose("Outcome", "years").choose("Event", "died")
    assert "the time is years and the event is died" in visitor.text


def test_what_is_not_recognised_waits_for_an_answer_or_for_its_annotations(visitor, tmp_path):
    study = Study(tmp_path)
    drop(visitor.open("data"), {"hits.txt": "\n".join(f"G{i}" for i in range(25, 37)), "a.pdf": b"%PDF-1.4"})
    assert "a.pdf is a PDF document" in visitor.text
    visitor.app.button("remove-file a.pdf").click()
    assert "What is hits.txt?" in visitor.draw().text
    assert "Input report" not in visitor.text
    drop(visitor, {"own.gaf": study.gaf_text(), "own.obo": study.obo})
    for text in ("Found a gene list", "Found annotations", "Found an ontology", "hits (12), background (28)"):
        assert text in visitor.text


def test_further_gene_sets_and_identifiers_join_the_built_in_annotations(visitor, genes):
    names = pd.DataFrame({"Gene name": genes[:40], "Probe ID": [f"probe_{i}_at" for i in range(40)]})
    drop(visitor.open("data"), {"sets.gmt": "\t".join(["my_set", "", *genes[:30]]), "names.csv": names})
    use_as(use_as(visitor, 0, "Further gene sets"), 1, "Further identifiers")
    assert "Which genes do you want to study?" in visitor.text
    assert "my genes (40)" in paste(visitor, "\n".join(names["Probe ID"])).text
    visitor.app.query_params.update({"list": "terms", "find": "my_set"})
    assert "my_set" in [row[0] for row in visitor.draw().rows("terms")]


def test_a_saved_analysis_opens_with_its_forest(visitor):
    write_analysis(trained(), file := io.BytesIO())
    assert "Found a saved analysis" in drop(visitor.open("data"), {"renamed.zip": file.getvalue()}).text
    assert visitor.click("Open the analysis").wait_for_jobs().saved.n_trees == 200
    assert "renamed.zip" not in visitor.visit("data").text


def test_the_species_is_recognised_and_nothing_is_downloaded_until_it_is_asked_for(visitor, site, tmp_path):
    study = Study(tmp_path)
    study.gaf = [study.row(f"G{i}", 2 + i % 2) for i in range(40)] + [study.row(g, 2) for g in MOUSE.split()]
    site.files = {
        "/gaf/MOUSE-mod.gaf.gz": gzip.compress(study.gaf_text().encode()),
        "/go-basic.obo": study.obo.encode(),
    }
    assert "Download the fly annotations" in paste(visitor.open("data"), "FBgn0000490 FBgn0003996").text
    assert "Read as Mouse (Mus musculus)" in paste(visitor, MOUSE).text
    assert "built-in mouse Reactome gene sets" in visitor.set("checkbox", "Add Reactome", True).text
    visitor.set("checkbox", "Add Reactome", False)
    assert site.requests == []
    site.mode = "403"
    assert "403 Forbidden" in visitor.click("Download the mouse").text
    site.mode = "ok"
    assert "my genes (12), background (40)" in visitor.click("Download the mouse").text


def test_genage_worm_genes_with_their_own_annotations(visitor, shared):
    files = [shared / "labels/genage_models.csv", shared / "annotations/worm_wb_2019.gaf.gz"]
    drop(visitor.open("data"), {file.name: file.read_bytes() for file in files})
    assert "Which organism's genes do you want?" in visitor.text
    visitor.choose("Organism", "Caenorhabditis elegans").choose("Class column", "longevity influence")
    assert "Pro-Longevity (258), Anti-Longevity (499)" in visitor.text
    assert "too small to learn from (under 25 genes): Unannotated (15 genes)" in visitor.text
    assert len(visitor.download_table("unmatched")) == 101
