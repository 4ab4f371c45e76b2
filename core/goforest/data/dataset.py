"""A dataset: genes, their features and their outcome, with everything needed to name them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from goforest.data.counts import MANY_TERMS as MANY_TERMS
from goforest.data.counts import TOTAL, annotation_counts, is_go_data, row_counts
from goforest.data.ontology.graph import Ontology
from goforest.data.report import InputReport
from goforest.phrases import GO_NOUNS, TABLE_NOUNS, Nouns
from goforest.words import GENES, TABLE, Words

ALL_GENES = "all genes"
TOTAL_NAME = "Number of terms annotating the gene"
SURVIVAL = np.dtype([("time", np.float64), ("event", np.bool_)])

Task = Literal["classes", "numbers", "survival"]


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
    y: per gene, a class name (str), a number (float64), or a `time` and an `event` (dtype SURVIVAL).
    genes: a row per row of X; columns gene (as the labels spell it; unique), symbol and name.
    features: a row per column of X; columns term (unique), name, aspect (BP, MF, CC or empty) and
        retired (bool: the ontology has made it obsolete or merged it into another term).
    ontology: the features that are GO terms and all their ancestors; None if no feature is a GO term.
    class_names: what a short class label stands for, where that is known (O: over-expressed with age).
    outcome: what y is called.
    report: what became of each input gene and term.
    methods: sentences for a paper, with every choice that turned the input into this dataset.
    """

    name: str
    X: sparse.csr_array
    y: np.ndarray
    genes: pd.DataFrame
    features: pd.DataFrame
    ontology: Ontology | None = None
    sources: tuple[Source, ...] = ()
    class_names: dict[str, str] = field(default_factory=dict)
    outcome: str = "class"
    report: InputReport | None = None
    methods: tuple[str, ...] = ()

    @property
    def task(self) -> Task:
        """The kind of outcome."""
        if self.y.dtype.names:
            return "survival"
        return "numbers" if self.y.dtype.kind == "f" else "classes"

    def annotation_counts(self) -> np.ndarray:
        """Per gene, the feature `total`, or without one the number of features that are not zero."""
        return row_counts(self.X, self.features["term"].tolist())

    @cached_property
    def is_go_data(self) -> bool:
        """Whether this is genes by terms, and not an ordinary table."""
        return is_go_data(self.X, self.features["term"].tolist())

    @cached_property
    def is_annotated(self) -> bool:
        """Whether rows have or lack the features, so that counting them makes sense."""
        return annotation_counts(self.X, self.features["term"].tolist()) is not None

    @property
    def words(self) -> Words:
        return GENES if self.is_go_data else TABLE

    @property
    def nouns(self) -> Nouns:
        return GO_NOUNS if self.is_go_data else TABLE_NOUNS

    def counts_by_class(self) -> dict[str, pd.Series]:
        """The annotation counts of each class, or of all genes if the outcome is not classes."""
        counts = pd.Series(self.annotation_counts())
        return dict(iter(counts.groupby(self.y))) if self.task == "classes" else {ALL_GENES: counts}

    def outcome_table(self) -> pd.DataFrame:
        """y as a table: the column `class` (a class name or a number), or `time` and `event`."""
        return pd.DataFrame(self.y if self.task == "survival" else {"class": self.y})

    def gene_table(self) -> pd.DataFrame:
        """A row per gene: gene, its outcome, terms (its non-zero features joined by `;`), symbol and name."""
        is_term = (self.features["term"] != TOTAL).to_numpy() | (not self.is_go_data)
        X = self.X[:, is_term]
        terms = pa.array(self.features["term"][is_term].tolist(), pa.large_string()).take(X.indices)
        joined = pc.binary_join(
            pa.LargeListArray.from_arrays(X.indptr, terms), pa.scalar(";", pa.large_string())
        )
        genes = self.genes.reset_index(drop=True)
        parts = [genes["gene"], self.outcome_table(), joined.to_pandas().rename("terms")]
        return pd.concat([*parts, genes[["symbol", "name"]]], axis=1)
