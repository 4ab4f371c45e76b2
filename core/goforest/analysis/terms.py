"""Questions about an analysis's terms. `rankings` are always one class's."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from goforest.analysis.state import Analysis
from goforest.explain.similar import representatives
from goforest.figures.style import FDR_LEVEL
from goforest.forest._kernels.bits import unpack_rows
from goforest.result import MEASURE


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
        tests = [rankings["aspect"].isin(list(self.aspects))] if self.aspects else []
        tests += [rankings["annotated"] >= self.least_size] if self.least_size else []
        tests += [rankings["annotated"] <= self.most_size] if self.most_size else []
        tests += [rankings["genes"] >= self.least_support] if self.least_support else []
        tests += [rankings["fdr"] <= FDR_LEVEL] if self.significant and "fdr" in rankings else []
        for word in self.search.split():
            stem = word[:-3] if len(word) > 7 and word.isalpha() else word  # apoptosis finds apoptotic
            tests.append(
                (rankings["name"] + " " + rankings["term"]).str.contains(stem, case=False, regex=False)
            )
        return (
            rankings[np.all([test.to_numpy(bool, na_value=False) for test in tests], axis=0)]
            if tests
            else rankings
        )


def ranked_by(rankings: pd.DataFrame, rank: str) -> pd.DataFrame:
    """The terms that a rank column puts in order, best first. Terms that no tree used are all tied in IPM."""
    return (
        (rankings[rankings["ipm"] > 0] if rank == "ipm_rank" else rankings)
        .dropna(subset=rank)
        .sort_values(rank)
    )


def with_measure(analysis: Analysis, rankings: pd.DataFrame, key: str) -> pd.DataFrame:
    """Add a computed measure's columns, each named `<key>_<column>`."""
    values = analysis.results[MEASURE + key].tables["values"]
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
    related = dict.fromkeys(ontology.replacements(term), "replaces it") | dict.fromkeys(
        ontology.parents(term), "parent"
    )
    related |= dict.fromkeys(ontology.children(term), "child")
    table = pd.DataFrame(
        [pair for pair in related.items() if pair[0] != term], columns=["term", "relation"], dtype="str"
    )
    table = table.merge(rankings.drop(columns=["name", "aspect"]), on="term", how="left")
    table = table.join(ontology.terms[["name", "aspect"]], on="term").assign(
        retired=table["retired"].eq(True)
    )
    return table.sort_values(["relation", "score"], ascending=False, ignore_index=True)


def against_parents(analysis: Analysis, row: Mapping[str, Any], related: pd.DataFrame) -> str:
    """Whether a term beats its parents, in words. `row` is from the rankings, and `related` are its `relatives`."""
    parents = related[related["relation"] == "parent"].dropna(subset="feature")
    genes = annotated_genes(analysis, row["feature"])
    for parent in parents.to_dict("records"):
        if len(genes) and np.array_equal(genes, annotated_genes(analysis, int(parent["feature"]))):
            return (
                f"Its parent, {parent['name']}, has exactly the same genes, so these data cannot tell the two apart. "
                "Any difference between their scores is chance."
            )
    parents = parents.dropna(subset="score")
    if pd.isna(row["score"]) or parents.empty:
        return ""
    best = parents.iloc[0]
    which = f"its {'best parent' if len(parents) > 1 else 'parent'}, {best['name']}"
    ours, theirs = round(row["score"], 3), round(best["score"], 3)  # as they are shown
    if ours > theirs:
        return f"It beats {which} ({ours:.3f} against {theirs:.3f}), so the narrower term says more."
    return f"It does not beat {which} ({ours:.3f} against {theirs:.3f}), so the broader term may be enough."
