"""Questions about an analysis's terms. `rankings` are always one class's."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.explain.similar import representatives
from goforest.forest._kernels.bits import unpack_rows


@dataclass(frozen=True)
class Filter:
    """Which terms to show. Every word of `search` must be in a term's name or ID."""

    search: str = ""
    aspects: Collection[str] = ()
    least_size: int | None = None
    most_size: int | None = None
    least_support: int | None = None
    significant: bool = False

    def apply(self, rankings: pd.DataFrame) -> pd.DataFrame:
        kept = pd.Series(True, rankings.index)
        if self.aspects:
            kept &= rankings["aspect"].isin(list(self.aspects))
        if self.least_size or self.most_size:
            kept &= rankings["annotated"].between(self.least_size or 0, self.most_size or np.inf)
        if self.least_support:
            kept &= rankings["genes"] >= self.least_support
        if self.significant and "fdr" in rankings:
            kept &= rankings["fdr"] <= FDR_LEVEL
        for word in self.search.split():
            stem = word[:-3] if len(word) > 7 and word.isalpha() else word  # apoptosis finds apoptotic
            kept &= (rankings["name"] + " " + rankings["term"]).str.contains(stem, case=False, regex=False)
        return rankings[kept.to_numpy(bool, na_value=False)]


def ranked_by(rankings: pd.DataFrame, rank: str) -> pd.DataFrame:
    """The terms that a rank column puts in order, best first. Terms that no tree used are all tied in IPM."""
    used = rankings[rankings["ipm"] > 0] if rank == "ipm_rank" else rankings
    return used.dropna(subset=rank).sort_values(rank)


def with_measure(analysis: Analysis, rankings: pd.DataFrame, key: str) -> pd.DataFrame:
    """Add a computed measure's columns, each named `<key>_<column>`."""
    values = analysis.measures[key].tables["values"]
    values = values[values["class"].isin(["", *rankings["class"].unique()])]
    on = ["feature", "class"] if values["class"].str.len().any() else ["feature"]
    return rankings.join(values.set_index(on).add_prefix(f"{key}_"), on=on)


def fold_alike(analysis: Analysis, ranked: pd.DataFrame) -> pd.DataFrame:
    """Keep the best of each set of terms with nearly the same genes. `alike` counts the others, and names them."""
    features = ranked["feature"].to_numpy()
    chosen = representatives(analysis.matrix, features)
    names: dict[int, list[str]] = {}
    for feature, representative in zip(features[chosen != features], chosen[chosen != features], strict=True):
        names.setdefault(representative, []).append(analysis.prepared.names[feature])
    others = [names.get(feature, []) for feature in features[chosen == features]]
    return ranked[chosen == features].assign(
        alike=list(map(len, others)), alike_names=list(map("; ".join, others))
    )


def annotated_genes(analysis: Analysis, feature: int) -> np.ndarray:
    """The rows of the genes that have a term."""
    return np.flatnonzero(unpack_rows(analysis.matrix.columns[feature], analysis.matrix.n_rows))


def relatives(analysis: Analysis, rankings: pd.DataFrame, term: str) -> pd.DataFrame:
    """A term's parents, replacements and children, with `relation` and their rankings where they are features."""
    ontology = analysis.dataset.ontology
    if ontology is None:
        return pd.DataFrame()
    related = dict.fromkeys(ontology.replacements(term), "replaces it")
    related |= dict.fromkeys(ontology.parents(term), "parent")
    related |= dict.fromkeys(ontology.children(term), "child")
    related.pop(term, None)
    table = pd.DataFrame(list(related.items()), columns=["term", "relation"], dtype="str")
    table = table.merge(rankings.drop(columns=["name", "aspect"]), on="term", how="left")
    table = table.join(ontology.terms[["name", "aspect"]], on="term").assign(
        retired=table["retired"].eq(True)
    )
    return table.sort_values(["relation", "score"], ascending=False, ignore_index=True)
