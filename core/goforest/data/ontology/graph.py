"""The Gene Ontology as two tables."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from scipy import sparse

from goforest.io.text import is_among, to_arrow

GO_CREDIT = "Gene Ontology Consortium, CC BY 4.0"
RELATIONS = ("is_a", "part_of")
ASPECTS = {"BP": "biological_process", "MF": "molecular_function", "CC": "cellular_component"}


def incidence(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """A boolean matrix that is true at the given places, which may repeat."""
    places = rows.astype(np.int32), columns.astype(np.int32)  # products keep this type, at half the memory
    return sparse.csr_array((np.ones(len(rows), bool), places), shape=shape)


@dataclass(frozen=True, eq=False)
class Ontology:
    """Terms and the edges between them.

    Attributes
    ----------
    terms : pandas.DataFrame
        Indexed by GO ID. Columns: name, aspect (BP, MF or CC), definition, obsolete (bool) and replaced_by
        (IDs joined by `;`; an alt_id is an obsolete row that is replaced by its main ID).
    edges : pandas.DataFrame
        Columns: child, parent and relation (is_a or part_of). No edge joins two aspects.
    release, name, credit : str
        The release date, the title, and whom to cite.
    slim : bool
        Whether this is a GO slim, which lacks the specific terms that annotations name.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> ontology = load_example("androgen").ontology
    >>> ontology.terms.loc[ontology.parents("GO:0006915"), "name"].tolist()
    ['programmed cell death']
    """

    terms: pd.DataFrame
    edges: pd.DataFrame
    release: str
    name: str = "Gene Ontology"
    credit: str = ""
    slim: bool = False

    def __contains__(self, term: str) -> bool:
        return term in self.terms.index

    def rows_of(self, terms: pd.Series | pd.Index) -> np.ndarray:
        """Each term's row in `terms`, or -1. pandas would first make a Python object of every ID."""
        return np.asarray(pc.index_in(to_arrow(terms), to_arrow(self.terms.index)).fill_null(-1))

    def parents(self, term: str, relations: Collection[str] = RELATIONS) -> list[str]:
        """The terms one step above `term`."""
        return self._neighbours(term, "child", "parent", relations)

    def children(self, term: str, relations: Collection[str] = RELATIONS) -> list[str]:
        """The terms one step below `term`."""
        return self._neighbours(term, "parent", "child", relations)

    def replacements(self, term: str) -> list[str]:
        """The live terms that stand for `term`: itself, its successors if retired, or none."""
        if term not in self:
            return []
        live, seen, queue = [], {term}, [term]
        for current in queue:
            if current not in self._successors:
                live.append(current)
                continue
            fresh = [new for new in self._successors[current] if new not in seen and new in self]
            seen.update(fresh)
            queue += fresh
        return live

    def around(self, terms: Iterable[str]) -> "Ontology":
        """The part that holds `terms`, the replacements of the retired ones, and all their ancestors."""
        wanted = set(terms)
        wanted.update(new for term in wanted & self._successors.keys() for new in self.replacements(term))
        keep = frontier = is_among(self.terms.index, pd.Index(wanted, dtype="str"))
        upward = self._upward(RELATIONS)
        while frontier.any():
            frontier = (frontier @ upward) & ~keep
            keep = keep | frontier
        edges = self.edges[keep[self._edge_rows[0]]].reset_index(drop=True)
        return replace(self, terms=self.terms[keep], edges=edges)

    def beside(self, other: "Ontology") -> "Ontology":
        """This ontology with another's terms and edges. No edge joins the two."""
        edges = pd.concat([self.edges, other.edges], ignore_index=True)
        return replace(self, terms=pd.concat([self.terms, other.terms]), edges=edges)

    def closure(self, terms: Sequence[str], relations: Collection[str] = RELATIONS) -> sparse.csr_array:
        """What an annotation to each of `terms` implies: a row each, true in the columns (rows of
        `self.terms`) of its live replacements and their ancestors. An unknown term's row is empty."""
        pairs = [
            (row, live)
            for row, term in enumerate(terms)
            for live in (self.replacements(term) if term in self._successors else (term,))
        ]
        rows = np.array([row for row, _ in pairs], int)
        columns = self.rows_of(pd.Index([live for _, live in pairs], dtype="str"))
        reached = frontier = incidence(
            rows[columns >= 0], columns[columns >= 0], (len(terms), len(self.terms))
        )
        upward = self._upward(relations)
        while frontier.nnz:
            frontier = (frontier @ upward) > reached
            reached = reached + frontier
        return reached

    @cached_property
    def _successors(self) -> dict[str, list[str]]:
        retired = self.terms["replaced_by"][self.terms["obsolete"]]
        return {
            term: new.split(";") for term, new in zip(retired.index.tolist(), retired.tolist(), strict=True)
        }

    @cached_property
    def _edge_rows(self) -> tuple[np.ndarray, np.ndarray]:
        return self.rows_of(self.edges["child"]), self.rows_of(self.edges["parent"])

    def _upward(self, relations: Collection[str]) -> sparse.csr_array:
        child, parent = self._edge_rows
        used = self.edges["relation"].isin(list(relations)).to_numpy()
        return incidence(child[used], parent[used], (len(self.terms), len(self.terms)))

    def _neighbours(self, term: str, start: str, end: str, relations: Collection[str]) -> list[str]:
        edges = self.edges[self.edges[start] == term]
        return edges.loc[edges["relation"].isin(list(relations)), end].unique().tolist()
