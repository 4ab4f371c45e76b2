"""The time of each importance measure and of the tuned evaluation, beside the fit of the same run.

    python benchmarks/measures.py [--example paper] [--trees 9000] [--jobs 2] [--only permutation]

Kernels are compiled first. Processor time adds up the threads, and suffers less from other work on the machine.
"""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click
import pandas as pd

from goforest.analysis import Analysis
from goforest.analysis.evaluation import run_evaluation
from goforest.data import load_example
from goforest.evaluation.protocol import Protocol
from goforest.explain.fitted import Fitted
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.settings import DEFAULT_TREES, ForestSettings
from goforest.importance.registry import MEASURES
from goforest.result import silent

TUNED = "tuned-evaluation"


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Seconds on the clock and of processor time; for quick work, the best of three."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 3 and sum(clock for clock, _ in runs) < 8:
        clock, processor = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - clock, time.process_time() - processor))
    return min(runs)


@click.command(help=__doc__)
@click.option("--example", default="paper")
@click.option("--trees", default=DEFAULT_TREES)
@click.option("--jobs", default=2)
@click.option("--only", type=click.Choice([*MEASURES, TUNED]), multiple=True, default=[*MEASURES, TUNED])
def main(example: str, trees: int, jobs: int, only: tuple[str, ...]) -> None:
    analysis, settings = Analysis.of(load_example(example)), ForestSettings(trees)
    matrix, codes = analysis.matrix, analysis.codes
    fit = partial(grow_class_trees, matrix, codes, settings, n_jobs=jobs)
    fitted = Fitted(fit(), matrix, codes, analysis.classes, pd.RangeIndex(matrix.n_features), jobs)
    for key in ("gini", "permutation", "conditional"):
        MEASURES[key].compute(fitted._replace(trees=fitted.trees.take(0, 1)), settings, silent)
    run_evaluation(analysis, replace(settings, trees=1), Protocol(2))
    works: dict[str, partial] = {
        key: partial(measure.compute, fitted, settings, silent) for key, measure in MEASURES.items()
    }
    works[TUNED] = partial(run_evaluation, analysis, settings, Protocol(tune=True), n_jobs=jobs)
    click.echo(f"{'':18}{'clock s':>9}{'× fit':>8}{'processor s':>13}{'× fit':>8}")
    fit_times = timed(fit)
    for name in ("fit", *only):
        clock, processor = fit_times if name == "fit" else timed(works[name])
        click.echo(
            f"{name:18}{clock:9.2f}{clock / fit_times[0]:8.2f}{processor:13.2f}{processor / fit_times[1]:8.2f}"
        )


if __name__ == "__main__":
    main()
