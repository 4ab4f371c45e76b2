"""The names by which a dataset's genes can be looked up."""

from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from goforest.data import Dataset
from goforest.data.annotations.records import ID, Annotations, alias_table, gene_table, link_table
from goforest.data.builtin import SPECIES, builtin_annotations
from goforest.data.dataset import Source
from goforest.data.identifiers.matching import UNMATCHED, Matcher, matcher_for
from goforest.data.identifiers.species import votes

SAME_SPECIES = 0.5  # the share of the genes that a built-in species must know, to lend them its aliases


class Named(NamedTuple):
    rows: np.ndarray  # of the dataset
    is_sure: bool = False  # whether the text names one gene, among all of the species
    absent: str = ""  # that gene's symbol, if the dataset lacks it


class GeneNames:
    """The loader's matching, from what a saved dataset still has: its IDs and symbols, and the built-in aliases."""

    def __init__(self, dataset: Dataset) -> None:
        self.genes, self.report = dataset.genes.reset_index(drop=True), dataset.report
        self.is_go_data = dataset.is_go_data

    def match(self, text: str) -> Named:
        """A gene's own ID or symbol comes before any alias."""
        found, is_sure = _match(self._own, text)
        if len(found) or self._species is None:
            return Named(found, is_sure)
        matcher, gene_of_row = self._species
        found, is_sure = _match(matcher, text)
        rows = np.flatnonzero(np.isin(gene_of_row, found))
        return Named(
            rows, is_sure, matcher.genes["symbol"].iloc[found[0]] if is_sure and not len(rows) else ""
        )

    def containing(self, text: str) -> np.ndarray:
        """The rows whose ID, symbol or name holds the text; first those whose symbol begins with it."""
        described = self.genes["gene"] + " " + self.genes["symbol"] + " " + self.genes["name"]
        symbols = self.genes["symbol"][described.str.contains(text, case=False, regex=False)].sort_values()
        return symbols.index[
            np.argsort(~symbols.str.lower().str.startswith(text.lower()), kind="stable")
        ].to_numpy()

    @cached_property
    def _own(self) -> Matcher:
        genes, aliases = gene_table(self.genes["gene"], symbol=self.genes["symbol"]), alias_table()
        if self.report is not None:  # it has the annotations' own ID for each gene
            used = self.report.genes[self.report.genes["status"] == "used"]
            ids = used["id"].set_axis(pd.Index(self.genes["gene"]).get_indexer(used["gene"]))
            aliases = alias_table((ids[ids.index >= 0], ID))
        return Matcher(
            Annotations(genes, aliases, link_table(np.zeros(0, int), []), Source("Identifiers", ""))
        )

    @cached_property
    def _species(self) -> tuple[Matcher, np.ndarray] | None:
        """The matcher of the built-in species that the genes are of, and which of its genes each row is."""
        names = self.genes["symbol"].where(self.genes["symbol"] != "", self.genes["gene"])
        species = next(iter(votes([names])), None) if self.is_go_data else None
        if species not in SPECIES:
            return None
        matcher = matcher_for(builtin_annotations(species))
        gene_of_row = matcher.match(names)[0]["gene"].to_numpy()
        return (matcher, gene_of_row) if (gene_of_row != UNMATCHED).mean() >= SAME_SPECIES else None


def _match(matcher: Matcher, text: str) -> tuple[np.ndarray, bool]:
    """The genes that a text might name, and whether that is just one."""
    matches, torn = matcher.match(pd.Series([text], dtype="str"))
    gene = matches["gene"].to_numpy()
    return (gene, True) if gene[0] >= 0 else (np.sort(torn).astype(np.int64), False)


_NAMES: WeakKeyDictionary[Dataset, GeneNames] = WeakKeyDictionary()


def names_of(dataset: Dataset) -> GeneNames:
    """Made once, and kept for as long as the dataset is."""
    if dataset not in _NAMES:
        _NAMES[dataset] = GeneNames(dataset)
    return _NAMES[dataset]
