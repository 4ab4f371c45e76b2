"""A dataset in the engine's form, and a forest grown on it with all that follows from its out-of-bag genes."""

import copy
import functools
import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from goforest.analysis.settling import Settling
from goforest.data import Dataset
from goforest.data.ends import with_ends
from goforest.data.members import members_of
from goforest.enrichment.findings import Findings
from goforest.explain.fitted import Fitted
from goforest.forest.matrix import Matrix, pack
from goforest.forest.threads import Progress
from goforest.forest.trees import Trees
from goforest.forest.voting import to_probabilities
from goforest.importance.agreement import top_of
from goforest.importance.compact_fv import precision_intervals
from goforest.importance.rankings import ranking_columns
from goforest.importance.tables import class_table
from goforest.importance.tally import Tally, gene_weights, tally_bytes, tally_trees
from goforest.stats.significance import default_method

ROW_BYTES = 1000  # for a row of the rankings, with the copies that sorting and writing it make
KEPT_CLASSES = 4  # whose terms' genes are kept by name; a background class's take 20 MB
FIRST_COLUMNS = [
    "class",
    "term",
    "name",
    "rank",
    "score",
    "precision",
    "hits",
    "coverage",
    "genes",
    "ipm",
    "ipm_rank",
]


@dataclass(frozen=True, eq=False)
class EncodedDataset:
    """What is derived from a dataset alone, and so is shared by all forests on it."""

    dataset: Dataset
    like: "EncodedDataset | None" = None  # another group with the same genes and terms, whose work is shared

    @functools.cached_property
    def matrix(self) -> Matrix:
        return self.like.matrix if self.like else pack(self.dataset.X)

    @functools.cached_property
    def classes(self) -> np.ndarray:
        """The class names, sorted."""
        return np.unique(self.dataset.y)

    @functools.cached_property
    def codes(self) -> np.ndarray:
        """Each gene's index into `classes`."""
        return np.searchsorted(self.classes, self.dataset.y)

    @functools.cached_property
    def terms(self) -> pd.Index:
        return pd.Index(self.dataset.features["term"])

    @functools.cached_property
    def names(self) -> list[str]:
        """What to call each feature: its name, else its ID."""
        features = self.dataset.features
        return features["name"].where(features["name"] != "", features["term"]).tolist()

    @functools.cached_property
    def annotated(self) -> np.ndarray:
        """The genes of each class that have each term: (classes, features), NaN for a numeric feature."""
        has_term = self.matrix.by_term(np.ones(len(self.matrix.entry_row), np.int32))
        counts = [has_term @ (self.codes == c).astype(np.int32) for c in range(len(self.classes))]
        return np.where(self.matrix.is_term, counts, np.nan)

    @functools.cached_property
    def default_test(self) -> str:
        return default_method(self.dataset, self.matrix)

    @functools.cached_property
    def findings(self) -> Findings | None:
        if not self.dataset.is_go_data or self.dataset.task != "classes":
            return None
        return Findings(self.dataset, self.like.findings if self.like else None)

    @functools.cached_property
    def members(self) -> Callable[[str], pd.api.extensions.ExtensionArray]:
        """For a class, the symbols of its genes that have each feature; empty for a feature that is no term."""
        dataset, is_term = self.dataset, self.matrix.is_term

        @functools.lru_cache(KEPT_CLASSES)
        def of_class(label: str) -> pd.api.extensions.ExtensionArray:
            return pd.Series(members_of(dataset, label, np.arange(len(is_term)))).where(is_term, "").array

        return of_class

    def with_name(self, name: str) -> "EncodedDataset":
        """It keeps all that is derived, none of which depends on the dataset's name."""
        renamed = copy.copy(self)
        vars(renamed)["dataset"] = replace(self.dataset, name=name)
        return renamed

    def with_group_name(self, group: str) -> "EncodedDataset":
        return EncodedDataset(replace(self.dataset, group=group), self.like or self)

    def code_of(self, label: str) -> int:
        return self.classes.tolist().index(label)


def encode_groups(datasets: Iterable[Dataset]) -> list[EncodedDataset]:
    """Each group on its own, sharing the work on a matrix that several have. A ranked list gets its ends."""
    encoded: list[EncodedDataset] = []
    for dataset in map(with_ends, datasets):
        like = next((earlier for earlier in encoded if earlier.dataset.X is dataset.X), None)
        encoded.append(EncodedDataset(replace(dataset, groups={}) if dataset.groups else dataset, like))
    return encoded


@dataclass(frozen=True, eq=False)
class Model:
    """A grown forest, tallied.

    rankings: a row for each class and feature; `feature` is the column's index.
    settled: for each class, how far the two halves of the forest agree by each measure, the main one first.
    """

    fitted: Fitted
    tally: Tally
    rankings: pd.DataFrame
    settled: dict[str, list[Settling]]
    _intervals: dict[int, np.ndarray] = field(default_factory=dict)

    @property
    def trees(self) -> Trees:
        return self.fitted.trees

    @functools.cached_property
    def probabilities(self) -> np.ndarray:
        """Out-of-bag class probabilities: (genes, classes), NaN for a gene that every tree drew."""
        return to_probabilities(self.tally.votes)

    def intervals(self, code: int) -> np.ndarray:
        """95% intervals for each feature's precision for a class: (2, features)."""
        if code not in self._intervals:
            by_gene = self.fitted.matrix.by_term(self.tally.covered[code])
            self._intervals[code] = precision_intervals(by_gene, self.fitted.codes == code)
        return self._intervals[code]


def model_bytes(encoded: EncodedDataset) -> int:
    """The memory that `build_model` and its rankings need beside the trees, with an earlier model still on show."""
    matrix, n_classes = encoded.matrix, len(encoded.classes)
    return 3 * tally_bytes(matrix, n_classes) + ROW_BYTES * n_classes * matrix.n_features


def build_model(
    encoded: EncodedDataset, trees: Trees, *, n_jobs: int | None = -1, progress: Progress | None = None
) -> Model:
    """Tally a forest, half by half, and rank its features."""
    matrix, codes, weights = encoded.matrix, encoded.codes, gene_weights(trees, encoded.codes)
    middle = trees.n_trees // 2
    halves = [half for half in (trees.take(0, middle), trees.take(middle, trees.n_trees)) if half.n_trees]
    tallies = [tally_trees(half, matrix, codes, weights, n_jobs=n_jobs, progress=progress) for half in halves]
    by_half = [
        ranking_columns(t, matrix, codes, half.n_trees) for t, half in zip(tallies, halves, strict=True)
    ]
    tally = Tally(*(functools.reduce(operator.iadd, arrays) for arrays in zip(*tallies, strict=True)))
    fitted = Fitted(trees, matrix, codes, encoded.classes, pd.RangeIndex(matrix.n_features), n_jobs)
    columns = ranking_columns(tally, matrix, codes, trees.n_trees)
    return Model(fitted, tally, _rankings(encoded, fitted, columns), _settled(encoded, by_half))


def _rankings(encoded: EncodedDataset, fitted: Fitted, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    shape, annotated = encoded.annotated.shape, encoded.annotated
    context = {
        "prior": np.broadcast_to(np.bincount(encoded.codes)[:, None] / len(encoded.codes), shape),
        "annotated": np.broadcast_to(annotated.sum(axis=0), shape),
        "annotated_in_class": annotated,
    }
    table = class_table(fitted, columns | context)
    table = table.join(
        encoded.dataset.features[["term", "name", "aspect", "retired"]].reset_index(drop=True), on="feature"
    )
    ordered = table[FIRST_COLUMNS + [name for name in table if name not in FIRST_COLUMNS]]
    return ordered.sort_values(["class", "rank", "ipm_rank"], ignore_index=True)


def _settled(encoded: EncodedDataset, by_half: list[dict[str, np.ndarray]]) -> dict[str, list[Settling]]:
    """A score leaves out numeric features, which is most of an ordinary table, so there IPM comes first."""
    matrix, (first, second) = encoded.matrix, (by_half[0], by_half[-1])
    measures = [("score", "rank", int(matrix.is_term.sum())), ("IPM", "ipm_rank", matrix.n_features)]
    settled: dict[str, list[Settling]] = {label: [] for label in encoded.classes.tolist()}
    for name, rank, n_ranked in measures if encoded.dataset.is_annotated else reversed(measures):
        if n_ranked > 1 or name == "IPM":
            top = top_of(n_ranked)
            shared = ((first[rank] <= top) & (second[rank] <= top)).sum(axis=1)
            if len(by_half) == 1:  # a single tree has no other half to agree with
                shared[:] = 0
            for found, n_shared in zip(settled.values(), shared.tolist(), strict=True):
                found.append(Settling(name, n_shared, top))
    return settled
