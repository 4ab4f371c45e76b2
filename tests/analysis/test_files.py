import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from goforest import InputError
from goforest.analysis import Analysis, files, load_analysis, save_analysis
from goforest.analysis.model import build_model
from goforest.forest.bootstraps import out_of_bag
from goforest.report.compare import same_data
from goforest.report.page import render_report
from goforest.result import Result
from goforest.server.shelves import Shelves, new_token
from tests.support.samples import go_dataset, trained, tricky_dataset


def as_bytes(analysis):
    files.write_analysis(analysis, buffer := io.BytesIO())
    return buffer.getvalue()


def edited(name, edit, make=trained):
    """A saved analysis in which one member of the zip is changed."""
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(as_bytes(make()))) as source, zipfile.ZipFile(out, "w") as target:
        for member in source.namelist():
            content = source.read(member)
            if member == name == files.MANIFEST:
                content = json.dumps(edit(json.loads(content)))
            elif member == name:
                content = edit(pd.read_parquet(io.BytesIO(content))).to_parquet()
            target.writestr(member, content)
    return out


@pytest.mark.parametrize("make", [go_dataset, tricky_dataset])
def test_everything_comes_back(make, tmp_path):
    extra = Result(
        {"n": np.int64(3), "text": "é"}, {"values": pd.DataFrame({"rank": pd.array([1, None], "Int64")})}
    )
    analysis = trained(make).with_result("notes", extra)
    save_analysis(analysis, tmp_path / "a.goforest")
    again = load_analysis(tmp_path / "a.goforest")
    pd.testing.assert_frame_equal(again.rankings_table(), analysis.rankings_table(), check_exact=True)
    pd.testing.assert_frame_equal(again.results["notes"].tables["values"], extra.tables["values"])
    assert again.results["notes"].meta == extra.meta
    assert (again.settings, again.created, again.versions) == (
        analysis.settings,
        analysis.created,
        analysis.versions,
    )
    assert same_data(again.dataset, analysis.dataset)
    assert [path.name for path in tmp_path.iterdir()] == ["a.goforest"]


def test_an_analysis_without_a_forest_comes_back():
    assert load_analysis(io.BytesIO(as_bytes(Analysis.of(go_dataset())))).model is None


def test_a_file_of_format_1_still_opens_with_the_rankings_that_it_had():
    folder = Path(__file__).parent
    analysis = load_analysis(folder / "format-1.goforest")
    expected = pd.read_csv(folder / "format-1.tsv", sep="\t").rename(columns={"fdr": "decoy_fdr"})
    pd.testing.assert_frame_equal(analysis.rankings[list(expected)].astype(expected.dtypes), expected)
    assert set(analysis.results) == {"evaluation", "measure-fisher", "test-decoy"}
    assert "Significance: Decoy test" in render_report(analysis)


@pytest.mark.parametrize("name", ["analysis/format-1", "pages/every-result"])
def test_a_file_of_format_1_is_saved_again_whole(name):
    old = load_analysis(Path(__file__).parents[1] / f"{name}.goforest")
    again = load_analysis(io.BytesIO(as_bytes(old)))
    for ours, theirs in zip(again.trees, old.trees, strict=True):
        np.testing.assert_array_equal(ours, theirs)
    for key, result in old.results.items():
        for table, values in result.tables.items():
            pd.testing.assert_frame_equal(again.results[key].tables[table], values)


def test_a_seed_draws_the_out_of_bag_rows_that_a_released_file_holds():
    """Files that leave these rows out can be opened only while this holds."""
    old = load_analysis(Path(__file__).parent / "format-1.goforest")
    drawn = out_of_bag(old.settings.seed, old.n_trees, len(old.dataset.y))
    np.testing.assert_array_equal(drawn, old.trees.oob)


def with_one_foreign_bag():
    analysis = trained()
    oob = analysis.trees.oob.copy()
    oob[137] = oob[0]
    return analysis.with_model(build_model(analysis.prepared, analysis.trees._replace(oob=oob)))


@pytest.mark.parametrize(("make", "stored"), [(trained, False), (with_one_foreign_bag, True)])
def test_out_of_bag_rows_are_stored_only_if_the_seed_does_not_give_them(make, stored, monkeypatch):
    monkeypatch.setattr("goforest.forest.bootstraps.PIECE", 60)
    file = io.BytesIO(as_bytes(make()))
    assert ("forest/out_of_bag.parquet" in zipfile.ZipFile(file).namelist()) == stored
    np.testing.assert_array_equal(load_analysis(file).trees.oob, make().trees.oob)


def test_stored_out_of_bag_rows_past_the_last_gene_are_called_damaged():
    with pytest.raises(InputError, match="damaged"):
        load_analysis(
            edited("forest/out_of_bag.parquet", lambda bits: bits | np.uint64(2**63), with_one_foreign_bag)
        )


def test_a_newer_file_says_so():
    with pytest.raises(InputError, match="saved by a newer GO Forest"):
        load_analysis(edited(files.MANIFEST, lambda manifest: manifest | {"format": files.FORMAT + 1}))


@pytest.mark.parametrize(
    ("member", "edit"),
    [
        (files.MANIFEST, lambda manifest: []),
        (files.MANIFEST, lambda manifest: manifest | {"settings": {"colour": 1}}),
        ("forest/splits.parquet", lambda table: table.assign(feature=table["feature"] + 1000)),
        ("forest/splits.parquet", lambda table: table.assign(yes_leaves=table["yes_leaves"] + 1)),
        ("forest/leaves.parquet", lambda table: table.iloc[:-1]),
        ("forest/leaves.parquet", lambda table: table.iloc[:, :2]),
        (files.MANIFEST, lambda manifest: manifest | {"settings": manifest["settings"] | {"seed": 1}}),
        (files.MANIFEST, lambda manifest: manifest | {"out_of_bag_checksum": None}),
        ("dataset/entries.parquet", lambda table: table.assign(feature=-1)),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_called_damaged(member, edit):
    with pytest.raises(InputError, match="damaged"):
        load_analysis(edited(member, edit))


def test_a_cut_or_corrupted_file_is_refused_or_unharmed():
    whole, random = as_bytes(trained()), np.random.default_rng(0)
    for content in (b"", b"gene,class\n", whole[: len(whole) // 2]):
        with pytest.raises(InputError, match="damaged or is not"):
            load_analysis(io.BytesIO(content))
    refused = 0
    for at in [*random.integers(0, len(whole), 20), *(len(whole) - random.integers(1, 1200, 60))]:
        try:
            analysis = load_analysis(io.BytesIO(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :]))
        except InputError:
            refused += 1
        else:
            pd.testing.assert_frame_equal(analysis.rankings, trained().rankings)
    assert refused > 20


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="limit of 1,000"):
        load_analysis(io.BytesIO(as_bytes(trained())))


def test_a_process_killed_while_it_saves_leaves_the_earlier_file(tmp_path):
    save_analysis(trained(), path := tmp_path / "a.goforest")
    script = """
import sys, time
from goforest.analysis import files
def stall(analysis, file):
    file.write(b"half"); file.flush(); print("saving", flush=True); time.sleep(60)
files.write_analysis = stall
files.save_analysis(None, sys.argv[1])
"""
    with subprocess.Popen([sys.executable, "-c", script, path], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline().strip() == b"saving"
        process.kill()
    assert load_analysis(path).n_trees == 200


def test_a_key_lists_its_own_shelf_and_only_an_id_finds_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path))
    shelves, ann, bob = Shelves(), new_token(), new_token()
    (path := shelves.new_path(ann)).touch()
    assert (shelves.paths(ann), shelves.paths(bob), shelves.paths(shelves.owner_key())) == (
        [path],
        [],
        [path],
    )
    assert shelves.find(path.stem) == path
    assert [
        shelves.find(text) for text in ("*", path.stem[:-1] + "?", f"../{path.parent.name}/{path.stem}", "")
    ] == [None] * 4
