"""`goforest run` and `goforest findings`, and every command on an input with several groups."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from goforest.analysis import load_analysis
from tests.support.commands import EVALUATE, RANK, TEST
from tests.support.samples import PLANTED, go_dataset, grouped_dataset, ordinary_table

DATA = "--matrix matrix.csv --out out"
FIXED = "group class theme lead term name annotated annotated_in_class expected p fdr members"
GROUPS = ["liver", "lung", "skin"]


def table(name):
    return pd.read_csv(f"out/{name}.tsv", sep="\t", dtype={"members": str}, keep_default_na=False)


def files(folder="out"):
    return {path.name for path in Path(folder).iterdir() if path.is_file() and path.suffix != ".lock"}


@pytest.fixture
def given(monkeypatch):
    """Make the DATA options load this dataset."""
    return lambda dataset: monkeypatch.setattr("goforest.cli.data_options._load", lambda _: dataset)


def genes_of(dataset, term, labels):
    has = dataset.X[:, [dataset.features["term"].tolist().index(term)]].toarray().ravel() == 1
    return set(dataset.genes["symbol"][has & pd.Series(dataset.y).isin(labels)])


def test_findings_prints_and_writes_a_theme_with_its_genes(run, given):
    given(dataset := go_dataset())
    printed = run("findings --out out").stdout
    assert files() == {"findings.tsv"}
    assert list(table("findings"))[:12] == FIXED.split()
    lead = table("findings").query("`class` == 'up'").iloc[0]
    assert (lead["term"], lead["theme"], lead["lead"]) == (PLANTED, 1, 1)
    assert set(lead["members"].split(";")) == genes_of(dataset, PLANTED, ["up"])
    assert f"{lead['annotated_in_class']} of its {lead['annotated']} genes" in printed
    assert lead["members"].split(";")[0] in printed


def test_with_nothing_to_find_the_file_has_its_header_and_the_command_says_so(run):
    matrix = pd.read_csv("matrix.csv")
    matrix.assign(**{"class": ["a", "b"] * 450}).to_csv("matrix.csv", index=False)
    assert "No term passes" in run(f"findings {DATA}").stdout
    assert (len(table("findings")), list(table("findings"))[:12]) == (0, FIXED.split())


def test_the_background_is_shown_only_on_request(run):
    pd.read_csv("matrix.csv").replace({"same": "unchanged"}).to_csv("matrix.csv", index=False)
    for flag, shown in {"": False, "--with-background": True}.items():
        assert ("Class unchanged" in run(f"run --trees 10 {DATA} {flag}").stdout) == shown
        assert ("Class unchanged" in Path("out/report.html").read_text(encoding="utf-8")) == shown
        assert ("Class unchanged" in run(f"findings {DATA} {flag}").stdout) == shown


def test_findings_loads_no_engine_even_beside_a_saved_forest(run):
    run(f"run --trees 10 {DATA}")
    script = f"""
import sys
from goforest.cli import main
for line in ["findings {DATA}", "findings --example androgen --out out"]:
    main(line.split(), standalone_mode=False)
print("Loaded:", *{{"numba", "sklearn", "scipy.stats", "plotly"}} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("Loaded:\n")
    [earlier] = Path("out").glob("earlier-*")
    assert files() == {"findings.tsv"}
    assert files(earlier) == {
        "findings.tsv",
        "combinations.tsv",
        "rankings.tsv",
        "predictions.tsv",
        "groups.tsv",
        "report.html",
        "analysis.goforest",
    }


def test_findings_stay_with_results_of_the_same_data_and_no_others(run):
    for line in ["findings --with-background", RANK, "findings", "check", "run --trees 20", TEST, "findings"]:
        assert run(f"{line} {DATA}").exit_code == 0
    assert not list(Path("out").glob("earlier-*"))
    run(f"findings --drop {PLANTED} {DATA}")
    assert files() == {"findings.tsv", "groups.tsv"}  # the genes and their classes are the same
    run(f"{RANK} {DATA}")
    assert files() == {"rankings.tsv", "groups.tsv", "analysis.goforest"}
    assert len(list(Path("out").glob("earlier-*/findings.tsv"))) == 2


def test_run_leaves_a_users_own_groups_file_alone(run):
    Path("groups.tsv").write_text("sample\tgroup\n")
    assert "not from GO Forest" in run("run --matrix matrix.csv --out . --trees 5").stderr
    assert Path("groups.tsv").read_text() == "sample\tgroup\n"


def test_an_ordinary_table_has_rankings_but_no_findings(run, tmp_path):
    ordinary_table(tmp_path)
    assert "ordinary table" in run("findings --matrix heart.csv --out out").stderr
    assert "need classes" in run("run --matrix heart.csv --outcome total --out out").stderr
    assert run("run --matrix heart.csv --out out --trees 10").exit_code == 0
    assert (len(table("findings")), len(table("rankings")) > 0) == (0, True)


def test_every_command_handles_every_group(run, given):
    given(dataset := grouped_dataset())
    calibrate = "calibrate --method adjusted --replicates 2"
    for line in [
        "findings",
        "run --trees 20",
        RANK,
        "test",
        EVALUATE,
        "importance --measure gini",
        calibrate,
    ]:
        result = run(f"{line} --out out")
        assert result.exit_code == 0, result.stderr
        assert all(name in result.stdout.split("\n", 1)[1] for name in GROUPS), line
    assert not list(Path("out").glob("earlier-*"))
    assert table("combinations").empty  # single terms were planted
    for path in set(Path("out").glob("*.tsv")) - {Path("out/combinations.tsv")}:
        assert table(path.stem)["group"].unique().tolist() == GROUPS, path
    leads = table("findings").query("`class` == 'up' and theme == 1 and lead == 1")
    assert leads["term"].tolist() == [PLANTED, "GO:0000030", PLANTED]
    for name, labels in {
        "significance": ["up"],
        "rankings": ["up"],
        "importance": ["up", "down", "same"],
    }.items():
        rows = table(name).query("term == @PLANTED and `class` in ['up', '']")
        assert [set(members.split(";")) for members in rows["members"]] == [
            genes_of(group, PLANTED, labels) for group in dataset.groups.values()
        ]
    for group in load_analysis("out/analysis.goforest").groups.values():
        assert (group.n_trees, len(group.results)) == (20, 4)
    run("report out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert all(f"Group {name} · </span>Performance" in page for name in GROUPS)


def test_a_change_in_the_last_group_alone_is_other_data(run, given):
    given(dataset := grouped_dataset())
    run(f"{RANK} --out out")
    dataset.groups["skin"].y[:50] = "up"
    assert "another analysis" in run("findings --out out").stdout


def test_a_ranked_list_is_one_analysis_for_every_command(run, given):
    dataset = go_dataset()
    scores = np.random.default_rng(0).normal(size=900) + 2 * dataset.X[:, [19]].toarray().ravel()
    given(replace(dataset, y=scores))
    for line in ["findings", "test", "run --trees 20", EVALUATE, TEST]:
        assert run(f"{line} --out out").exit_code == 0, line
    assert run("report out").exit_code == 0
    assert not list(Path("out").glob("earlier-*"))
    lead = table("findings").iloc[0]
    assert (lead["class"], lead["term"]) == ("high", PLANTED)
    tested = table("significance-adjusted").query("`class` == 'high' and term == @PLANTED").iloc[0]
    assert (float(tested["p"]), tested["members"]) == (pytest.approx(lead["p"], abs=0), lead["members"])


def test_rank_prints_the_themes_first(run):
    printed = run(f"{RANK} {DATA}").stdout
    assert printed.index("each theme") < printed.index(PLANTED) < printed.index("of all terms")
