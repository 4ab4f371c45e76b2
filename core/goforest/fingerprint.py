"""A short text that is the same for inputs that give the same results."""

import hashlib
import json
from collections.abc import Iterable

import numpy as np

from goforest.data.dataset import Dataset


def fingerprint(groups: Iterable[Dataset]) -> str:
    """A digest of each group's name, genes, features, values and outcome, in their order."""
    digest, of_matrix = hashlib.sha256(), dict[int, str]()
    for dataset in groups:
        X, genes = dataset.X, dataset.genes
        if id(X) not in of_matrix:  # groups often share one
            arrays = (np.asarray(X.indptr, "<i8"), np.asarray(X.indices, "<i4"), np.asarray(X.data, "<f4"))
            of_matrix[id(X)] = "".join(hashlib.sha256(array.data).hexdigest() for array in arrays)
        columns = [genes["gene"], dataset.features["term"], dataset.y, genes.get("score", np.zeros(0))]
        digest.update(json.dumps([dataset.group, of_matrix[id(X)], *(c.tolist() for c in columns)]).encode())
    return digest.hexdigest()
