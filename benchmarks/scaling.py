"""How time and memory grow with threads, trees and genes.

    python -m benchmarks.scaling

Each case is a whole analysis with the default settings, in a fresh process, on synthetic data. Memory is the
process's peak; `added` leaves out Python, the libraries and the compiled engine.
"""

import multiprocessing
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from benchmarks.datasets import synthetic
from benchmarks.peers import timed
from goforest.analysis import Analysis, train
from goforest.analysis.warmup import exercise_growing
from goforest.data import Dataset
from goforest.forest.settings import ForestSettings

CASES = {  # genes, terms, trees, threads, and the case to compare with
    "base": (17_716, 7490, 9000, 2, None),
    "one thread": (17_716, 7490, 9000, 1, "base"),
    "10 x trees": (17_716, 7490, 90_000, 2, "base"),
    "10 x genes": (177_160, 7490, 9000, 2, "base"),
    "largest": (200_000, 20_000, 9000, 2, None),
}


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _make(folder: Path, n_genes: int, n_terms: int) -> None:
    X, y = synthetic(n_genes, n_terms)
    sparse.save_npz(folder / "X.npz", X, compressed=False)
    np.save(folder / "y.npy", y.astype(str))


def _run(folder: Path, n_trees: int, threads: int) -> tuple[float, float, float]:
    exercise_growing()
    before, X, y = _peak(), sparse.load_npz(folder / "X.npz"), np.load(folder / "y.npy")
    genes = pd.DataFrame({"gene": np.arange(X.shape[0]).astype(str), "symbol": "", "name": ""})
    features = pd.DataFrame(
        {"term": np.arange(X.shape[1]).astype(str), "name": "", "aspect": "", "retired": False}
    )
    analysis = Analysis.of(Dataset("synthetic", X, y, genes, features), ForestSettings(n_trees))
    return timed(lambda: train(analysis, n_jobs=threads))[0], _peak(), _peak() - before


def main() -> None:
    results = {}
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    for name, (n_genes, n_terms, n_trees, threads, base) in CASES.items():
        with tempfile.TemporaryDirectory() as folder:
            pool.submit(_make, Path(folder), n_genes, n_terms).result()
            results[name] = seconds, peak, added = pool.submit(_run, Path(folder), n_trees, threads).result()
        line = f"{name:11} {n_genes:7,} x {n_terms:6,}, {n_trees:6,} trees: "
        line += f"{seconds:6.1f} s, {peak:.2f} GB, {added:.2f} GB added"
        ratios = np.divide(results[name], results[base or name])
        print(line + " (x{:.2f}, x{:.1f}, x{:.1f})".format(*ratios) * bool(base), flush=True)


if __name__ == "__main__":
    main()
