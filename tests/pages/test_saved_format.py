"""An analysis in format 1 with every kind of result, as the first release saved it, is shown whole."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from components.shell.navigation import PAGES
from goforest.analysis import load_analysis

FILE = Path(__file__).with_name("every-result.goforest")
TERM = "GO:0000012"  # the term that the class `up` was made to follow
MEASURES = ["gini", "permutation", "conditional", "depth", "varselrf", "fisher"]
SHOWN = {
    "start": "study.csv",
    "data": "Input report of the open analysis",
    "train": "Grow 1,000 more trees",
    "findings": "process 12",
    "rankings": TERM,
    "rules": "chance would give",
    "context": "The definition of process 12.",
    "genes": "gene1",
    "performance": "chosen",
    "significance": TERM,
    "calibration": "No signal",
    "saved": "60 trees",
    "compare": "The data are the same",
}


def stored(table):
    with zipfile.ZipFile(FILE) as archive:
        return pd.read_parquet(io.BytesIO(archive.read(f"results/{table}.parquet")))


@pytest.fixture
def reader(visitor):
    visitor.add(FILE)
    return visitor.open(analysis=visitor.add(FILE), term=TERM, gene="gene1", **{"class": "up"})


def test_it_opens_whole():
    analysis = load_analysis(FILE)
    kinds = {"evaluation", "calibration", "test-decoy", "test-pimp", *(f"measure-{key}" for key in MEASURES)}
    assert (set(analysis.results), analysis.n_trees, len(analysis.dataset.y)) == (kinds, 60, 222)
    with zipfile.ZipFile(FILE) as archive:
        manifest = json.loads(archive.read("manifest.json"))
        tables = [Path(name) for name in archive.namelist() if name.startswith("results/")]
    assert (manifest["format"], {table.parent.name for table in tables}) == (1, kinds)
    for table in tables:
        kind = table.parent.name
        pd.testing.assert_frame_equal(
            analysis.results[kind].tables[table.stem], stored(f"{kind}/{table.stem}")
        )
        assert analysis.results[kind].meta == manifest["results"][kind]


@pytest.mark.parametrize("name", PAGES)
def test_every_page_shows_it(reader, name):
    assert SHOWN[name] in "".join([view.text for view in reader.visit(name).views()])
    assert not reader.app.error


def test_every_measure_and_test_is_shown_without_being_run_again(reader):
    for place in range(len(reader.visit("rankings").app.selectbox("measure-right").options)):
        reader.app.selectbox("measure-right").select_index(place)
        assert reader.draw().rows("ranking-right")
    assert reader.visit("significance").choose("Test", "PIMP").rows("significance")
    assert sorted(reader.download_table("significance")["p"]) == pytest.approx(
        sorted(stored("test-pimp/significance")["p"]), rel=1e-5
    )
    assert reader.jobs == {}


def test_its_report_and_workbook_hold_every_result(reader):
    report = reader.visit("saved").download("download-report.html").decode()
    for part in (TERM, "Performance", "Significance: Decoy test", "Significance: PIMP", "Calibration"):
        assert part in report
    sheets = pd.read_excel(
        io.BytesIO(reader.download("download-tables.xlsx")), sheet_name=None, engine="calamine"
    )
    assert {"rankings", "genes", "test-decoy", "test-pimp", "calibration", "methods"} <= set(sheets)
    assert not any(sheet.empty for sheet in sheets.values())
    assert set(sheets["other measures"]["measure"]) == set(MEASURES)
    auroc = stored("evaluation/performance")["auroc"]
    assert sheets["performance"]["auroc"].tolist() == pytest.approx(auroc.tolist())
