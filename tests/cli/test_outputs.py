"""No result in --out is lost or damaged: not by another command, a full disk or Ctrl-C."""

import errno
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
import pytest

from goforest.analysis import load_analysis
from goforest.cli import analysis_folder
from tests.support.commands import EVALUATE, RANK, TEST

DATA = "--matrix matrix.csv --out out"


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path("out").rglob("*")}


@contextmanager
def started(line, before=""):
    script = f"{before}\nfrom goforest.cli import main\nmain()"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-c", script, *line.split()],
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def pausing(module, function):
    """Code that makes a function say "paused" on standard error, and wait for standard input to end."""
    return f"""
import os, {module} as module
real = module.{function}
def pause(*arguments, **keywords):
    os.write(2, b"paused\\n"), os.read(0, 1)
    return real(*arguments, **keywords)
module.{function} = pause
"""


def wait_for(process, *words):
    assert any(word in line for line in process.stderr for word in words)


@contextmanager
def no_file_larger_than(size):
    """As on a full disk, a write fails part of the way."""
    earlier = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, earlier[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, earlier)


def test_two_commands_at_once_both_keep_their_results(run):
    with started(f"{TEST} {DATA}", pausing("goforest.stats.significance", "run_plan")) as first:
        wait_for(first, "paused")
        with started(f"{EVALUATE} {DATA}") as second:
            wait_for(second, "Waiting", "On this machine")
            first.communicate(), second.communicate()
    assert (first.returncode, second.returncode) == (0, 0)
    assert set(load_analysis("out/analysis.goforest").results) == {"test-decoy", "evaluation"}
    assert {path.name for path in Path("out").glob("*.tsv")} >= {"significance.tsv", "performance.tsv"}


def test_each_test_keeps_its_table_which_names_its_method(run):
    run(f"{TEST} {DATA}")
    decoy = Path("out/significance.tsv").read_bytes()
    Path("out/significance-decoy.tsv").unlink()  # as the first release left it
    run(f"test --method pimp --trees 5 --permutations 19 {DATA}")
    assert Path("out/significance-decoy.tsv").read_bytes() == decoy
    for name, method in {"": "pimp", "-pimp": "pimp", "-decoy": "decoy"}.items():
        table = pd.read_csv(f"out/significance{name}.tsv", sep="\t")
        assert set(table["method"]) == {method}
    run(f"{RANK} --seed 1 {DATA}")
    assert not list(Path("out").glob("significance*"))
    assert len(list(Path("out").glob("earlier-*/significance*"))) == 3


@pytest.mark.parametrize(
    "line",
    [f"{RANK} --seed 1 {DATA}", f"{RANK} --drop total {DATA}", f"check --drop total {DATA}", "report out"],
)
def test_a_full_disk_changes_nothing_and_the_file_is_named(run, line):
    for earlier in (f"check {DATA}", f"{RANK} {DATA}", "report out"):
        run(earlier)
    before = contents()
    with no_file_larger_than(5000):
        result = run(line)
    assert result.exit_code == 2
    assert result.stderr.splitlines()[-1].startswith("Error: out/")
    assert contents() == before


def no_space(*_):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(("module", "function"), [(analysis_folder, "write_analysis"), (shutil, "copy2")])
def test_a_disk_that_fills_after_the_tables_leaves_the_earlier_run_whole(run, monkeypatch, module, function):
    run(f"{RANK} {DATA}")
    before = contents()
    monkeypatch.setattr(module, function, no_space)
    assert "No space left" in run(f"{RANK} --seed 1 {DATA}").stderr
    assert contents() == before


def test_an_evaluation_that_could_not_be_saved_is_not_computed_again(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(analysis_folder, "to_tsv", no_space)
        assert run(f"{EVALUATE} {DATA}").exit_code == 2
    monkeypatch.setattr(
        "goforest.evaluation.cross_validation.predict_fold", lambda *_: pytest.fail("computed again")
    )
    assert run(f"{EVALUATE} {DATA}").exit_code == 0
    assert not Path("out/unfinished").exists()


def test_a_folder_that_takes_no_files_is_refused_before_the_work(run):
    with no_file_larger_than(0):
        full = run(f"{RANK} {DATA}")
    Path("out/rankings.tsv").mkdir()
    for result in (full, run(f"{RANK} {DATA}")):
        assert (result.exit_code, result.stdout) == (2, "")
        assert result.stderr.startswith("Error: out")


def test_a_private_table_stays_private(run):
    run(f"{RANK} {DATA}")
    Path("out/rankings.tsv").chmod(0o600)
    run(f"{RANK} {DATA}")
    assert Path("out/rankings.tsv").stat().st_mode & 0o777 == 0o600


def test_ctrl_c_stops_even_code_that_would_swallow_it(run):
    run(f"{RANK} {DATA}")
    before = contents()
    # The compiler calls back into Python through ctypes, which prints an exception and goes on.
    swallowing = """
import ctypes, goforest.analysis as module
module.train = lambda analysis, **_: (ctypes.CFUNCTYPE(None)(os.wait_here)(), analysis)[1]
"""
    waiting = "import os, time\nos.wait_here = lambda: (os.write(2, b'paused\\n'), time.sleep(60))"
    with started(f"{RANK} --seed 1 {DATA}", waiting + swallowing) as process:
        wait_for(process, "paused")
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == "Stopped."
    assert process.returncode == -signal.SIGINT
    assert contents() == before
    assert run(f"{RANK} {DATA}").exit_code == 0  # the folder is free again


def test_ctrl_c_lets_a_save_finish(run):
    with started(f"{RANK} {DATA}", pausing("goforest.cli.analysis_folder", "to_tsv")) as process:
        wait_for(process, "paused")
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert len(pd.read_csv("out/rankings.tsv", sep="\t")) == len(
        load_analysis("out/analysis.goforest").rankings
    )
    assert process.returncode == -signal.SIGINT


def test_a_table_that_is_open_in_excel_does_not_cost_a_rerun_its_analysis(run, monkeypatch):
    run(f"{RANK} {DATA}")
    held, before = Path("out/rankings.tsv"), Path("out/rankings.tsv").read_bytes()

    def as_on_windows(move):
        def refusing(source, target):
            if held in (Path(source), Path(target)):
                raise PermissionError(errno.EACCES, "The file is being used by another process", str(held))
            return move(source, target)

        return refusing

    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, as_on_windows(getattr(os, name)))
    result = run(f"{RANK} --seed 1 {DATA}")
    [new], [earlier] = Path("out").glob("rankings-*.tsv"), Path("out").glob("earlier-*")
    assert result.exit_code == 2
    assert "holds rankings.tsv open" in result.stderr and new.name in result.stderr
    assert [
        load_analysis(folder / "analysis.goforest").settings.seed for folder in (Path("out"), earlier)
    ] == [1, 0]
    assert held.read_bytes() == (earlier / "rankings.tsv").read_bytes() == before != new.read_bytes()


def test_output_that_is_redirected_on_windows_keeps_every_character(tmp_path):
    genes = "HK1 HK2 GPI PFKM PFKL PFKP ALDOA TPI1 GAPDH PGK1 PGAM1 ENO1 ENO2 PKM"
    (tmp_path / "TGFβ−.txt").write_text(genes)
    script = "from goforest.cli import main; main(['findings', '--list', 'TGFβ−.txt'])"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        "TGFβ−"
        in subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment).decode()
    )
