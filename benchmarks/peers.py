"""GO Forest and its peers, each growing the same kind of forest and sending the genes down it.

The peers are spared all that GO Forest does beyond that: converting the input, and ranking the terms. Each gets the
layouts of the matrix (sparse, by row or by column) in which a short trial finds it fastest.
"""

import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from imblearn.ensemble import BalancedRandomForestClassifier
from scipy import sparse
from sklearn import config_context
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from goforest import ForestClassifier, compact_fv, ipm, rankings
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings
from goforest.forest.voting import sum_votes

MAX_DENSE_CELLS = 2**28
ROUNDS = 3
T = TypeVar("T")

RANGER = """
a <- commandArgs(TRUE); y <- factor(scan("y.txt", quiet = TRUE)); size <- file.size("values") / 8
x <- matrix(0, length(y), as.integer(a[1]), dimnames = list(NULL, paste0("x", seq_len(a[1]))))
x[readBin("places", "double", size) + 1] <- readBin("values", "double", size)
share <- if (a[2] == "True") rep(min(table(y)) / length(y), nlevels(y)) else 1
grow <- function(trees) system.time(forest <<- ranger::ranger(
  x = x, y = y, num.trees = trees, mtry = as.integer(a[3]), sample.fraction = share, probability = TRUE,
  min.node.size = 1, num.threads = as.integer(a[4]), write.forest = FALSE, verbose = FALSE, seed = 1
))[3]
set_up <- min(grow(1), grow(1))
cat(grow(as.integer(a[5])) - set_up)
writeBin(as.vector(t(forest$predictions)), "votes")
"""


class Run(NamedTuple):
    seconds: float  # for a peer, without what it needs for a single tree, which is nearly all set-up
    votes: np.ndarray  # (genes, classes), from the trees that did not learn from each gene


class Task:
    def __init__(self, X: sparse.csr_array, y: np.ndarray, undersample: bool, threads: int) -> None:
        self.X, self.y, self.undersample, self.threads = X, y, undersample, threads
        self.mtry, self.sizes = ForestSettings().mtry_for(X.shape[1]), np.bincount(y)
        self.options = {"criterion": "entropy", "max_features": self.mtry}

    @cached_property
    def layouts(self) -> dict[str, Any]:
        """`csr` and `csc`, and if they fit `C` and `F`."""
        dense = "CF" if self.X.shape[0] * self.X.shape[1] <= MAX_DENSE_CELLS else ""
        return {"csr": self.X, "csc": self.X.tocsc()} | {order: self.X.toarray(order) for order in dense}

    def forest(self, n_trees: int) -> ForestClassifier:
        return ForestClassifier(n_trees, undersample=self.undersample, random_state=0, n_jobs=self.threads)

    def each(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(function, items))


def timed(function: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = function()
    return time.perf_counter() - start, result


def goforest_seconds(task: Task, n_trees: int, *, separately: bool = False, rounds: int = ROUNDS) -> float:
    """The median time to fit and get both rankings, from the sparse matrix to the finished tables.

    `separately` calls `compact_fv` and then `ipm`, in place of `rankings`. Each round has a new forest.
    """

    def run() -> None:
        forest = task.forest(n_trees).fit(task.X, task.y)
        for measure in (compact_fv, ipm) if separately else (rankings,):
            measure(forest, task.X, task.y)

    return float(np.median([timed(run)[0] for _ in range(rounds)]))


def goforest_votes(task: Task, n_trees: int) -> np.ndarray:
    return task.forest(n_trees).set_params(oob_score=True).fit(task.X, task.y).oob_decision_function_


def goforest_as_ranger(task: Task, n_trees: int) -> Run:
    """Only for its accuracy: our engine growing ranger's kind of tree, which splits by Gini and stops at mtry draws."""
    settings = ForestSettings(n_trees, undersample=task.undersample, criterion="gini", keep_drawing=False)
    matrix = pack(task.X)
    trees = grow_class_trees(matrix, task.y, settings, n_jobs=task.threads)
    return Run(np.nan, sum_votes(trees, matrix, out_of_bag=True, n_jobs=task.threads))


Grown = list[tuple[DecisionTreeClassifier, np.ndarray]]  # each tree, and the rows that it may not vote on


def _at_its_best(
    task: Task, n_trees: int, grow: Callable[[Any, int], Callable[[], Grown]], layouts: Iterable[str]
) -> Run:
    """grow(X, n) fits n trees, and returns what lists them."""
    trial = max(2 * task.threads, n_trees // 50)
    fits = {name: timed(partial(grow, task.layouts[name], trial)) for name in layouts if name in task.layouts}
    fit_layout = min(fits, key=lambda name: fits[name][0])

    def route(grown: Grown, layout: str) -> list[np.ndarray]:
        return task.each(lambda pair: pair[0].apply(task.layouts[layout], check_input=False), grown)

    sample = fits[fit_layout][1]()
    route_layout = min(set(task.layouts) - {"csc"}, key=lambda name: timed(lambda: route(sample, name))[0])
    fit, listing = timed(lambda: grow(task.layouts[fit_layout], n_trees))
    set_up = min(timed(lambda: grow(task.layouts[fit_layout], 1))[0] for _ in range(2))
    grown = listing()
    routing, leaves = timed(lambda: route(grown, route_layout))
    votes = np.zeros((len(task.y), len(task.sizes)))
    for (tree, drawn), leaf in zip(grown, leaves, strict=True):
        shares = tree.tree_.value[leaf, 0]
        shares[drawn] = 0
        votes[:, tree.classes_.astype(int)] += shares
    return Run(fit - set_up + routing, votes)


def sklearn_trees(task: Task, n_trees: int) -> Run:
    """Single trees on pre-sliced rows, with exactly the paper's sampling."""

    def grow_one(X: Any, seed: int) -> tuple[DecisionTreeClassifier, np.ndarray]:
        drawn = np.random.default_rng(seed).integers(0, len(task.y), len(task.y))
        quota = np.bincount(task.y[drawn]).min() if task.undersample else len(drawn)
        bag = np.concatenate([drawn[task.y[drawn] == c][:quota] for c in range(len(task.sizes))])
        rows, copies = np.unique(bag, return_counts=True)
        if not sparse.issparse(X):
            part = X[rows]
        else:  # the sparse matrix by rows stands for "slice it, then make it dense by column"
            part = task.X[rows].toarray("F") if X.format == "csr" else task.X[rows].tocsc()
        with config_context(assume_finite=True, skip_parameter_validation=True):
            tree = DecisionTreeClassifier(random_state=seed, **task.options)
            return tree.fit(part, task.y[rows], copies.astype(float), check_input=False), drawn

    def grow(X: Any, n: int) -> Callable[[], Grown]:
        return task.each(lambda seed: grow_one(X, seed), range(n)).copy

    return _at_its_best(task, n_trees, grow, ["C", "csr", "csc"])


def sklearn_forest(task: Task, n_trees: int) -> Run:
    """It under-samples by drawing a small, class-balanced bootstrap."""
    sampling = (
        {"class_weight": "balanced", "max_samples": int(task.sizes.min() * len(task.sizes))}
        if task.undersample
        else {}
    )

    def grow(X: Any, n: int) -> Callable[[], Grown]:
        with config_context(assume_finite=True):
            forest = RandomForestClassifier(
                n, n_jobs=task.threads, random_state=0, **task.options, **sampling
            ).fit(X, task.y)
        return lambda: list(zip(forest.estimators_, forest.estimators_samples_, strict=True))

    return _at_its_best(task, n_trees, grow, ["C", "F", "csc"])


def imbalanced_learn(task: Task, n_trees: int) -> Run | None:
    def grow(X: Any, n: int) -> Callable[[], Grown]:
        forest = BalancedRandomForestClassifier(
            n,
            sampling_strategy="all",
            replacement=True,
            bootstrap=False,
            n_jobs=task.threads,
            random_state=0,
            **task.options,
        )
        with config_context(assume_finite=True):
            forest.fit(X, task.y)
        return lambda: [
            (tree, sampler.sample_indices_)
            for tree, sampler in zip(forest.estimators_, forest.samplers_, strict=True)
        ]

    return _at_its_best(task, n_trees, grow, ["C", "csr"]) if task.undersample else None


def ranger(task: Task, n_trees: int) -> Run | None:
    """It splits by Gini, and stops at mtry draws."""
    if "F" not in task.layouts:
        return None
    arguments = (task.X.shape[1], task.undersample, task.mtry, task.threads, n_trees)
    with tempfile.TemporaryDirectory() as folder:
        output = run_r(RANGER, task.X, task.y, Path(folder), *arguments)
        return Run(float(output), np.fromfile(Path(folder) / "votes").reshape(len(task.y), -1))


def run_r(code: str, X: Any, y: np.ndarray, folder: Path, *arguments: object) -> str:
    """Run R in a folder that has y.txt, and X's non-zero `values` with their `places`, counted down the columns."""
    cells = sparse.coo_array(X)
    (cells.row + cells.col * np.float64(X.shape[0])).tofile(folder / "places")
    cells.data.astype(np.float64).tofile(folder / "values")
    np.savetxt(folder / "y.txt", y)
    (folder / "run.R").write_text(code)
    return subprocess.check_output(["Rscript", "run.R", *map(str, arguments)], cwd=folder, text=True)
