"""A dataset: genes, their features and their outcome, with everything needed to name them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from goforest.data.class_order import background_of, shown_order
from goforest.data.counts import TOTAL, annotation_counts, is_go_data, row_counts
from goforest.data.ontology.graph import Ontology
from goforest.data.report import InputReport
from goforest.phrases import GO_NOUNS, TABLE_NOUNS, Nouns

ALL_GENES = "all genes"
TOTAL_NAME = "Number of terms annotating the gene"
SURVIVAL = np.dtype([("time", np.float64), ("event", np.bool_)])

Task = Literal["classes", "numbers", "survival"]


class Source(NamedTuple):
    """Where a part of the dataset came from, for showing beside results.

    Attributes
    ----------
    role : {"Classes", "Annotations", "Ontology", "Matrix"}
        The part.
    name, release, credit : str
        Its file or title, and where known its date and whom to cite.

    Examples
    --------
    >>> Source("Matrix", "trial.csv").release
    ''
    """

    role: str
    name: str
    release: str = ""
    credit: str = ""


@dataclass(frozen=True, eq=False)
class Dataset:
    """What a forest is trained on. `load_dataset` and `load_example` make one.

    Attributes
    ----------
    name : str
        What the dataset is called in titles.
    X : scipy.sparse.csr_array
        Genes by features, float32, with sorted indices and no stored zeros. Terms are 0/1 columns.
    y : numpy.ndarray
        For each gene a class name (str), a number (float64), or a `time` and an `event` (dtype SURVIVAL).
    genes : pandas.DataFrame
        A row for each row of X. Columns: gene (as the labels spell it; unique), symbol and name; and
        log_fold (the log2 fold change) if the input had one, and score if the classes are the ends of a
        ranked list.
    features : pandas.DataFrame
        A row for each column of X. Columns: term (unique), name, aspect (BP, MF, CC or empty) and retired
        (whether the ontology has made it obsolete or merged it into another term).
    ontology : Ontology or None
        The features that are GO terms and all their ancestors; None if no feature is a GO term.
    sources : tuple of Source
        Where the classes, annotations and ontology came from.
    class_names : dict
        What a short class label stands for, where that is known (O: over-expressed with age).
    outcome : str
        What y is called.
    report : InputReport or None
        What became of each input gene and term.
    methods : tuple of str
        Sentences for a paper, with every choice that turned the input into this dataset.
    group : str
        Which comparison this is, if the input holds several, such as a cluster or a contrast. Otherwise empty.
    groups : mapping of str to Dataset
        Every comparison of such an input, in their natural order; this dataset is the first. Otherwise empty,
        as it is in the groups themselves.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> dataset = load_example("androgen")
    >>> dataset.task, dataset.X.shape == (len(dataset.genes), len(dataset.features))
    ('classes', True)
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
    group: str = ""
    groups: Mapping[str, "Dataset"] = field(default_factory=dict, repr=False)

    @property
    def task(self) -> Task:
        """The kind of outcome."""
        if self.y.dtype.names:
            return "survival"
        return "numbers" if self.y.dtype.kind == "f" else "classes"

    @cached_property
    def classes(self) -> list[str]:
        """The classes, in the order in which they are shown."""
        return shown_order(self.y)

    @cached_property
    def background(self) -> str | None:
        """The class of GO data that is only there to compare with, such as `unchanged`, if there is one."""
        return background_of(self.y) if self.is_go_data else None

    @property
    def foreground(self) -> list[str]:
        """The classes but the background."""
        return [label for label in self.classes if label != self.background]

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
    def nouns(self) -> Nouns:
        return GO_NOUNS if self.is_go_data else TABLE_NOUNS

    def counts_by_class(self) -> dict[str, pd.Series]:
        """The annotation counts of each class, or of all genes if the outcome is not classes."""
        counts = pd.Series(self.annotation_counts())
        return dict(iter(counts.groupby(self.y))) if self.task == "classes" else {ALL_GENES: counts}

    def outcome_table(self) -> pd.DataFrame:
        """y as a table: the column `class` (a class name or a number), or `time` and `event`."""
        return pd.DataFrame(self.y if self.task == "survival" else {"class": self.y})

    def group_table(self) -> pd.DataFrame:
        """A row for each gene of each group: group, gene and class."""
        tables = [
            part.outcome_table().assign(group=part.group, gene=part.genes["gene"].array)
            for part in self.groups.values() or [self]
        ]
        return pd.concat(tables).set_index(["group", "gene"]).reset_index()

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
