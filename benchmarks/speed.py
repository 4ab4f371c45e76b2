"""Fit plus both rankings, beside the peers, in one run and on equal threads.

    python -m benchmarks.speed [--threads N] [--worm GENAGE.csv WORM.gaf.gz] [CASE ...]

ranger runs where R has it. The paper's data is downloaded on first use.
"""

import os
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import datasets, peers
from goforest.forest.voting import to_probabilities

TREES = {"paper": 9000, "paper-full": 300, "androgen": 3000, "worm": 9000, "numeric": 3000, "synthetic": 1000}
PEERS: dict[str, Callable[[peers.Task, int], peers.Run | None]] = {
    "scikit-learn trees": peers.sklearn_trees,
    "scikit-learn forest": peers.sklearn_forest,
    "imbalanced-learn": peers.imbalanced_learn,
    **(
        {"ranger": peers.ranger, "ours, as ranger": peers.goforest_as_ranger}
        if shutil.which("Rscript")
        else {}
    ),
}


def auroc(votes: np.ndarray, y: np.ndarray) -> float:
    """Out of bag, averaged over the classes by their size."""
    probabilities = to_probabilities(votes)
    known = ~np.isnan(probabilities[:, 0])
    areas = [roc_auc_score(y[known] == c, column) for c, column in enumerate(probabilities[known].T)]
    return float(np.average(areas, weights=np.bincount(y)))


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(TREES)))
@click.option("--threads", default=os.cpu_count())
@click.option("--trees", type=int, help="For every case, in place of its own number.")
@click.option("--worm", nargs=2, type=click.Path(exists=True, path_type=Path))
@click.option("--peer", "chosen", multiple=True, type=click.Choice(list(PEERS)), help="Run only this peer.")
def main(
    cases: tuple[str, ...],
    threads: int,
    trees: int | None,
    worm: tuple[Path, Path] | None,
    chosen: tuple[str, ...],
) -> None:
    loaders: dict[str, Callable[[], datasets.Data]] = {
        **{
            name: partial(datasets.example, name.removesuffix("-full"))
            for name in ("paper", "paper-full", "androgen")
        },
        **({"worm": lambda: datasets.worm(*worm)} if worm else {}),
        "numeric": datasets.numeric,
        "synthetic": lambda: datasets.synthetic(177_160),
    }
    for case in (name for name in loaders if name in cases or not cases):
        X, y = loaders[case]()
        task, n_trees = peers.Task(X, y, case not in ("paper-full", "numeric"), threads), trees or TREES[case]
        ours, alone = peers.goforest(task, n_trees)
        sampling = "under-sampled" if task.undersample else "not under-sampled"
        print(f"\n{case}: {X.shape[0]:,} x {X.shape[1]:,}, {n_trees:,} trees, {sampling}, {threads} threads")
        print(f"One thread takes {alone / ours.seconds:.2f} times as long.")
        print(f"{'':20}{'seconds':>9}{'of it fit':>11}{'ratio':>8}{'AUROC':>8}")
        for name in ("GO Forest", *(chosen or PEERS)):
            if run := ours if name == "GO Forest" else PEERS[name](task, n_trees):
                figures = f"{run.seconds:9.2f}{run.fit_seconds:11.2f}{run.seconds / ours.seconds:8.1f}"
                figures += f"{auroc(run.votes, y):8.3f}"
                print(f"{name:20}{figures}", flush=True)


if __name__ == "__main__":
    main()
