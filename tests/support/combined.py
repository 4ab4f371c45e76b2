"""Genes with independent terms, some of which put genes in the class only together."""

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data import Dataset

N_GENES, N_TERMS = 4000, 60


def random_terms(seed=0, share=0.12):
    return np.random.default_rng(seed).random((N_GENES, N_TERMS)) < share


def dataset_of(has, chances, seed=0):
    """Column k is "process k". Each gene is `up` with its chance, and otherwise `unchanged`."""
    y = np.where(np.random.default_rng([seed, 1]).random(len(has)) < chances, "up", "unchanged")
    symbols, numbers = [f"GENE{row}" for row in range(len(has))], range(has.shape[1])
    genes = pd.DataFrame({"gene": symbols, "symbol": symbols, "name": ""})
    terms = {"term": [f"GO:{k + 1:07}" for k in numbers], "name": [f"process {k}" for k in numbers]}
    features = pd.DataFrame(terms | {"aspect": "BP", "retired": False})
    return Dataset("Made-up combinations", sparse.csr_array(has.astype(np.float32)), y, genes, features)


def with_combination(n_terms=2, seed=0):
    """About 60 genes have the first `n_terms` terms, and 70% of them are `up`, against 4% of the others."""
    has = random_terms(seed, 0.12 if n_terms == 2 else 0.235)
    return dataset_of(has, np.where(has[:, :n_terms].all(axis=1), 0.7, 0.04), seed)
