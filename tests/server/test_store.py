"""The server's open analyses and their jobs."""

import errno
import gc
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from goforest import InputError
from goforest.analysis import Analysis, load_analysis, save_analysis
from goforest.result import Result
from goforest.server import entry as entries
from goforest.server import queueing, store
from goforest.server.group import GroupEntry
from goforest.server.shelves import new_token
from tests.support.samples import go_dataset, trained


@pytest.fixture
def opened(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path))
    monkeypatch.setattr(store, "KEEP_OPEN", 1)
    return store.Store()


def until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


def finish(entry):
    until(lambda: not entry.running())


def saved_entry(opened, key):
    entry = opened.add(trained(), key)
    entry.save()
    return entry


def hold(entry, name, started=None):
    """Start a job that lasts until the returned event is set."""
    release = threading.Event()

    def work(_analysis, report):
        if started is not None:
            started.append(name)
        while not release.wait(0.01):
            report("Working", 0, 0)
        return Result({}, {})

    GroupEntry(entry).compute(name, name, work)
    return release


def nothing(_analysis, _report):
    return Result({}, {})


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
    entry, together = opened.add(trained(), new_token()), threading.Barrier(2)

    def work(_analysis, _report):
        return Result({"place": together.wait()}, {})

    for name in "ab":
        GroupEntry(entry).compute(name, name, work)
    finish(entry)
    assert set(load_analysis(entry.path).results) == set("ab")


def test_a_refusal_is_shown_and_the_analysis_is_still_saved(opened):
    def refuse(_analysis, _report):
        raise InputError("Too much.")

    entry = opened.add(trained(), new_token())
    GroupEntry(entry).compute("a", "A", refuse)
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
    GroupEntry(entry).compute("a", "A", endless)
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

    monkeypatch.setattr(entries, "save_analysis", slowly)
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
from goforest.server import entry, store
from tests.support.samples import Analysis, go_dataset
save = entry.save_analysis
entry.save_analysis = lambda *arguments: (time.sleep(1), save(*arguments))
store.Store().add(Analysis.of(go_dataset()), "key").change_and_save(lambda analysis: analysis.with_name("Last"))
"""
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
    [path] = tmp_path.rglob("*.goforest")
    assert load_analysis(path).dataset.name == "Last"


def test_a_replaced_owners_key_lists_and_deletes_nothing(opened, tmp_path):
    old = opened.shelves.owner_key()
    entry = saved_entry(opened, old)
    (tmp_path / "owner.key").unlink()
    assert opened.shelves.paths(old) == []
    opened.delete(entry.id, old)
    assert not opened.shelves.may_change(old, entry.path)
    new = opened.shelves.owner_key()
    assert opened.shelves.paths(new) == [entry.path]
    assert opened.shelves.may_change(new, entry.path)
    assert not opened.shelves.may_change(new, saved_entry(opened, new_token()).path)


def test_two_servers_on_one_folder_build_on_each_others_work(opened):
    here = saved_entry(opened, new_token())
    there = store.Store().get(here.id)
    here.change(lambda _: trained(trees=300))
    here.save()
    GroupEntry(there).compute("a", "A", nothing)
    finish(there)
    assert (load_analysis(here.path).n_trees, set(load_analysis(here.path).results)) == (300, {"a"})
    assert set(opened.get(here.id).analysis.results) == {"a"}


def test_a_second_server_is_refused_while_the_first_works_and_its_deletion_holds(opened):
    here, other = saved_entry(opened, key := new_token()), store.Store()
    there, release = other.get(here.id), hold(here, "a")
    GroupEntry(there).compute("b", "B", nothing)
    assert "Another GO Forest server" in there.jobs["b"].error
    other.delete(here.id, key)
    release.set()
    finish(here)
    assert not here.path.exists()
    assert opened.get(here.id) is None


def test_a_failed_save_is_named_and_tried_again_and_stops_no_work(opened, monkeypatch):
    def full(_analysis, _path):
        raise OSError(errno.ENOSPC, "No space left on device")

    entry = saved_entry(opened, new_token())
    monkeypatch.setattr(entries, "FIRST_RETRY_SECONDS", 0.01)
    monkeypatch.setattr(entries, "save_analysis", full)
    entry.start_job("a", "Testing", lambda _: [GroupEntry(entry).keep(name, Result({}, {})) for name in "ab"])
    finish(entry)
    assert entry.save_error == "No space left on device"
    assert entry.unsaved_parts() == ["the result of “Testing”", "the result of “b”"]
    monkeypatch.setattr(entries, "save_analysis", save_analysis)
    until(lambda: not entry.save_error)
    assert set(load_analysis(entry.path).results) == {"a", "b"}


def test_one_visitors_jobs_leave_a_slot_for_another_and_a_save_never_waits(opened):
    ann, bob = (saved_entry(opened, new_token()) for _ in range(2))
    releases = [hold(ann, f"a{n}") for n in range(12)] + [hold(bob, f"b{n}") for n in range(2)]
    assert [job.place for job in ann.jobs.values()] == [None, None, *range(2, 12)]
    assert [job.place for job in bob.jobs.values()] == [None, 1]
    ann.change_and_save(lambda analysis: analysis.with_name("New"))
    until(lambda: not ann.unsaved)
    ann.jobs["a2"].cancel()
    until(lambda: ann.jobs["a3"].place == 2)
    for release in releases:
        release.set()
    finish(ann), finish(bob)
    assert set(load_analysis(ann.path).results) == {f"a{n}" for n in range(12)} - {"a2"}


def test_visitors_take_turns(opened, monkeypatch):
    monkeypatch.setenv("GOFOREST_JOBS", "1")
    server, started = store.Store(), []
    visitors = {name: saved_entry(server, new_token()) for name in "abc"}
    for release in [hold(visitors[job[0]], job, started) for job in ("a1", "a2", "a3", "b1", "b2", "c1")]:
        release.set()
    for entry in visitors.values():
        finish(entry)
    assert started == ["a1", "b1", "c1", "a2", "b2", "a3"]


def test_a_jobs_next_step_shares_its_turn(opened, monkeypatch):
    monkeypatch.setenv("GOFOREST_JOBS", "1")
    server = store.Store()
    ann, bob = (saved_entry(server, new_token()) for _ in range(2))
    hold(ann, "a"), hold(bob, "b")
    GroupEntry(ann).compute("next", "Next", nothing, follows=True)
    assert (ann.jobs["next"].place, bob.jobs["b"].place) == (1, 2)
    server.close()


def test_a_full_queue_refuses_only_the_visitor_who_filled_it(opened, monkeypatch):
    monkeypatch.setattr(queueing, "MAX_WAITING_EACH", 1)
    entry = saved_entry(opened, key := new_token())
    for name in "abcd":
        hold(entry, name)
    assert "jobs in the queue" in entry.jobs["d"].error
    with pytest.raises(InputError, match="jobs in the queue"):
        opened.add(trained(), key)
    saved_entry(opened, new_token())
    opened.close()
    assert not entry.running()


def test_a_full_disk_share_refuses_new_work_and_deletes_nothing(opened, monkeypatch, tmp_path):
    first = saved_entry(opened, key := new_token())
    monkeypatch.setenv("GOFOREST_DISK_GB", str(2.5 * first.path.stat().st_size / 2**30))
    server = store.Store()
    with pytest.raises(InputError, match="Your analyses fill"):
        server.add(trained(), key)
    GroupEntry(entry := server.get(first.id)).compute("a", "A", nothing)
    assert "Your analyses fill" in entry.jobs["a"].error
    saved_entry(server, new_token()), saved_entry(server, new_token())
    with pytest.raises(InputError, match="Saved analyses fill"):
        server.add(trained(), new_token())
    saved_entry(server, server.shelves.owner_key())
    assert len(list(tmp_path.rglob("*.goforest"))) == 4


def test_full_memory_closes_idle_analyses_and_refuses_while_they_are_busy(opened, monkeypatch):
    monkeypatch.setenv("GOFOREST_MEMORY_GB", "1e-6")
    server = store.Store()
    busy = saved_entry(server, new_token())
    release, first = hold(busy, "a"), busy.id
    with pytest.raises(InputError, match="GOFOREST_MEMORY_GB"):
        server.add(Analysis.of(go_dataset()), new_token())
    release.set()
    finish(busy)
    del busy
    until(lambda: "a" not in [thread.name for thread in threading.enumerate()])
    server.add(Analysis.of(go_dataset()), new_token()).save()
    assert server.already_open(first) is None
    assert set(server.get(first).analysis.results) == {"a"}


@pytest.mark.parametrize("text", ["many", "0", "-1", "nan"])
def test_a_limit_that_is_no_number_is_refused(opened, monkeypatch, text):
    monkeypatch.setenv("GOFOREST_JOBS", text)
    with pytest.raises(InputError, match="GOFOREST_JOBS must be a number above 0"):
        store.Store()


def test_the_store_needs_no_streamlit():
    script = "import sys, goforest.server.store; sys.exit('streamlit' in sys.modules)"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
