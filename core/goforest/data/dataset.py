"""A dataset: genes, their features and their outcome, with everything needed to name them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.ontology import Ontology


class Source(NamedTuple):
    """Where a part of the dataset came from, for showing beside results."""

    role: str  # Classes, Annotations, Ontology or Matrix
    name: str
    release: str = ""
    credit: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """What a forest is trained on.

    X: genes by features, float32, with sorted indices and no stored zeros. Terms are 0/1 columns.
    y: one class name per gene.
    genes: a row per row of X; columns gene (as the labels spell it; unique), symbol and name.
    features: a row per column of X; columns term (unique), name, aspect (BP, MF, CC or empty) and
        retired (bool: the ontology has made it obsolete or merged it into another term).
    ontology: the features that are GO terms and all their ancestors; None if no feature is a GO term.
    class_names: what a short class label stands for, where that is known (O: over-expressed with age).
    """

    name: str
    X: sparse.csr_array
    y: np.ndarray
    genes: pd.DataFrame
    features: pd.DataFrame
    ontology: Ontology | None = None
    sources: tuple[Source, ...] = ()
    class_names: dict[str, str] = field(default_factory=dict)
