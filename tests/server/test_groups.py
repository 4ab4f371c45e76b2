"""The groups of an open analysis: each keeps its own work, and their forests grow in one job."""

import threading
import time
from dataclasses import replace

import pandas as pd
import pytest

from goforest.analysis import Analysis, load_analysis, train
from goforest.forest.settings import ForestSettings
from goforest.result import Result
from goforest.server import entry as entries
from goforest.server.group import TRAINING, GroupEntry
from goforest.server.growing import grow_the_rest
from goforest.server.shelves import new_token
from goforest.server.store import Store
from tests.support.samples import grouped_dataset

SETTINGS = ForestSettings(600)  # with a preview at 300


@pytest.fixture
def entry(tmp_path, monkeypatch):
    monkeypatch.setenv("GOFOREST_ANALYSES", str(tmp_path))
    server = Store()
    entry = server.add(Analysis.of(grouped_dataset(), SETTINGS), new_token())
    entry.save()
    yield entry
    server.close()


def finish(entry):
    while entry.running():
        time.sleep(0.01)


def sizes(analysis):
    return [group.n_trees for group in analysis.groups.values()]


def test_jobs_of_one_name_keep_to_their_groups_also_through_a_renaming(entry):
    go, (liver, lung, skin) = threading.Event(), (GroupEntry(entry, index) for index in range(3))

    def work(analysis, _):
        go.wait()
        return Result({"of": analysis.group}, {})

    lung.compute("a", "A", work)
    skin.compute("a", "A", work)
    assert [group.jobs_among(set(entry.running())) for group in (liver, lung, skin)] == [set(), {"a"}, {"a"}]
    liver.change(lambda analysis: analysis.with_group_name("Liver"))
    go.set()
    finish(entry)
    saved = load_analysis(entry.path).groups
    assert {name: [r.meta["of"] for r in group.results.values()] for name, group in saved.items()} == {
        "Liver": [],
        "lung": ["lung"],
        "skin": ["skin"],
    }


def test_an_edit_that_drops_the_other_groups_loses_none(entry):
    GroupEntry(entry, 1).change(lambda analysis: Analysis(analysis.prepared, ForestSettings(7)))
    assert [group.settings.trees for group in entry.analysis.groups.values()] == [600, 7, 600]


def test_what_is_unsaved_is_named_by_group(entry):
    GroupEntry(entry, 2).change(lambda analysis: train(replace(analysis.alone, settings=ForestSettings(5))))
    GroupEntry(entry, 1).change(lambda analysis: analysis.with_group_name("Lung"))
    assert entry.unsaved_parts() == ["the new name of lung", "5 trees of skin"]


def test_the_group_on_screen_grows_first_and_the_file_is_written_once(entry, monkeypatch):
    seen, saves, save = [], [], entries.save_analysis
    monkeypatch.setattr(entries, "save_analysis", lambda *args: saves.append(save(*args)))

    def report(stage, done, total):
        if (now := sizes(entry.analysis)) not in seen:
            seen.append(now)
        if done and now == [0, 0, 0]:
            entry.look_at(1)

    entry.look_at(2)
    entry.start_job(TRAINING, "Training", lambda _: grow_the_rest(entry, report))
    finish(entry)
    assert seen == [[0, 0, 0], [0, 0, 300], [0, 300, 300], [0, 600, 300], [0, 600, 600]]
    assert len(saves) == 1
    for name, group in train(Analysis.of(grouped_dataset(), SETTINGS)).groups.items():
        pd.testing.assert_frame_equal(entry.analysis.groups[name].rankings, group.rankings)
    assert sizes(load_analysis(entry.path)) == [600, 600, 600]


def test_a_group_that_cannot_grow_is_named_and_stops_no_other(entry):
    GroupEntry(entry).change(lambda analysis: replace(analysis, settings=ForestSettings(5, min_leaf=5000)))
    entry.start_job(TRAINING, "Training", lambda job: grow_the_rest(entry, job))
    finish(entry)
    assert entry.jobs[TRAINING].error.startswith("liver: No tree could split")
    assert sizes(entry.analysis) == [0, 600, 600]


def test_rankings_are_kept_from_one_draw_to_the_next(entry):
    entry.change(lambda analysis: train(analysis.anew(ForestSettings(5))))
    assert GroupEntry(entry, 1).analysis.rankings is GroupEntry(entry, 1).analysis.rankings
