"""Fit plus both rankings, beside the peers, in one run and on equal threads.

    python -m benchmarks.speed [--threads N] [--worm GENAGE.csv WORM.gaf.gz] [CASE ...]

A peer's trees are independent, so its time is proportional to their number. It is measured on fewer, without its
set-up, and scaled; --full-peers grows them all. ranger runs where R has it.
The paper's data is downloaded on first use.
"""

import os
import shutil
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks import datasets, peers
from goforest.forest.voting import to_probabilities


class Case(NamedTuple):
    data: str
    trees: int
    peer_trees: int  # enough for the fastest peer to take a few seconds
    undersample: bool = True
    separately: bool = False  # on one thread, by `compact_fv` and then `ipm`


CASES = {
    "paper": Case("paper", 9000, 600),
    "paper-two-calls": Case("paper", 1500, 300, separately=True),
    "paper-full": Case("paper", 300, 40, undersample=False),
    "androgen": Case("androgen", 3000, 150),
    "worm": Case("worm", 9000, 2000),
    "numeric": Case("numeric", 3000, 300, undersample=False),
    "synthetic": Case("synthetic", 1000, 60),
}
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


def compare(name: str, case: Case, data: datasets.Data, threads: int, chosen: tuple[str, ...]) -> None:
    (X, y), threads = data, 1 if case.separately else threads
    task, sampling = peers.Task(X, y, case.undersample, threads), "" if case.undersample else "not "
    print(
        f"\n{name}: {len(y):,} x {X.shape[1]:,}, {case.trees:,} trees, {sampling}under-sampled, {threads} threads"
    )
    ours = peers.goforest_seconds(task, case.trees, separately=case.separately)
    if threads > 1:
        alone = peers.goforest_seconds(peers.Task(X, y, case.undersample, 1), case.trees, rounds=1)
        print(f"One thread takes {alone / ours:.2f} times as long.")
    if case.peer_trees < case.trees:
        print(
            f"The peers' seconds are scaled from {case.peer_trees:,} trees, and every AUROC is that of so many."
        )
    print(f"{'':20}{'seconds':>9}{'ratio':>8}{'AUROC':>8}")
    print(f"{'GO Forest':20}{ours:9.2f}{1:8.1f}{auroc(peers.goforest_votes(task, case.peer_trees), y):8.3f}")
    for peer in chosen or PEERS:
        if run := PEERS[peer](task, case.peer_trees):
            seconds = run.seconds * case.trees / case.peer_trees
            print(f"{peer:20}{seconds:9.2f}{seconds / ours:8.1f}{auroc(run.votes, y):8.3f}", flush=True)


@click.command(help=__doc__)
@click.argument("cases", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--threads", default=os.cpu_count())
@click.option("--trees", type=int, help="For every case, in place of its own number.")
@click.option("--full-peers", is_flag=True, help="Have the peers grow all the trees.")
@click.option("--worm", nargs=2, type=click.Path(exists=True, path_type=Path))
@click.option("--peer", "chosen", multiple=True, type=click.Choice(list(PEERS)), help="Run only this peer.")
def main(
    cases: tuple[str, ...],
    threads: int,
    trees: int | None,
    full_peers: bool,
    worm: tuple[Path, Path] | None,
    chosen: tuple[str, ...],
) -> None:
    loaders: dict[str, Callable[[], datasets.Data]] = {
        "paper": cache(partial(datasets.example, "paper")),
        "androgen": partial(datasets.example, "androgen"),
        **({"worm": lambda: datasets.worm(*worm)} if worm else {}),
        "numeric": datasets.numeric,
        "synthetic": lambda: datasets.synthetic(177_160),
    }
    peers.goforest_seconds(
        peers.Task(*datasets.numeric(), True, 1), 2, rounds=1
    )  # so that compiling is not timed
    for name, case in CASES.items():
        if case.data in loaders and (name in cases or not cases):
            n_trees = trees or case.trees
            sized = case._replace(
                trees=n_trees, peer_trees=n_trees if full_peers else min(case.peer_trees, n_trees)
            )
            compare(name, sized, loaders[case.data](), threads, chosen)


if __name__ == "__main__":
    main()
