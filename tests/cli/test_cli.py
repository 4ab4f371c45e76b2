import errno
import re
import socket
import subprocess
import sys

import click
import numpy as np
import pandas as pd
import pytest

from goforest.analysis import load_analysis
from tests.support.commands import EVALUATE, RANK, TEST
from tests.support.samples import PLANTED, ordinary_table

FIXED = [
    "class",
    "term",
    "name",
    "rank",
    "score",
    "precision",
    "hits",
    "coverage",
    "genes",
    "ipm",
    "ipm_rank",
]


def written(folder="out"):
    return pd.read_csv(f"{folder}/rankings.tsv", sep="\t")


def test_rank_writes_the_fixed_columns_with_undefined_values_empty(run):
    result = run("rank --matrix matrix.csv --out out --trees 100")
    assert result.exit_code == 0
    assert PLANTED in result.stdout
    table = written()
    assert list(table)[: len(FIXED)] == FIXED
    assert table.query("`class` == 'up' and rank == 1")["term"].item() == PLANTED
    total = table[table["term"] == "total"]
    assert total["ipm"].gt(0).all()
    assert total[["rank", "score", "precision", "hits", "coverage", "genes"]].isna().all(axis=None)
    np.testing.assert_allclose(table.groupby("class")["ipm"].sum(), 1)


def test_the_seed_decides_the_result_and_the_threads_do_not(run, tmp_path):
    for out, options in {"a": "--jobs 1", "b": "--jobs 2", "c": "--seed 1"}.items():
        run(f"rank --matrix matrix.csv --trees 120 --out {out} {options}")
    a, b, c = ((tmp_path / out / "rankings.tsv").read_bytes() for out in "abc")
    assert a == b != c


def test_the_papers_ranking_is_one_switch_away(run):
    run("rank --matrix matrix.csv --out out --trees 20 --rank-by precision")
    for _, rows in written().dropna(subset="rank").groupby("class"):
        assert rows["rank"].is_monotonic_increasing
        assert rows["precision"].is_monotonic_decreasing


def test_commands_add_to_one_analysis_and_report_shows_it(run, tmp_path):
    run("test --matrix matrix.csv --out out --trees 50 --method decoy --no-undersample")
    run("rank --matrix matrix.csv --out out --trees 60 --no-undersample --mtry 5")
    saved = load_analysis("out/analysis.goforest")
    assert (saved.n_trees, saved.settings.mtry, saved.settings.undersample) == (60, 5, False)
    assert written()["fdr"].notna().any()
    assert run("report out").exit_code == 0
    assert "Significance: Decoy test" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_the_built_in_example_ranks_offline_and_sets_other_results_aside(run, tmp_path):
    run("check --matrix matrix.csv --out out")
    run("rank --matrix matrix.csv --out out --trees 20")
    result = run("rank --example androgen --out out --trees 50")
    assert "release 2026" in result.stdout
    assert set(written()["class"]) == {"up", "down", "unchanged"}
    [earlier] = (tmp_path / "out").glob("earlier-*")
    assert (earlier / "genes.tsv").exists()
    assert PLANTED in set(written(earlier)["term"])
    assert load_analysis(earlier / "analysis.goforest").n_trees == 20


def files(folder):
    return {
        path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.suffix != ".lock"
    }


@pytest.mark.parametrize(
    ("before", "last", "left"),
    [
        ([TEST, EVALUATE], f"{RANK} --seed 1", "rankings"),
        ([RANK, EVALUATE], f"{TEST} --no-undersample", "significance"),
        ([TEST, EVALUATE], f"{RANK} --mtry 7", "rankings significance"),
        ([RANK, TEST], f"{EVALUATE} --max-depth 3", "performance folds significance"),
        (["importance --trees 10 --measure gini", EVALUATE], RANK, "rankings performance folds"),
        ([RANK, f"{EVALUATE} --tune"], EVALUATE, "rankings performance folds"),
        ([RANK, TEST], f"{TEST} --permutations 20", "rankings significance"),
        ([TEST, RANK], f"{TEST} --permutations 20", "significance"),  # rankings.tsv has the first test's FDR
    ],
)
def test_other_settings_set_aside_what_they_outdate_and_lose_nothing(run, tmp_path, before, last, left):
    out = tmp_path / "out"
    for line in before:
        run(f"{line} --matrix matrix.csv --out out")
    (out / "report.html").write_text("of the first runs")
    first = files(out)
    result = run(f"{last} --matrix matrix.csv --out out")
    [earlier] = out.glob("earlier-*")
    assert earlier.name in result.stdout
    assert files(earlier) == first
    left = left.replace("significance", "significance significance-decoy")
    assert set(files(out)) == {"analysis.goforest", *(f"{name}.tsv" for name in left.split())}
    results = load_analysis(out / "analysis.goforest").results
    assert ("test-decoy" in results, "evaluation" in results) == (
        "significance" in left,
        "performance" in left,
    )


@pytest.mark.parametrize("line", [RANK, TEST, EVALUATE, "importance --trees 10 --measure gini"])
def test_results_are_kept_if_the_reader_of_the_output_leaves(run, tmp_path, monkeypatch, line):
    def echo(text="", **_options):
        if re.search("Class|Gini", text):
            raise BrokenPipeError(errno.EPIPE, "Broken pipe")

    monkeypatch.setattr(click, "echo", echo)
    assert run(f"{line} --matrix matrix.csv --out out").exit_code == 1
    assert list((tmp_path / "out").glob("*.tsv"))


def test_rank_names_the_numeric_features_of_a_table(run, tmp_path):
    ordinary_table(tmp_path)
    assert re.search(
        r"Class well .* by IPM\)\n(  .*\n)*  By IPM: .*age", run("rank --matrix heart.csv --trees 20").stdout
    )


def test_runs_that_agree_move_nothing(run, tmp_path):
    for line in ["check", RANK, TEST, EVALUATE, "importance --measure gini"] * 2:
        assert run(f"{line} --matrix matrix.csv --out out").exit_code == 0
    assert not list((tmp_path / "out").glob("earlier-*"))


def test_runs_in_quick_succession_each_keep_their_results(run, tmp_path):
    for seed in range(4):
        run(f"{RANK} --seed {seed} --matrix matrix.csv --out out")
    assert len({path.read_bytes() for path in (tmp_path / "out").rglob("rankings.tsv")}) == 4


def test_genes_and_results_of_different_data_never_lie_together(run, tmp_path):
    run("check --matrix matrix.csv --drop total --out out")
    run(f"{RANK} --matrix matrix.csv --drop {PLANTED} --out out")
    assert set(files(tmp_path / "out")) == {"analysis.goforest", "rankings.tsv"}
    run("check --matrix matrix.csv --out out")
    assert set(files(tmp_path / "out")) == {"genes.tsv"}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rank --matrix matrix.csv --trees 0", "number of trees must be"),
        ("rank --matrix matrix.csv --mtry 500", "only 41 features"),
        ("rank --matrix matrix.csv --mtry lots", "mtry must be"),
        ("rank --matrix matrix.csv --seed -1", "seed must be"),
        ("rank --matrix matrix.csv --out matrix.csv/out", "Not a directory"),
        ("report .", "no saved analysis"),
        ("report matrix.csv", "not a GO Forest analysis"),
    ],
)
def test_bad_input_exits_2_with_one_plain_line(run, line, cause):
    result = run(line)
    assert result.exit_code == 2
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_an_input_is_never_overwritten(run, tmp_path):
    (tmp_path / "matrix.csv").rename(tmp_path / "rankings.tsv")
    result = run("rank --matrix rankings.tsv --out . --trees 5")
    assert (result.exit_code, "would be overwritten" in result.stderr) == (2, True)
    assert (tmp_path / "rankings.tsv").read_text().startswith("GO:0000001,")


def test_a_busy_port_is_named(run):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        result = run(f"--no-browser --port {busy.getsockname()[1]}")
    assert result.exit_code == 2
    assert "Choose another --port" in result.stderr


def imported_by(code):
    script = f"import sys\ntry:\n    {code}\nexcept SystemExit: pass\nprint(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_help_imports_nothing_heavy():
    assert not {"numpy", "pandas", "numba"} & imported_by("from goforest.cli import main; main(['--help'])")


def test_the_library_never_imports_streamlit():
    names = "[module.name for module in pkgutil.walk_packages(goforest.__path__, 'goforest.')]"
    modules = imported_by(f"import goforest, pkgutil; list(map(__import__, {names}))")
    assert "goforest.report.page" in modules
    assert "streamlit" not in modules


def test_the_dashboard_refuses_two_ports(run):
    result = run("--port 8601 --port 8602 check")
    assert result.exit_code == 2
    assert "takes one value, and was given 8601 and 8602" in result.output
