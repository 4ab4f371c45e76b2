"""Downloads, against a local server."""

import gzip
import os
import shutil

import numpy as np
import pytest

from goforest.data import load_example
from goforest.data.annotations.current import current_annotations, downloaded_on
from goforest.data.downloads import PAPER_FILES
from goforest.errors import InputError
from goforest.folders import data_folder

GENE_INFO = "/gene_info/Invertebrates/Caenorhabditis_elegans.gene_info.gz"


@pytest.fixture
def go_site(site, study):
    site.files["/gaf/CAEEL-mod.gaf.gz"] = gzip.compress(study.gaf_text().encode())
    site.files["/go-basic.obo"] = study.obo.encode()
    return site


def test_an_organism_is_downloaded_once(go_site, study):
    assert downloaded_on("worm") is None
    for name in ("worm", "Caenorhabditis elegans"):
        dataset = study.load(organism=name, ontology=None)
        assert [source.release for source in dataset.sources] == ["", "2021-02-03", "2020-01-01"]
    assert go_site.requests == ["/gaf/CAEEL-mod.gaf.gz", "/go-basic.obo", GENE_INFO]
    assert downloaded_on("worm") is not None


@pytest.mark.parametrize(
    ("mode", "cause"),
    [
        ("403", "403 Forbidden"),
        ("cut", "cut off"),
        ("cut without length", "cut off"),
        ("down", "cannot be reached"),
    ],
)
def test_a_failed_download_is_explained_and_leaves_nothing(go_site, mode, cause):
    go_site.mode = mode
    if mode == "down":
        go_site.shutdown()
        go_site.server_close()
    with pytest.raises(
        InputError, match=rf"{cause}.*fetch CAEEL-mod\.gaf\.gz elsewhere and put it in .*data folder"
    ):
        current_annotations("worm")
    assert not list(data_folder().iterdir())


def test_an_old_copy_is_renewed_or_else_used(go_site, study):
    current_annotations("worm")
    os.utime(data_folder() / "CAEEL-mod.gaf.gz", (1e9, 1e9))
    go_site.files["/gaf/CAEEL-mod.gaf.gz"] = b"<html>Down for maintenance</html>"
    annotations, _ = current_annotations("worm")
    assert len(annotations.genes) == 40
    assert any("web page" in note.text for note in annotations.notes)
    study.gaf.append(study.row("new", 2))
    go_site.files["/gaf/CAEEL-mod.gaf.gz"] = study.gaf_text().encode()
    assert len(current_annotations("worm")[0].genes) == 41


def test_the_papers_data_is_downloaded_checked_and_named(site, shared):
    site.files = {
        f"/paper/{name}": (shared / "paper" / name.split("/")[-1]).read_bytes() for name in PAPER_FILES
    }
    dataset = load_example("paper")
    assert dataset.X.shape == (17716, 7490)
    assert np.unique(dataset.y, return_counts=True)[1].tolist() == [17149, 420, 147]
    assert dataset.genes.iloc[0].tolist() == ["APOE", "APOE", "apolipoprotein E"]
    assert dataset.genes["gene"].is_unique
    assert dataset.annotation_counts()[-1] == 48
    features = dataset.features.set_index("term")
    assert features.loc["GO:0000002"].tolist() == ["mitochondrial genome maintenance", "BP", True, "GO"]
    assert dataset.ontology.parents("GO:0000002") == ["GO:0007005"]
    assert features.at["GO:0000042", "retired"]

    (data_folder() / "features.xml").write_text("damaged")
    load_example("paper")
    assert site.requests[3:] == ["/paper/web/features.xml"]


def test_a_wrong_checksum_is_refused(site):
    site.files["/paper/go_expression.arff.zip"] = b"something else"
    with pytest.raises(InputError, match="wrong checksum"):
        load_example("paper")


def test_offline_the_message_says_what_to_put_where(site, shared):
    site.mode = "403"
    with pytest.raises(InputError, match=r"arff\.zip, .*features\.xml, .*instances\.xml .*data folder"):
        load_example("paper")
    shutil.copytree(shared / "paper", data_folder(), dirs_exist_ok=True)
    assert load_example("paper").class_names["O"] == "over-expressed with age"
    assert len(site.requests) == 1
