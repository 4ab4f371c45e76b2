"""Outcome permutation with 100 null forests of 100 trees, against ranger on as many threads.

    python benchmarks/refitting.py [--threads N] [--paper]

Needs R with ranger. Both sides grow the same kind of forest. ranger gets a ready matrix and no formula, which is its
fastest form. Times leave out start-up, compiling and reading the data; ours include packing the matrix.
"""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy import sparse

from goforest.data import load_example
from goforest.stats.significance import significance

FORESTS, TREES = 101, 100
MEASURES = {"pimp": "impurity", "outcome-permutation": "permutation", "outcome-air": "impurity_corrected"}
R_CODE = """
a <- commandArgs(TRUE); y <- scan("y.txt", quiet = TRUE); size <- file.size("values") / 8
x <- matrix(0, length(y), as.integer(a[1]), dimnames = list(NULL, paste0("x", seq_len(a[1]))))
x[readBin("places", "double", size) + 1] <- readBin("values", "double", size)
if (a[2] == "gini") y <- factor(y)
share <- if (a[3] == "True") rep(min(table(y)) / length(y), nlevels(y)) else 1
library(ranger)
spent <- system.time(for (i in seq_len(a[4])) ranger(
  x = x, y = if (i == 1) y else sample(y), num.trees = as.integer(a[5]), importance = a[6], sample.fraction = share,
  num.threads = as.integer(a[7]), write.forest = FALSE, oob.error = a[6] == "permutation", verbose = FALSE
))
cat(spent[3], spent[1] + spent[2])
"""


def time_ranger(X: Any, y: np.ndarray, *arguments: object) -> np.ndarray:
    """Seconds on the clock, and of processor time."""
    cells = sparse.coo_array(X)
    with tempfile.TemporaryDirectory() as folder:
        (cells.row + cells.col * float(len(y))).tofile(Path(folder, "places"))
        cells.data.astype(np.float64).tofile(Path(folder, "values"))
        np.savetxt(Path(folder, "y.txt"), y)
        Path(folder, "grow.R").write_text(R_CODE)
        command = ["Rscript", "grow.R", *map(str, (X.shape[1], *arguments))]
        return np.array(subprocess.check_output(command, cwd=folder).split(), float)


def compare(
    name: str, X: Any, y: np.ndarray, method: str, threads: int, undersample: bool, their_forests: int
) -> None:
    criterion = "variance" if y.dtype.kind == "f" else "gini"
    options: dict[str, Any] = {"criterion": criterion, "undersample": undersample, "n_jobs": threads}
    significance(X, y, method, permutations=2, trees=1, **options)
    start = np.array([time.perf_counter(), time.process_time()])
    significance(X, y, method, permutations=FORESTS - 1, trees=TREES, **options)
    ours = np.array([time.perf_counter(), time.process_time()]) - start
    theirs = time_ranger(X, y, criterion, undersample, their_forests, TREES, MEASURES[method], threads)
    theirs *= FORESTS / their_forests
    times = "".join(f"{a:9.2f}{b:9.1f}{b / a:7.1f}x" for a, b in zip(ours, theirs, strict=True))
    scaled = f"  (ranger scaled up from {their_forests} forests)" * (their_forests < FORESTS)
    print(f"{name:24}{method:20}{times}{scaled}", flush=True)


@click.command(help=__doc__)
@click.option("--threads", default=1, show_default=True)
@click.option(
    "--paper", is_flag=True, help="Time the paper's data, under-sampled, instead of numeric tables."
)
@click.option(
    "--paper-forests", default=3, show_default=True, help="How many of its 101 forests ranger grows there."
)
def main(threads: int, paper: bool, paper_forests: int) -> None:
    print(f"{'':44}{'clock, s: ours':>14} ranger{'':5}{'processor: ours':>14} ranger")
    if paper:
        dataset = load_example("paper")
        for method in ("pimp", "outcome-air"):
            compare(
                "paper",
                dataset.X,
                np.unique(dataset.y, return_inverse=True)[1],
                method,
                threads,
                True,
                paper_forests,
            )
        return
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 30))
    numbers = X[:, :5].sum(axis=1) + random.normal(size=len(X))
    for name, y in (("300 x 30, classes", (numbers > 0).astype(int)), ("300 x 30, numbers", numbers)):
        for method in MEASURES:
            compare(name, X, y, method, threads, False, FORESTS)


if __name__ == "__main__":
    main()
