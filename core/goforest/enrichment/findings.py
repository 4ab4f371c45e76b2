"""A dataset's findings: each class's significant terms, in themes, and its combinations. They need no forest."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from goforest.data import Dataset
from goforest.data.members import SEPARATOR, class_genes, members_of
from goforest.data.term_sources import with_sources_shown
from goforest.enrichment.adjusted import StratifiedGenes
from goforest.enrichment.classes import ClassTests
from goforest.enrichment.combinations import find_combinations
from goforest.enrichment.highlights import highlights, weaker_signals
from goforest.enrichment.shortlist import SearchSpace
from goforest.enrichment.themes import find_themes
from goforest.errors import InputError

COLUMNS = [
    "group", "class", "theme", "lead", "term", "name", "annotated", "annotated_in_class", "expected", "p", "fdr",
    "members", "aspect", "fold", "shared_with_lead",
]  # fmt: skip
COMBINATION_COLUMNS = {
    "group": "str", "class": "str", "terms": "str", "names": "str", "annotated": "int64",
    "annotated_in_class": "int64", "p_adjusted": "float64", "members": "str",
}  # fmt: skip
NEAREST_MISSES = 5


@dataclass(frozen=True, eq=False)
class ClassFindings:
    """What the adjusted test finds in one class.

    terms: a row for each significant term, by theme and then by p, each lead first. It has COLUMNS, `feature`,
        and `source` where sources are mixed.
        `shared_with_lead` counts the term's genes of the class that its theme's lead has too.
    nearest: the best terms that do not pass, with the same columns but for those about themes.
    genes: the dataset's rows that are in the class; `unexplained` are those that no lead has.
    """

    label: str
    terms: pd.DataFrame
    nearest: pd.DataFrame
    genes: np.ndarray
    unexplained: np.ndarray
    n_genes: int  # in the dataset

    @functools.cached_property
    def also(self) -> dict[int, list[str]]:
        """For each theme, the names of the terms that say most besides its lead."""
        themes = self.terms["theme"]
        return {theme: highlights(self.terms[themes == theme], self.n_genes) for theme in themes.unique()}

    @functools.cached_property
    def weaker(self) -> str:
        """The most telling of the significant terms that fit no theme well."""
        return weaker_signals(self.terms, self.n_genes)

    @property
    def leads(self) -> pd.DataFrame:
        """A row for each theme, the strongest first. `terms` counts its significant terms."""
        leads = self.terms[self.terms["lead"] == 1]
        return leads.assign(terms=self.terms["theme"].value_counts().reindex(leads["theme"]).to_numpy())


@dataclass(frozen=True, eq=False)
class Combination:
    """Two or three terms that say more about a class together than apart.

    terms, names: their IDs and names, the narrowest first.
    genes, in_class: counts for each pattern of having the terms. `genes[1, 0]` have the first and not the second.
    rows: the dataset's rows that have them all. `members` are the symbols of those in the class.
    """

    label: str
    terms: tuple[str, ...]
    names: tuple[str, ...]
    genes: np.ndarray
    in_class: np.ndarray
    p_adjusted: float
    rows: np.ndarray
    members: tuple[str, ...]


class Findings:
    """The tests, themes and combinations of a dataset's classes. Each is worked out when it is first asked for."""

    def __init__(self, dataset: Dataset, like: "Findings | None" = None) -> None:
        """`like` may be another group's findings. If it has the same genes, their strata are not made again."""
        if dataset.task != "classes":
            raise InputError("Findings need classes, but the outcome here is a number or a survival time.")
        if not dataset.is_go_data:
            raise InputError("Findings need genes with their terms, but this is an ordinary table.")
        self.dataset = dataset
        self._genes: StratifiedGenes = (
            like._genes
            if like and like.dataset.X is dataset.X
            else StratifiedGenes(dataset.X, dataset.annotation_counts())
        )
        scores = dataset.genes["score"].to_numpy() if "score" in dataset.genes else None
        self._tests = ClassTests(self._genes, dataset.y, scores)
        self._space: Callable[[], SearchSpace] = (
            like._space
            if like and like._genes is self._genes
            else functools.cache(functools.partial(SearchSpace, self._genes))
        )
        self.of_class = functools.cache(self._of_class)
        self.combinations_of = functools.cache(self._combinations_of)

    def tested(self, label: str) -> pd.DataFrame:
        """A row for each tested term, as in `ClassTest.table`, with `theme` and `lead` for the significant ones."""
        themes = (
            self.of_class(label)
            .terms[["feature", "theme", "lead"]]
            .astype({"theme": "Int64", "lead": "Int64"})
        )
        return self._tests[label].table(self._genes).merge(themes, how="left", on="feature")

    def table(self, *, with_background: bool = False) -> pd.DataFrame:
        """The significant terms of every class, as they are written to findings.tsv."""
        labels = self.dataset.classes if with_background else self.dataset.foreground
        return pd.concat([self.of_class(label).terms for label in labels], ignore_index=True)[COLUMNS]

    def combination_table(self, *, with_background: bool = False) -> pd.DataFrame:
        """The combinations of every class, as they are written to combinations.tsv."""
        labels = self.dataset.classes if with_background else self.dataset.foreground
        rows = [
            (
                self.dataset.group, label, SEPARATOR.join(one.terms), SEPARATOR.join(one.names),
                one.genes.flat[-1], one.in_class.flat[-1], one.p_adjusted, SEPARATOR.join(one.members),
            )
            for label in labels
            for one in self.combinations_of(label)
        ]  # fmt: skip
        return pd.DataFrame(rows, columns=list(COMBINATION_COLUMNS)).astype(COMBINATION_COLUMNS)

    def _combinations_of(self, label: str) -> list[Combination]:
        """For a ranked list, they are those of its ends."""
        dataset, genes, in_class = self.dataset, self._genes, self.dataset.y == label
        leads = np.searchsorted(genes.features, self.of_class(label).leads["feature"])
        n_classes = len({*dataset.foreground, label})
        found = []
        for terms, rows, p in find_combinations(self._space(), in_class, leads, n_classes):
            features, shape = dataset.features.iloc[genes.features[list(terms)]], (2,) * len(terms)
            pattern = np.ravel_multi_index(tuple(genes.by_term[list(terms)].toarray().astype(int)), shape)
            counts = [
                np.bincount(own, minlength=2 ** len(terms)).reshape(shape)
                for own in (pattern, pattern[in_class])
            ]
            symbols = class_genes(dataset, label)["symbol"]
            names = features["name"].where(features["name"] != "", features["term"])
            members = tuple(symbols[symbols.index.isin(rows)])
            found.append(
                Combination(
                    label, tuple(features["term"]), tuple(names), counts[0], counts[1], p, rows, members
                )
            )
        return found

    def _of_class(self, label: str) -> ClassFindings:
        genes, in_class, tested = self._genes, self.dataset.y == label, self._tests[label].table(self._genes)
        is_process = self.dataset.features["aspect"].to_numpy()[genes.features] == "BP"
        terms, lead_of = find_themes(genes, in_class, self._tests[label], is_process)
        leads = tested["p"][np.unique(lead_of)].sort_values(kind="stable").index
        members = genes.by_term[:, in_class]
        significant = tested.loc[terms].assign(
            theme=leads.get_indexer(lead_of) + 1,
            lead=(terms == lead_of).astype(np.int64),
            shared_with_lead=(members[terms] * members[lead_of]).sum(axis=1).astype(np.int64),
        )
        significant = significant.sort_values(["theme", "lead", "p"], ascending=[True, False, True])
        nearest = tested.drop(terms).query("p < 1").nsmallest(NEAREST_MISSES, "p")
        rows = np.flatnonzero(in_class)
        unexplained = rows[members[leads.to_numpy()].sum(axis=0) == 0]
        return ClassFindings(
            label,
            self._named(significant, label),
            self._named(nearest, label),
            rows,
            unexplained,
            len(in_class),
        )

    def _named(self, terms: pd.DataFrame, label: str) -> pd.DataFrame:
        features = self.dataset.features[["term", "name", "aspect", "retired"]].reset_index(drop=True)
        named = with_sources_shown(
            self.dataset.features, terms.join(features, on="feature").reset_index(drop=True)
        )
        members = members_of(self.dataset, label, named["feature"].to_numpy())
        return named.assign(members=members, group=self.dataset.group, **{"class": label})


def findings_of_groups(dataset: Dataset) -> dict[str, Findings]:
    """The findings of each of an input's comparisons, by group. A lone comparison's name is empty."""
    found: dict[str, Findings] = {}
    for group in dataset.groups.values() or [dataset]:
        found[group.group] = Findings(group, next(iter(found.values()), None))
    return found
