"""From annotations to feature columns: evidence, propagation, aspect and size filters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.annotations.evidence import evidence_codes
from goforest.data.annotations.qualifiers import chosen_qualifiers, has_qualifier
from goforest.data.annotations.records import Annotations
from goforest.data.builtin import builtin_ontology, reactome_hierarchy
from goforest.data.dataset import TOTAL, TOTAL_NAME, Source
from goforest.data.ontology.graph import ASPECTS, RELATIONS, Ontology, incidence
from goforest.data.report import TERM_COLUMNS
from goforest.data.term_sources import REACTOME, source_of
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.io.text import GO_ID
from goforest.phrases import count, some

_NOTABLE_LOSS = 0.02  # of the annotations; releases a few months apart lose less


@dataclass(frozen=True)
class TermFilters:
    """Which annotations become features.

    evidence: the codes or groups of codes to use (empty: all but ND); without_evidence: those to leave out.
    relations: the edges that annotations are propagated over (empty: no propagation).
    min_genes, max_genes: limits on the number of the dataset's genes that a term annotates.
    without_qualifiers: the weaker qualifiers to leave out, or `weak` for all of them.
    """

    evidence: Sequence[str] = ()
    without_evidence: Sequence[str] = ()
    aspects: Sequence[str] = tuple(ASPECTS)
    relations: Sequence[str] = RELATIONS
    min_genes: int = 10
    max_genes: int | None = None
    without_qualifiers: Sequence[str] = ()

    def __post_init__(self) -> None:
        chosen_qualifiers(self.without_qualifiers)
        for kind, given, known in (
            ("aspect", self.aspects, ASPECTS),
            ("relation", self.relations, RELATIONS),
        ):
            if unknown := [value for value in given if value not in known]:
                raise InputError(f"Unknown {kind} {some(unknown)}. Choose from {some(known)}.")
        if self.min_genes < 0 or (self.max_genes is not None and self.max_genes < 1):
            raise InputError("The fewest genes per term must be at least 0, and the most at least 1.")
        if self.max_genes is not None and self.max_genes < self.min_genes:
            raise InputError(
                f"The most genes per term ({self.max_genes}) is below the fewest ({self.min_genes})."
            )


def describe_features(terms: pd.Series, names: pd.Series, ontology: Ontology) -> pd.DataFrame:
    """The `features` table of a dataset. An empty name is filled in from the ontology."""
    known = ontology.terms.reindex(terms).reset_index(drop=True)
    terms, names = terms.reset_index(drop=True), names.reset_index(drop=True)
    return pd.DataFrame(
        {
            "term": terms,
            "name": names.where(names != "", known["name"]).fillna(terms),
            "aspect": known["aspect"].fillna(""),
            "retired": known["obsolete"].eq(True),
            "source": source_of(terms),
        }
    )


def context_of(features: pd.DataFrame, ontology: Ontology) -> Ontology | None:
    """The part of the ontology that a dataset with these features carries."""
    part = ontology.around(features["term"].tolist())
    return part if len(part.terms) else None


class TermTable:
    """The terms of some candidate genes, propagated. Its columns are the ontology's terms, then other sets."""

    def __init__(
        self, annotations: Annotations, ontology: Ontology, filters: TermFilters, genes: np.ndarray
    ) -> None:
        self.annotations, self.ontology, self.filters = annotations, ontology, filters
        passes = self._passes_evidence()
        self.rejected = annotations.links["evidence"][~passes]
        self.weak: dict[str, int] = {}
        for name in chosen_qualifiers(filters.without_qualifiers):
            is_weak = passes & has_qualifier(annotations.links["qualifier"], name).to_numpy()
            self.weak[name], passes = int(is_weak.sum()), passes & ~is_weak
        links = annotations.links[passes]
        self.given = links["term"].cat.categories.astype("str")
        shape = (len(annotations.genes), len(self.given))
        self.direct = incidence(links["gene"].to_numpy(), links["term"].cat.codes.to_numpy(), shape)[genes]

        # A slim lacks the terms that annotations name, so they climb to it through the full ontology.
        self.graph = self.full = builtin_ontology() if ontology.slim else ontology
        has_pathways = (source_of(self.given.to_series()) == REACTOME).any()
        if has_pathways and self.full.terms.index.intersection(reactome_hierarchy().terms.index).empty:
            self.graph = self.full.beside(reactome_hierarchy())
        self.known = self.graph.rows_of(self.given) >= 0
        self.is_set = ~self.known & ~np.asarray(self.given.str.fullmatch(GO_ID), bool)
        implied = self.graph.closure(self.given.tolist(), filters.relations)
        self.resolved = np.diff(implied.indptr) > 0
        self.columns = self.graph.terms.index.append(self.given[self.is_set])
        sets = sparse.eye_array(len(self.given), dtype=bool, format="csr")[:, self.is_set]
        implied = sparse.hstack([implied, sets], format="csr")

        aspect = self.graph.terms["aspect"].reindex(self.columns).fillna("")
        self.other_aspect = (aspect.isin(ASPECTS) & ~aspect.isin(filters.aspects)).to_numpy()
        if ontology.slim:
            inside = (ontology.rows_of(self.columns) >= 0) | (aspect == "").to_numpy()
            implied = implied @ sparse.diags_array(inside, dtype=bool)
        self.matrix = self.direct @ implied
        self.totals = self.matrix @ (~self.other_aspect).astype(np.float32)

    def _passes_evidence(self) -> np.ndarray:
        evidence, filters = self.annotations.links["evidence"], self.filters
        if (filters.evidence or filters.without_evidence) and not any(evidence.cat.categories):
            raise InputError(f"{self.annotations.source.name} has no evidence codes to filter by.")
        passes = evidence.isin(evidence_codes(filters.evidence)) if filters.evidence else evidence != "ND"
        if filters.without_qualifiers and not any(self.annotations.links["qualifier"].cat.categories):
            raise InputError(
                f"There are no qualifiers to filter by in {self.annotations.source.name}. A GAF has them.",
                "without_qualifiers",
                "organism",
            )
        passes &= ~evidence.isin(evidence_codes(filters.without_evidence))
        return (passes | evidence.isna()).to_numpy()

    def sources(self, context: Ontology | None) -> list[Source]:
        """Where the annotations came from, and the hierarchies that `context` is a part of."""
        parts = []
        if context is not None:
            inside = self.full.rows_of(context.terms.index) >= 0
            if inside.any():
                parts += list(dict.fromkeys([self.ontology, self.full]))
            if not inside.all():
                parts.append(reactome_hierarchy())
        hierarchies = (Source("Ontology", part.name, part.release, part.credit) for part in parts)
        return [self.annotations.source, *self.annotations.further_sources, *hierarchies]

    def select(self, rows: np.ndarray) -> tuple[sparse.csr_array, pd.DataFrame, pd.DataFrame, list[Note]]:
        """For these candidates: X with `total` as its last column, its features, the report's terms, notes."""
        matrix, filters = self.matrix[rows].tocsc(), self.filters
        sizes = np.diff(matrix.indptr).astype(np.int64)
        status = np.select(
            [self.other_aspect, sizes < filters.min_genes, sizes > (filters.max_genes or np.inf)],
            ["other aspect", "too few genes", "too many genes"],
            "kept",
        )
        met = pd.DataFrame({"term": self.columns, "genes": sizes, "status": status})[sizes > 0]
        lost, notes = self._lost_terms(rows)
        terms = pd.concat([met, lost]).astype({"term": "str", "status": "str"})
        own = pd.Series(self.annotations.term_names, dtype="str").reindex(terms["term"])
        terms["name"] = self.graph.terms["name"].reindex(terms["term"]).fillna(own).fillna("").array

        kept = terms[terms["status"] == "kept"]
        columns = [matrix[:, kept.index].astype(np.float32), sparse.csc_array(self.totals[rows, None])]
        X = sparse.hstack(columns, format="csc").tocsr()  # coming from columns, each row's indices are sorted
        X.indices, X.indptr = sparse.safely_cast_index_arrays(X, np.int32)
        features = describe_features(
            pd.concat([kept["term"].replace(TOTAL, f"{TOTAL} (set)"), pd.Series([TOTAL])]),
            pd.concat([kept["name"], pd.Series([TOTAL_NAME])]),
            self.graph,
        )
        is_own = (features["source"] == "") & (features["term"] != TOTAL)
        files = [
            self.annotations.term_files.get(term, self.annotations.source.name) for term in features["term"]
        ]
        features["source"] = features["source"].mask(is_own, files).astype("str")
        return X, features, terms[list(TERM_COLUMNS)].reset_index(drop=True), notes

    def _lost_terms(self, rows: np.ndarray) -> tuple[pd.DataFrame, list[Note]]:
        """The annotated terms that the ontology has retired or lacks."""
        sizes = np.bincount(self.direct[rows].indices, minlength=len(self.given))
        retired = self.graph.terms["obsolete"].reindex(self.given).eq(True).to_numpy()
        status = np.select(
            [retired & self.resolved, retired, ~self.known & ~self.is_set],
            ["replaced", "obsolete", "not in ontology"],
            "",
        )
        lost = pd.DataFrame({"term": self.given, "genes": sizes, "status": status})[
            (sizes > 0) & (status != "")
        ]
        notes = []
        if len(self.rejected):
            codes = some(sorted(code or "none" for code in self.rejected.unique()), 30)
            notes.append(
                Note(f"Left out {count(len(self.rejected), 'annotation')} with the evidence {codes}.")
            )
        for name, number in self.weak.items():
            notes.append(Note(f"Left out {count(number, 'annotation')} with the qualifier {name}."))
        if len(gone := lost[lost["status"] != "replaced"]):
            share, fates = gone["genes"].sum() / sizes.sum(), gone["status"].value_counts()
            verbs = {"not in ontology": "lacks", "obsolete": "has retired"}
            deeds = " and ".join(f"{verbs[fate]} {count(number, 'term')}" for fate, number in fates.items())
            text = (
                f"The ontology (release {self.graph.release or 'unknown'}) {deeds} of the annotations (release "
                f"{self.annotations.source.release or 'unknown'}): {some(gone['term'], 3)}. That leaves out "
                f"{max(share, 0.001):.1%} of the annotations; an ontology of their date would keep them."
            )
            is_chosen = not self.annotations.source.name.startswith(
                "built-in"
            )  # else the user did nothing amiss
            notes.append(Note(text, warning=bool(is_chosen and share > _NOTABLE_LOSS)))
        unsorted = [
            code for code in self.annotations.links["evidence"].cat.categories if code.startswith("ECO:")
        ]
        if unsorted and (self.filters.evidence or self.filters.without_evidence):
            text = f"The evidence filter knows no GO code for {some(unsorted)}, so they are in none of its groups."
            notes.append(Note(text, warning=True))
        if self.ontology.slim:
            text = f"{self.ontology.name} is a GO slim: annotations reach its terms through the built-in GO."
            notes.append(Note(text))
        return lost, notes
