"""Independent forests on threads, and on a real Dask cluster on this machine."""

import operator
import os
import signal
import socket
import threading
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from goforest import InputError, on_cluster
from goforest.cli import main
from goforest.data import load_dataset
from goforest.evaluation.cross_validation import cross_validate
from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings
from goforest.stats.methods import Options
from goforest.stats.parallel import run_tasks, stop_if_abandoned
from goforest.stats.significance import run_test
from tests.support.studied import write_studied_genes


def test_answers_come_in_order_whichever_ends_first():
    second_done, reports = threading.Event(), []

    def work(shared, task):
        second_done.wait(30) if task == 0 else second_done.set()
        return shared + task

    assert list(run_tasks(work, 10, range(5), n_jobs=2, report=lambda *r: reports.append(r[1]))) == [
        10,
        11,
        12,
        13,
        14,
    ]
    assert reports == [0, 1, 2, 3, 4, 5]


def test_a_reporter_that_raises_ends_running_tasks_and_starts_no_more():
    started, running, ended = [], threading.Event(), threading.Event()

    def work(_, task):
        started.append(task)
        if task == 0:
            return running.wait(30)
        running.set()
        try:
            for _ in range(6000):
                stop_if_abandoned()
                time.sleep(0.01)
        finally:
            ended.set()

    def stop(_stage, done, _total):
        if done:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        list(run_tasks(work, None, range(100), n_jobs=2, report=stop))
    assert ended.wait(30)
    assert len(started) < 10


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    local = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50
    )
    with local, distributed.Client(local, set_as_default=False) as client:
        yield client


def evaluation(dataset, report):
    request = (dataset.X, dataset.y, ForestSettings(), Protocol(3, tune=True))
    return cross_validate(*request, counts=dataset.annotation_counts(), report=report)


def refitting(dataset, report):
    return run_test("outcome-air", dataset, options=Options(trees=100, permutations=60), report=report)


@pytest.mark.parametrize("work", [evaluation, refitting])
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cluster, tmp_path, work):
    dataset, killed = load_dataset(matrix=write_studied_genes(tmp_path, "term")), []
    cluster.wait_for_workers(2)

    def kill_a_worker_that_has_the_data(_stage, done, total):
        holders = [
            w for key, workers in cluster.who_has().items() if key.startswith("loads") for w in workers
        ]
        if total / 5 <= done < total and holders and not killed:
            killed.append(cluster.run(os.getpid, workers=holders[:1])[holders[0]])
            os.kill(killed[0], signal.SIGKILL)

    with on_cluster(cluster.scheduler.address):
        there = work(dataset, kill_a_worker_that_has_the_data)
    here = work(dataset, lambda *_: None)
    assert killed
    assert here.meta == there.meta
    for name, table in here.tables.items():
        pd.testing.assert_frame_equal(table, there.tables[name], check_exact=True)


class Counted(list):
    sent = 0

    def __reduce__(self):
        Counted.sent += 1
        return list, (list(self),)


def test_the_data_are_sent_once_and_a_task_s_error_comes_back(cluster):
    with on_cluster(cluster.scheduler.address):
        assert list(run_tasks(operator.getitem, Counted(range(30)), range(30))) == list(range(30))
        assert Counted.sent == 1
        with pytest.raises(IndexError):
            list(run_tasks(operator.getitem, np.arange(3), range(5)))


def test_the_command_runs_on_the_cluster_and_writes_the_same_file(cluster, tmp_path):
    def tasks_run(dask_scheduler):
        return dask_scheduler.n_tasks

    command = ["evaluate", "--matrix", str(write_studied_genes(tmp_path, "term")), "--trees", "50", "--out"]
    before = cluster.run_on_scheduler(tasks_run)
    CliRunner().invoke(main, [*command, str(tmp_path / "there"), "--scheduler", cluster.scheduler.address])
    CliRunner().invoke(main, [*command, str(tmp_path / "here")])
    assert cluster.run_on_scheduler(tasks_run) - before == 1 + 10
    assert (tmp_path / "here/performance.tsv").read_bytes() == (
        tmp_path / "there/performance.tsv"
    ).read_bytes()


@contextmanager
def lone_worker():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **options) as local:
        yield local


def test_a_cluster_of_one_thread_does_the_work():
    with lone_worker() as local, on_cluster(local.scheduler_address):
        assert list(run_tasks(operator.add, 1, range(4))) == [1, 2, 3, 4]


def test_a_scheduler_that_goes_away_ends_the_run_with_a_message():
    with lone_worker() as local, pytest.raises(InputError, match="lost"), on_cluster(local.scheduler_address):
        for _ in run_tasks(operator.add, 1, range(1000)):
            local.close()


def test_an_address_without_a_scheduler_is_refused(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("goforest.stats.cluster.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"), on_cluster(address):
            pass
