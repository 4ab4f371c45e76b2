"""The search for combinations: a quick, rough screen that leaves a few for the test in `combinations.py`.

The test is corrected for every pair and triple that there is, so a short cut here can lose a combination but cannot
make a false one. Evidence is -ln p. Counts come in threes along the first axis: the genes of a set, those of them in
the class, and how many would be by their strata.
"""

import functools
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from goforest.enrichment.adjusted import StratifiedGenes
from goforest.enrichment.chances import fitted_chances

FEWEST = 5  # genes of the class that a combination has
BROADEST_PART = 0.5  # of all genes
BROADEST_ANCHOR, NARROW = 0.15, 100  # an anchor has at most this share of all genes, or this many
LEAST_Z = 2  # an anchor has this many standard deviations more of the class than expected
SHARES = {2: 0.8, 3: 0.2}  # of the error rate, spent on pairs and on triples
# These bound the time and the memory, whatever the size of the class.
ANCHORS, PAIRS_EXTENDED, PARTNERS, SHORTLIST = 80, 15, 3, 60
MOST_LINKS = 6_000_000  # annotations that one scan reads
RIVALS = 3


class Candidate(NamedTuple):
    """Terms are indexes into `StratifiedGenes.features`. `rows` are the genes that have them all."""

    terms: tuple[int, ...]
    rows: np.ndarray
    strength: float  # evidence against the strata alone, less what the search costs


class SearchSpace:
    """The terms that can be combined, and how many combinations of them there are. It knows no class."""

    def __init__(self, genes: StratifiedGenes) -> None:
        self.genes = genes
        sizes, self.n_genes = genes.term_sizes, len(genes.strata)
        self.is_part = (sizes >= 2 * FEWEST) & (sizes <= BROADEST_PART * self.n_genes)
        self.by_gene = sparse.csr_array(genes.by_term.T, dtype=np.float32)
        parts_of_gene = self.by_gene @ self.is_part
        self._summed_sizes = {k: special.comb(parts_of_gene, k).sum() for k in SHARES}

    def rows(self, *terms: int) -> np.ndarray:
        """The genes that have all these terms."""
        starts, rows = self.genes.by_term.indptr, self.genes.by_term.indices
        each = (rows[starts[term] : starts[term + 1]] for term in terms)
        return functools.reduce(functools.partial(np.intersect1d, assume_unique=True), each)

    def correction(self, n_terms: int, n_genes: np.ndarray | int) -> np.ndarray:
        """What a combination's p is multiplied by: Bonferroni's correction, weighted by the number of genes.

        A gene with k terms is in C(k, 2) pairs, so the sizes of all pairs add up without listing one of them.
        """
        return self._summed_sizes[n_terms] / (SHARES[n_terms] * np.asarray(n_genes))


class Screen:
    """The rough evidence for combinations in one class. `level` is the adjusted p that they have to reach."""

    def __init__(self, space: SearchSpace, in_class: np.ndarray, level: float) -> None:
        self.space, self.level, self.in_class = space, level, in_class
        chances = fitted_chances(space.genes.strata, in_class)
        self._weights = np.column_stack([np.ones(len(in_class)), in_class, chances])
        self._of_terms, self._of_all = (space.genes.by_term @ self._weights).T, self._weights.sum(axis=0)
        self._links = np.diff(space.by_gene.indptr)

    def shortlist(self, leads: np.ndarray) -> list[tuple[Candidate, np.ndarray]]:
        """The candidates that no single term seems to explain, the strongest first, with the terms that come nearest."""
        pairs = self._extended(
            [Candidate((term,), self.space.rows(term), 0) for term in self._anchors(leads)]
        )
        triples = self._extended(self._varied(pairs, PAIRS_EXTENDED))
        listed = []
        for candidate in self._affordable(_strongest(self._promising(pairs + triples))[:SHORTLIST]):
            rivals, evidence = self._rivals(candidate.rows)
            if evidence[0] >= self._bar(len(candidate.terms), len(candidate.rows)):
                listed.append((candidate, rivals))
        return listed

    def evidence_given(self, rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """The evidence for each of these terms that is left once the genes in `rows` have their own chance."""
        own = self._weights[rows].sum(axis=0)[:, None]
        return self._given(self._shared(rows)[:, terms], self._of_terms[:, terms], own)

    def _bar(self, n_terms: int, n_genes: np.ndarray | int) -> np.ndarray:
        return np.log(self.space.correction(n_terms, n_genes) / self.level)

    def _anchors(self, leads: np.ndarray) -> list[int]:
        """A combination makes its narrowest term look enriched. Those that are, with and without the themes."""
        space, (sizes, observed, expected) = self.space, self._of_terms
        able = space.is_part & (observed >= FEWEST) & (sizes <= max(BROADEST_ANCHOR * space.n_genes, NARROW))
        beyond = fitted_chances(space.genes.strata, self.in_class, [space.rows(lead) for lead in leads])
        orders = [leads[able[leads]]]
        for mean in (expected, space.genes.by_term @ beyond):
            counts = np.array([sizes, observed, mean])[:, able]
            evidence = _evidence(counts, self._of_all[:, None])
            orders.append(
                np.flatnonzero(able)[np.argsort(-evidence, kind="stable")][
                    : (evidence > LEAST_Z**2 / 2).sum()
                ]
            )
        turns = np.concatenate([np.arange(len(order)) for order in orders])
        return list(dict.fromkeys(np.concatenate(orders)[np.argsort(turns, kind="stable")].tolist()))[
            :ANCHORS
        ]

    def _extended(self, anchors: list[Candidate]) -> list[Candidate]:
        """Each anchor with its best partners. The two together have to beat the rest of each by more than luck."""
        found = []
        luck = np.log(self.space.is_part.sum().clip(1) / self.level)
        for anchor in self._affordable(anchors):
            shared, own = self._shared(anchor.rows), self._weights[anchor.rows].sum(axis=0)[:, None]
            partners = np.flatnonzero(self.space.is_part & (shared[1] >= FEWEST))
            partners = partners[_evidence(shared[:, partners], own) >= luck]
            if not len(partners):
                continue
            counts, bar = shared[:, partners], self._bar(len(anchor.terms) + 1, shared[0, partners])
            margin = _evidence(counts, self._of_terms[:, partners]) - bar
            if len(anchor.terms) == 1:
                margin = np.minimum(margin, _evidence(counts, own) - bar)
            strength = _evidence(counts, self._of_all[:, None]) - bar
            # Those that seem to pass come first; the others may yet grow into a triple.
            order = np.lexsort((self._of_terms[0, partners], -strength, -np.minimum(margin, 0)))
            for best in order[:PARTNERS]:
                terms = (*anchor.terms, int(partners[best]))
                rows = np.intersect1d(anchor.rows, self.space.rows(terms[-1]), assume_unique=True)
                found.append(Candidate(terms, rows, strength[best]))
        return found

    def _promising(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those that beat the rest of each of their own terms, each set of genes under its narrowest terms."""
        sizes, distinct = self.space.genes.term_sizes, dict[bytes, Candidate]()
        for candidate in sorted(candidates, key=lambda one: (len(one.terms), sizes[list(one.terms)].sum())):
            distinct.setdefault(candidate.rows.tobytes(), candidate)
        return [
            one
            for one in distinct.values()
            if _evidence(self._weights[one.rows].sum(axis=0)[:, None], self._of_terms[:, one.terms]).min()
            >= self._bar(len(one.terms), len(one.rows))
        ]

    def _varied(self, candidates: list[Candidate], most: int) -> list[Candidate]:
        """The strongest, leaving out those whose genes are nearly all in stronger ones."""
        kept, seen = [], np.zeros(self.space.n_genes, bool)
        for candidate in _strongest(candidates):
            if len(kept) < most and seen[candidate.rows].mean() < 0.8:
                kept.append(candidate)
                seen[candidate.rows] = True
        return kept

    def _rivals(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The single terms that leave the least evidence for these genes, and how much they leave."""
        shared, own = self._shared(rows), self._weights[rows].sum(axis=0)[:, None]
        terms = np.flatnonzero(shared[1] >= own[1] / 4)
        evidence = self._given(shared[:, terms], own, self._of_terms[:, terms])
        best = np.argsort(evidence, kind="stable")[:RIVALS]
        return terms[best], evidence[best]

    def _given(self, shared: np.ndarray, tested: np.ndarray, known: np.ndarray) -> np.ndarray:
        """The evidence for one set of genes, added up within a known set and outside it."""
        return _evidence(shared, known) + _evidence(tested - shared, self._of_all[:, None] - known)

    def _shared(self, rows: np.ndarray) -> np.ndarray:
        """For each term, the counts of its genes among these."""
        return (self.space.by_gene[rows].T @ self._weights[rows].astype(np.float32)).T.astype(np.float64)

    def _affordable(self, candidates: list[Candidate]) -> list[Candidate]:
        links = np.cumsum([self._links[candidate.rows].sum() for candidate in candidates])
        return candidates[: np.searchsorted(links, MOST_LINKS) + 1]


def _strongest(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.strength)


def _evidence(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Roughly, the evidence that a part has more of the class than the rest of a whole: the log likelihood ratio.

    Without an effect, the odds of the class in the two would differ as their strata make them differ.
    """
    (n, k, mean), (n_rest, k_rest, mean_rest) = part, whole - part
    mean, mean_rest = (
        np.clip(m, 1e-3, np.maximum(size - 1e-3, 1e-3)) for m, size in ((mean, n), (mean_rest, n_rest))
    )
    ratio = mean * np.maximum(n_rest - mean_rest, 1e-3) / (mean_rest * np.maximum(n - mean, 1e-3))
    # The part's count that has this odds ratio, given the table's margins, is a root of a quadratic.
    total = k + k_rest
    b = n_rest - total + ratio * (n + total)
    root = np.sqrt(np.maximum(b**2 + 4 * (1 - ratio) * ratio * n * total, 0))
    fitted = 2 * ratio * n * total / np.maximum(b + root, 1e-12)
    cells = (
        (k, fitted),
        (n - k, n - fitted),
        (k_rest, total - fitted),
        (n_rest - k_rest, n_rest - total + fitted),
    )
    log_ratio = sum(special.rel_entr(seen, np.maximum(due, 1e-9)) for seen, due in cells)
    return np.where(k > fitted, log_ratio, 0)
