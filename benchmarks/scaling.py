"""How time and memory grow with threads, trees and genes.

    python -m benchmarks.scaling

Each case is a whole analysis with the default settings, in a fresh process, on synthetic data. Each figure is the
median of three rounds. Memory is the process's peak; `added` leaves out Python, the libraries and the compiled engine.
`covered` is the size of the job: how often a rule covered an annotation. `command` is the time of `goforest rank` on
the same data as a sparse ARFF file, from its start to the written tables.
"""

import multiprocessing
import resource
import subprocess
import sys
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

ROUNDS = 3
CASES = {  # genes, terms, the genes of which the small classes are 2.4% and 0.8%, trees, threads
    "base": (17_716, 7490, 17_716, 9000, 2),
    "one thread": (17_716, 7490, 17_716, 9000, 1),
    "10 x trees": (17_716, 7490, 17_716, 90_000, 2),
    "10 x genes": (177_160, 7490, 177_160, 9000, 2),
    "10 x genes, same small classes": (177_160, 7490, 17_716, 9000, 2),
    "largest": (200_000, 20_000, 200_000, 9000, 2),
}


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def _make(folder: Path, n_genes: int, n_terms: int, sized_for: int) -> None:
    X, y = synthetic(n_genes, n_terms, sized_for)
    sparse.save_npz(folder / "X.npz", X, compressed=False)
    np.save(folder / "y.npy", y.astype(str))
    with (folder / "X.arff").open("w") as arff:
        arff.write("@relation synthetic\n" + "".join(f"@attribute T{j} {{0,1}}\n" for j in range(n_terms)))
        arff.write("@attribute total numeric\n@attribute class {N,O,U}\n@data\n")
        for terms, label in zip(np.split(X.indices, X.indptr[1:-1]), y, strict=True):
            ones = "".join(f"{j} 1," for j in terms[:-1].tolist())
            arff.write(f"{{{ones}{n_terms} {len(terms) - 1},{n_terms + 1} {'NOU'[label]}}}\n")


def _run(folder: Path, n_trees: int, threads: int) -> tuple[float, ...]:
    exercise_growing()
    before, X, y = _peak(), sparse.load_npz(folder / "X.npz"), np.load(folder / "y.npy")
    genes = pd.DataFrame({"gene": np.arange(X.shape[0]).astype(str), "symbol": "", "name": ""})
    features = pd.DataFrame(
        {"term": np.arange(X.shape[1]).astype(str), "name": "", "aspect": "", "retired": False}
    )
    analysis = Analysis.of(Dataset("synthetic", X, y, genes, features), ForestSettings(n_trees))
    seconds, analysis = timed(lambda: train(analysis, n_jobs=threads))
    return seconds, _peak(), _peak() - before, analysis.trained.tally.covered.sum() / 1e6


def _command_seconds(folder: Path, n_trees: int, threads: int) -> float:
    with tempfile.TemporaryDirectory(dir=folder) as out:
        command = [
            str(Path(sys.executable).with_name("goforest")),
            "rank",
            "--matrix",
            str(folder / "X.arff"),
            "--out",
            out,
        ]
        command += ["--trees", str(n_trees), "--jobs", str(threads)]
        return timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]


def main() -> None:
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as top:
        folders = [Path(tempfile.mkdtemp(dir=top)) for _ in CASES]
        for folder, case in zip(folders, CASES.values(), strict=True):
            pool.submit(_make, folder, *case[:3]).result()
        runs = [(folder, *case[3:]) for folder, case in zip(folders, CASES.values(), strict=True)]
        medians = np.median(
            [
                [(*pool.submit(_run, *run).result(), _command_seconds(*run)) for run in runs]
                for _ in range(ROUNDS)
            ],
            axis=0,
        )
    table = pd.DataFrame(
        medians, list(CASES), ["seconds", "peak GB", "added GB", "covered, millions", "command"]
    )
    print(
        table.round(2).to_string(),
        (table / table.loc["base"]).round(2).to_string(),
        sep="\n\nTimes the base:\n",
    )


if __name__ == "__main__":
    main()
