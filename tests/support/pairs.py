"""Genes with independent terms, among which one term and one pair of terms mark out a class."""

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data import Dataset

ALONE, FIRST, SECOND, PARENT, RARE = range(5)  # columns; PARENT has all of ALONE's genes and more
N_GENES, N_TERMS = 1500, 60


def term_id(column):
    return f"GO:{column + 1:07}"


def paired_dataset(seed=0, signal=True):
    """Well-studied genes have more terms, and are more often `up` whether or not there is a signal."""
    random = np.random.default_rng(seed)
    study = random.uniform(0.3, 1.7, N_GENES)
    sizes = np.append([0.04, 0.15, 0.15, 0.2, 0], random.uniform(0.02, 0.3, N_TERMS - 5))
    X = random.random((N_GENES, N_TERMS)) < study[:, None] * sizes
    X[:, PARENT] |= X[:, ALONE]
    is_up = random.random(N_GENES) < 0.06 * study**2
    if signal:
        is_up |= (X[:, ALONE] | X[:, FIRST] & X[:, SECOND]) & (random.random(N_GENES) < 0.7)
    X[np.flatnonzero(is_up & ~X[:, :3].any(axis=1))[:2], RARE] = True
    genes = {"gene": [f"id{i}" for i in range(N_GENES)], "symbol": [f"GENE{i}" for i in range(N_GENES)]}
    features = {
        "term": [*map(term_id, range(N_TERMS)), "total"],
        "name": [*(f"process {chr(65 + i % 26)}{i // 26}" for i in range(N_TERMS)), "Count"],
    }
    return Dataset(
        "A planted pair",
        sparse.csr_array(np.column_stack([X, X.sum(axis=1)]).astype(np.float32)),
        np.where(is_up, "up", "unchanged"),
        pd.DataFrame(genes).assign(name=""),
        pd.DataFrame(features).assign(aspect="BP", retired=False),
    )
