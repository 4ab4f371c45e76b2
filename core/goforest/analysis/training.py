"""Growing an analysis's forest."""

from collections.abc import Iterator
from dataclasses import replace

from goforest.analysis.model import Model, build_model, model_bytes
from goforest.analysis.settling import FIRST_LOOK
from goforest.analysis.state import Analysis
from goforest.analysis.warmup import exercise_growing
from goforest.data import Dataset
from goforest.errors import InputError
from goforest.forest.criteria.impurity import impurity_rule
from goforest.forest.growing import grow_stages
from goforest.forest.memory import check_size
from goforest.importance.tally import check_tally_size
from goforest.result import STARTING, Reporter, counting, silent

GROWTH = 5  # each preview tallies the whole forest again, so there are few


def require_classes(dataset: Dataset, what: str) -> None:
    """Refuse a dataset whose outcome is a number or a survival time.

    Parameters
    ----------
    dataset : Dataset
        The data to check.
    what : str
        What needs classes, in the plural. It begins the message.

    Raises
    ------
    InputError
        If the outcome is not classes.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> require_classes(load_example("androgen"), "Rankings")
    """
    if dataset.task != "classes":
        kind = "a number" if dataset.task == "numbers" else "a survival time"
        raise InputError(
            f"{what} need classes, but the outcome here is {kind}. `goforest test` takes such outcomes."
        )


def train(analysis: Analysis, *, n_jobs: int | None = -1, report: Reporter = silent) -> Analysis:
    """Grow the trees that an analysis's settings ask for, and rank its features.

    Parameters
    ----------
    analysis : Analysis
        It stays as it is. The trees that it already has are used again.
    n_jobs : int or None, default=-1
        The number of threads; -1 is all cores. The result does not depend on it.
    report : callable, optional
        Called with the stage, the work done and the work in all. It stops the training by raising.

    Returns
    -------
    Analysis
        The analysis with all its trees. If the forest grew, other importance measures are dropped.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> from goforest.forest.settings import ForestSettings
    >>> train(Analysis.of(load_example("androgen"), ForestSettings(trees=10))).n_trees
    10
    """

    def grow(group: Analysis) -> Analysis:
        while group.is_provisional:
            [model] = grow_in_stages(group, [group.next_size], n_jobs=n_jobs, report=report)
            group = group.with_model(model)
        return group

    return analysis.for_each_group(grow)


def check_growth(analysis: Analysis, n_trees: int) -> None:
    """Refuse, before any work, to grow a trained analysis to `n_trees` if that would be past the limit."""
    trees = analysis.trained.trees
    check_size(trees, n_trees, model_bytes(analysis.prepared) + trees.nbytes)


def preview_stages(n_trees: int) -> list[int]:
    """Forest sizes at which to show rankings on the way to `n_trees`."""
    stages, size = [], FIRST_LOOK
    while 2 * size <= n_trees:
        stages.append(size)
        size *= GROWTH
    return [*stages, n_trees]


def grow_in_stages(
    analysis: Analysis, stages: list[int], *, n_jobs: int | None = -1, report: Reporter = silent
) -> Iterator[Model]:
    """Yield the forest at each of these sizes that it has not reached yet. The stages do not change the last one."""
    require_classes(analysis.dataset, "Rankings")
    nouns = analysis.dataset.nouns
    stages = [size for size in stages if size > analysis.n_trees]
    if not stages:
        return
    report(STARTING, 0, 0)
    check_tally_size(analysis.matrix, len(analysis.classes))
    exercise_growing()
    work = stages[-1] - analysis.n_trees + sum(stages)  # a tree is grown once, and tallied at every stage
    stage = f"Growing {stages[-1]:,} trees and ranking {nouns.terms}"
    if analysis.group:
        stage += f" for {analysis.group}"
    advance = counting(report, stage, work)
    for trees in grow_stages(
        analysis.matrix,
        impurity_rule(analysis.matrix, analysis.codes, analysis.settings),
        replace(analysis.settings, trees=stages[-1]),
        [analysis.n_trees, *stages],
        onto=analysis.trees,
        beside=model_bytes(analysis.prepared),
        n_jobs=n_jobs,
        progress=advance,
    ):
        if len(trees.feature) == 0:
            raise InputError(
                f"No tree could split its {nouns.genes}, so there is nothing to rank. Allow smaller leaves, or check "
                f"that the features differ between {nouns.genes}."
            )
        yield build_model(analysis.prepared, trees, n_jobs=n_jobs, progress=advance)
