"""The Data page recognises the species, adds pathways and offers the current annotations."""

import gzip

from playwright.sync_api import expect

from tests.support.steps import click, paste, report
from tests.support.study import Study, local_site

MOUSE = ["Hk1", "Pfkm", "Aldoa", "Gapdh", "Pkm", "Pgk1", "Eno1", "Tpi1", "Gpi1", "Pgam1", "Ldha", "Hk2"]


def test_mouse_genes_with_pathways_and_then_the_current_annotations(new_tab, new_server, tmp_path):
    study = Study(tmp_path)
    study.gaf = [study.row(f"G{i}", 2 + i % 2) for i in range(40)] + [study.row(gene, 2) for gene in MOUSE]
    with local_site() as site:
        site.files = {
            "/gaf/MOUSE-mod.gaf.gz": gzip.compress(study.gaf_text().encode()),
            "/go-basic.obo": study.obo.encode(),
        }
        tab = new_tab(new_server(GOFOREST_DATA=str(tmp_path / "data"), **site.environment)).open("data")
        paste(tab, ["FBgn0000490", "FBgn0003996"])
        expect(tab.main.get_by_role("button", name="Download the current fly annotations")).to_be_visible()
        paste(tab, MOUSE)
        expect(tab.main).to_contain_text("Read as Mouse (Mus musculus)")
        click(tab, "Add Reactome")
        expect(report(tab)).to_contain_text("built-in mouse Reactome gene sets")
        click(tab, "Add Reactome")
        assert site.requests == []
        click(tab, "Download the current mouse annotations")
        expect(report(tab)).to_contain_text("my genes (12), background (40)")
        assert site.requests == list(site.files)
