"""Questions about an analysis's terms. `rankings` are always one class's."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from goforest.analysis.search import Found
from goforest.analysis.state import Analysis
from goforest.data import TOTAL
from goforest.data.term_sources import with_sources_shown
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.highlights import is_loose
from goforest.explain.similar import representatives
from goforest.forest._kernels.bits import unpack_rows
from goforest.stats.methods.adjusted import ADJUSTED
from goforest.stats.methods.base import Significance


@dataclass(frozen=True)
class Filter:
    """Which terms to show. With a `search`, the rows get its `found_as`."""

    search: Found | None = None
    aspects: Collection[str] = ()
    least_size: int | None = None
    most_size: int | None = None
    least_support: int | None = None
    significant: bool = False
    sources: Collection[str] = ()

    def apply(self, rankings: pd.DataFrame) -> pd.DataFrame:
        kept = pd.Series(True, rankings.index)
        if self.aspects:
            kept &= rankings["aspect"].isin(list(self.aspects))
        if self.sources:
            kept &= rankings["source"].isin(list(self.sources))
        if self.least_size or self.most_size:
            kept &= rankings["annotated"].between(self.least_size or 0, self.most_size or np.inf)
        if self.least_support:
            kept &= rankings["genes"] >= self.least_support
        if self.significant and "fdr" in rankings:
            kept &= rankings["fdr"] <= FDR_LEVEL
        rankings = rankings[kept.to_numpy(bool, na_value=False)]
        if self.search is None:
            return rankings
        return rankings.assign(found_as=rankings["term"].map(self.search.found_as)).dropna(subset="found_as")


def ranked_by(rankings: pd.DataFrame, rank: str) -> pd.DataFrame:
    """The terms that a rank column puts in order, best first. Terms that no tree used are all tied in IPM."""
    used = rankings[rankings["ipm"] > 0] if rank == "ipm_rank" else rankings
    return used.dropna(subset=rank).sort_values(rank)


def without_count(analysis: Analysis, rankings: pd.DataFrame) -> pd.DataFrame:
    """Leave out the annotation count, which is a reference for the terms and not one of them."""
    return rankings[rankings["term"] != TOTAL] if analysis.dataset.is_go_data else rankings


def by_theme(analysis: Analysis, rankings: pd.DataFrame, rank: str) -> pd.DataFrame:
    """The significant terms, theme by theme, with `theme_name` and `loosely_tied`.

    Within a theme they follow a rank column, but the loosely tied come last, so that none of those stands for it.
    """
    if analysis.findings is None or rankings.empty:
        return rankings.iloc[:0]
    found = analysis.findings.of_class(rankings["class"].iloc[0]).terms.set_index("feature")
    names = found["name"].where(found["name"] != "", found["term"])
    about = pd.DataFrame(
        {
            "theme_name": names.groupby(found["theme"]).transform("first"),
            "loosely_tied": is_loose(found),
        }
    )
    return rankings.join(about, on="feature", how="inner").sort_values(["theme", "loosely_tied", rank, "p"])


def one_from_each_theme(themed: pd.DataFrame, n_terms: int | None = None) -> pd.DataFrame:
    """From `by_theme`: every theme's lead, or its best term if the lead is filtered out.

    With `n_terms`, the themes then give their next best in turn until there are that many.
    """
    themed = themed.sort_values(["theme", "lead"], ascending=[True, False])
    turns = np.argsort(themed.groupby("theme").cumcount().to_numpy(), kind="stable")
    return themed.iloc[turns[: n_terms or themed["theme"].nunique()]]


def with_sources(analysis: Analysis, rows: pd.DataFrame) -> pd.DataFrame:
    """Add each term's `source`, unless all terms are GO's or all are from one file."""
    return with_sources_shown(analysis.dataset.features, rows)


def with_members(analysis: Analysis, rows: pd.DataFrame, label: str) -> pd.DataFrame:
    """For genes in classes, add to rows that have a `term` its size, its genes of the class and its source."""
    if analysis.findings is None:
        return rows
    prepared = analysis.prepared
    features = prepared.terms.get_indexer(rows["term"])
    counts = prepared.annotated[:, features]
    return with_sources(analysis, rows).assign(
        annotated=pd.array(counts.sum(axis=0), "Int64"),
        annotated_in_class=pd.array(counts[prepared.code_of(label)], "Int64"),
        members=prepared.members(label)[features],
    )


def findings_test(analysis: Analysis, labels: Collection[str]) -> Significance | None:
    """The test behind these classes' findings, in the form of any other test's result."""
    if (findings := analysis.findings) is None:
        return None
    table = pd.concat(findings.tested(label).assign(**{"class": label}) for label in labels)
    table = table.rename(columns={"fold": "statistic"}).reset_index(drop=True)
    return Significance(
        ADJUSTED,
        table,
        decoys=None,
        settings=None,
        permutations=0,
        forests=0,
        smallest_p=0.0,
        cautions=[],
        pooled=False,
        ends={},
        family=None,
    )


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
