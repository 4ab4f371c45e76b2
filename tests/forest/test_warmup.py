"""The process that compiles the grower on a first run."""

import sys

import pytest

from goforest.analysis import warmup


@pytest.fixture
def first_run(monkeypatch):
    warmup.exercise_growing()
    monkeypatch.setattr(warmup, "can_grow_at_once", lambda: False)
    monkeypatch.setattr(warmup, "effective_n_jobs", lambda _: 2)
    monkeypatch.setattr(warmup, "start_compiling", warmup.start_compiling.__wrapped__)


def test_none_starts_once_the_grower_is_compiled():
    warmup.exercise_growing()
    assert warmup.start_compiling.__wrapped__() is None


def test_it_imports_nothing_from_the_users_folder(first_run, tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", ["", *sys.path])
    assert warmup.start_compiling().wait() == 0


@pytest.mark.parametrize("fault", ["fails", "cannot start"])
def test_trees_grow_without_it(first_run, fault, tmp_path, monkeypatch):
    if fault == "fails":
        monkeypatch.setattr(warmup, "GROW_A_TREE", "raise SystemExit(1)")
    else:
        monkeypatch.setattr(sys, "executable", str(tmp_path / "missing"))
    assert warmup.exercise_growing().trees.n_trees == 10
