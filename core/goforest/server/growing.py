"""The work of the jobs that grow an open analysis's forests."""

import functools
import time
from dataclasses import replace

from goforest.analysis import Analysis
from goforest.analysis.training import check_growth, grow_in_stages, preview_stages, train
from goforest.errors import InputError
from goforest.result import STARTING, Reporter
from goforest.server.entry import Entry
from goforest.server.group import GroupEntry, groups_of

SAVE_SECONDS = 30  # a save writes every group's forest, so with several groups it does not follow each stage


def grow_the_rest(entry: Entry, report: Reporter) -> None:
    """Grow the trees that the groups lack, always for the one on screen first. One that fails stops no other."""
    failed: dict[GroupEntry, InputError] = {}

    def waiting() -> list[GroupEntry]:
        return [group for group in groups_of(entry) if group.analysis.is_provisional and group not in failed]

    def report_with_count(stage: str, done: float, total: float) -> None:
        counted = entry.n_groups > 1 and stage != STARTING
        report(f"{stage} ({place} of {entry.n_groups})" if counted else stage, done, total)

    saved_at = time.monotonic()
    while left := waiting():
        group, place = left[0], entry.n_groups - len(left) + 1
        before = group.analysis.alone
        # A forest that grows until it is settled shows its rankings at each look anyway.
        previews = group == groups_of(entry)[0] and not before.settings.until_settled
        stages = preview_stages(before.next_size) if previews else [before.next_size]
        try:
            for model in grow_in_stages(before, stages, report=report_with_count):
                group.change(functools.partial(Analysis.with_model, model=model))
                if entry.n_groups == 1 or time.monotonic() > saved_at + SAVE_SECONDS:
                    entry.save()
                    saved_at = time.monotonic()
                if waiting()[:1] != [group]:
                    break
            if not group.analysis.is_provisional and group == groups_of(entry)[0]:
                _ = group.analysis.predictions  # now, so that no click waits for them
        except InputError as error:
            if entry.n_groups == 1:
                raise
            failed[group] = error
    if failed:
        raise InputError(" ".join(f"{group.analysis.group}: {error}" for group, error in failed.items()))


def grow_more(group: GroupEntry, more_trees: int, report: Reporter) -> None:
    """The group changes only when all the trees are there, so a stop leaves its finished forest as it was."""
    before = group.analysis.alone
    settings = replace(before.settings, trees=before.n_trees + more_trees, until_settled=False)
    check_growth(before, settings.trees)
    model = train(replace(before, settings=settings), report=report).model
    group.change(lambda analysis: replace(analysis, settings=settings).with_model(model))
