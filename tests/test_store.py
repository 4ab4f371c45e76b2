"""The server's open analyses and their jobs."""

import gc
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from components import store
from goforest import InputError
from goforest.analysis import load_analysis, save_analysis
from goforest.result import Result
from goforest.shelves import new_token
from tests.samples import trained


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path))
    monkeypatch.setattr(store, "KEEP_OPEN", 1)
    return store.Store()


def finish(entry):
    while entry.running():
        time.sleep(0.01)


def test_a_closed_analysis_reopens_and_one_still_in_use_is_never_opened_twice(opened):
    first, second = (opened.add(trained(seed=seed), new_token()) for seed in (0, 1))
    first.save(), second.save()
    forgotten = second.id
    assert opened.get(first.id) is first
    del second
    gc.collect()
    again = opened.get(forgotten)
    assert again.analysis is not trained(seed=1)
    assert again.analysis.rankings.equals(trained(seed=1).rankings)
    assert opened.get(first.id) is first


def test_jobs_that_run_together_are_all_saved(opened):
    entry, together = opened.add(trained(), new_token()), threading.Barrier(3)

    def work(_analysis, _report):
        return Result({"place": together.wait()}, {})

    for name in "abc":
        entry.compute(name, name, work)
    finish(entry)
    assert set(load_analysis(entry.path).results) == set("abc")


def test_a_refusal_is_shown_and_the_analysis_is_still_saved(opened):
    def refuse(_analysis, _report):
        raise InputError("Too much.")

    entry = opened.add(trained(), new_token())
    entry.compute("a", "A", refuse)
    finish(entry)
    assert entry.jobs["a"].error == "Too much."
    assert load_analysis(entry.path).n_trees == 200


def test_only_its_own_browser_deletes_an_analysis_and_no_job_brings_it_back(opened):
    def endless(_analysis, report):
        while True:
            report("Working", 0, 0)
            time.sleep(0.01)

    entry = opened.add(trained(), key := new_token())
    entry.save()
    entry.compute("a", "A", endless)
    entry.change(lambda analysis: analysis)
    opened.delete(entry.id, new_token())
    assert entry.path.exists()
    opened.delete(entry.id, key)
    finish(entry)
    assert not entry.path.exists()
    assert opened.get(entry.id) is None


def test_a_change_made_during_a_save_is_saved_too(opened, monkeypatch):
    writing, go_on = threading.Event(), threading.Event()

    def slowly(analysis, path):
        writing.set()
        go_on.wait()
        save_analysis(analysis, path)

    monkeypatch.setattr(store, "save_analysis", slowly)
    entry = opened.add(trained(), new_token())
    entry.start_saving()
    writing.wait()
    for name in ("First", "Second"):
        entry.change_and_save(lambda analysis, name=name: analysis.with_name(name))
    go_on.set()
    finish(entry)
    assert not entry.unsaved
    assert load_analysis(entry.path).dataset.name == "Second"


def test_a_new_name_packs_nothing_again_and_leaves_the_old_analysis_alone():
    renamed = trained().with_name("New")
    assert renamed.matrix is trained().matrix
    assert (renamed.dataset.name, trained().dataset.name) == ("New", "A made-up study")


def test_a_server_that_stops_finishes_its_save(opened, tmp_path):
    script = """
import time
from components import store
from tests.samples import Analysis, go_dataset
save = store.save_analysis
store.save_analysis = lambda *arguments: (time.sleep(1), save(*arguments))
store.Store().add(Analysis.of(go_dataset()), "key").change_and_save(lambda analysis: analysis.with_name("Last"))
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[1], check=True)
    [path] = tmp_path.rglob("*.goforest")
    assert load_analysis(path).dataset.name == "Last"
