"""The data that the benchmarks run on: a matrix and class codes each."""

from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.datasets import make_classification

from goforest.data import Dataset, load_dataset, load_example

Data = tuple[sparse.csr_array, np.ndarray]


def _arrays(dataset: Dataset) -> Data:
    return dataset.X, np.unique(dataset.y, return_inverse=True)[1]


def example(name: str) -> Data:
    return _arrays(load_example(name))


def worm(genage: Path, gaf: Path) -> Data:
    """GenAge's anti- and pro-longevity genes of the worm."""
    only = ["organism=Caenorhabditis elegans"]
    return _arrays(load_dataset(labels=genage, annotations=gaf, where=only, outcome="longevity influence"))


def numeric() -> Data:
    X, y = make_classification(3000, 60, n_informative=12, class_sep=0.6, flip_y=0.1, random_state=0)
    return sparse.csr_array(X.astype(np.float32)), y


def synthetic(n_genes: int, n_terms: int = 7490, sized_for: int | None = None) -> Data:
    """Made-up annotations like the paper's: a hierarchy, about 90 terms a gene, and two small classes.

    Those hold 2.4% and 0.8% of `sized_for` genes; by default, of all.
    """
    random = np.random.default_rng(0)
    parent = (np.arange(n_terms) * random.random(n_terms) ** 0.9).astype(np.int32)
    direct = np.ceil(random.lognormal(2.3, 0.95, n_genes)).astype(np.int64)
    genes = np.repeat(np.arange(n_genes, dtype=np.int32), direct)
    terms = (n_terms * random.random(len(genes)) ** 0.8).astype(np.int32)
    X = sparse.csr_array((n_genes, n_terms), dtype=np.bool_)
    while len(genes):
        X += sparse.csr_array((np.ones(len(genes), np.bool_), (genes, terms)), shape=X.shape)
        genes, terms = genes[terms > 0], parent[terms[terms > 0]]
    y = np.zeros(n_genes, np.int64)
    for code, share in ((1, 0.024), (2, 0.008)):
        risk = (
            X @ (2.0 * (random.random(n_terms) < 0.01)) + 0.3 * np.log(direct) + random.logistic(size=n_genes)
        )
        y[np.argsort(np.where(y, np.inf, -risk))[: round(share * (sized_for or n_genes))]] = code
    return sparse.hstack([X, X.sum(axis=1)[:, None]], format="csr", dtype=np.float32), y
