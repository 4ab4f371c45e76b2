"""The search for combinations: a quick, rough screen that leaves a few for the test in `combinations.py`.

The test is corrected for every pair and triple that there is, so a short cut here can lose a combination but does not
call for a larger correction. Evidence is -ln p. Counts come in threes along the first axis: the genes of a set, those
of them in the class, and how many would be by their strata.
"""

import functools
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from goforest.enrichment.adjusted import StratifiedGenes
from goforest.enrichment.chances import fitted_chances

FEWEST = 5  # genes of the class that a combination has
# A term with more than this share and number of genes, such as "protein-containing complex", says nothing as a partner.
BROADEST_PART, SMALL_PART = 0.25, 500
ALIKE = 0.5  # a combination that has this Jaccard index with a term is that term in disguise
BROADEST_ANCHOR, NARROW = (
    0.15,
    1000,
)  # the search starts from terms with at most this share or number of genes
LEAST_EVIDENCE = 2  # for such a term alone
SHARES = {2: 0.8, 3: 0.2}  # of the error rate, spent on pairs and on triples
# Neighbouring strata are pooled until each pool has this many genes of the class, or this share of a small class.
# The 30 genes of a combination would otherwise set the chances of the small strata that they are compared with.
POOL_GENES, POOL_SHARE = 20, 0.05
SLACK = 6  # rough evidence can be this much below the test's
# These bound the time and the memory, whatever the size of the class.
ANCHORS, PAIRS_EXTENDED, PARTNERS, SHORTLIST, RIVALS = 80, 15, 3, 60, 3
MOST_LINKS = 6_000_000  # annotations that one round of the search reads
MOSTLY = 0.8  # a pair with this share of its genes in stronger ones is not extended


class Candidate(NamedTuple):
    """Terms are indexes into `StratifiedGenes.features`. `rows` are the genes that have them all."""

    terms: tuple[int, ...]
    rows: np.ndarray
    strength: float = 0  # evidence against the strata alone, beyond what the search calls for


class SearchSpace:
    """The terms that can be combined, and how many combinations of them there are. It knows no class.

    A gene with k terms is in C(k, 2) pairs, so the sizes of all pairs add up without listing one of them. That sum,
    over a pair's own size, is Bonferroni's correction with each pair weighted by its genes. `ways[j]` is C(k, j) for
    each gene, `ways_in_term[j]` its sum over each term's genes, and `all_ways[j]` its sum over all.
    """

    def __init__(self, genes: StratifiedGenes) -> None:
        self.genes = genes
        sizes, self.n_genes = genes.term_sizes, len(genes.strata)
        self.is_part = (sizes >= FEWEST) & (sizes <= max(BROADEST_PART * self.n_genes, SMALL_PART))
        self.by_gene = sparse.csr_array(genes.by_term.T, dtype=np.float32)
        self.ways = special.comb(self.by_gene @ self.is_part, np.arange(4)[:, None])
        self.ways_in_term, self.all_ways = (genes.by_term @ self.ways.T).T, self.ways.sum(axis=1)

    def rows(self, *terms: int) -> np.ndarray:
        """The genes that have all these terms."""
        starts, rows = self.genes.by_term.indptr, self.genes.by_term.indices
        each = (rows[starts[term] : starts[term + 1]] for term in terms)
        return functools.reduce(functools.partial(np.intersect1d, assume_unique=True), each)


class Screen:
    """The rough evidence for combinations in one class. `level` is the adjusted p that they have to reach."""

    def __init__(self, space: SearchSpace, in_class: np.ndarray, level: float) -> None:
        self.space, self.level, self.in_class = space, level, in_class
        marked = np.bincount(space.genes.strata, in_class)
        pools = (marked.cumsum() - marked / 2) // np.clip(POOL_SHARE * marked.sum(), 1, POOL_GENES)
        self.strata = np.unique(pools, return_inverse=True)[1][space.genes.strata]
        chances = fitted_chances(self.strata, in_class)
        self._weights = np.column_stack([np.ones(len(in_class)), in_class, chances])
        self._of_terms, self._of_all = (space.genes.by_term @ self._weights).T, self._counts(slice(None))
        self._links = np.diff(space.by_gene.indptr)

    def shortlist(self, leads: np.ndarray) -> list[tuple[Candidate, np.ndarray]]:
        """Candidates that no single term seems to explain, the strongest first, with the terms that come nearest."""
        pairs = self._extended([Candidate((term,), self.space.rows(term)) for term in self._anchors(leads)])
        triples = self._extended(self._varied(pairs))
        listed = []
        for candidate in self._affordable(self._distinct(pairs + triples)[:SHORTLIST]):
            rivals, margins = self._rivals(candidate)
            if margins.min() >= 0:
                listed.append((candidate, rivals))
        return listed

    def evidence_given(self, rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
        """The evidence for each of these terms that is left once the genes in `rows` have their own chance."""
        return self._given(self._shared(rows)[:, terms], self._of_terms[:, terms], self._counts(rows))

    def _bar(self, n_terms: int, ways: np.ndarray | float, n_genes: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(ways / n_genes, 1) / (self.level * SHARES[n_terms])) - SLACK

    def _anchors(self, leads: np.ndarray) -> list[int]:
        """A combination makes its narrowest term look enriched. So: leads, and the best terms before and after them."""
        space, (sizes, observed, expected) = self.space, self._of_terms
        able = space.is_part & (observed >= FEWEST) & (sizes <= max(BROADEST_ANCHOR * space.n_genes, NARROW))
        after_themes = fitted_chances(self.strata, self.in_class, [space.rows(lead) for lead in leads])
        orders = [leads[able[leads]]]
        for mean in (expected, space.genes.by_term @ after_themes):
            evidence = able * rough_evidence(np.array([sizes, observed, mean]), self._of_all)
            orders.append(np.argsort(-evidence, kind="stable")[: (evidence > LEAST_EVIDENCE).sum()])
        turns = np.concatenate([np.arange(len(order)) for order in orders])
        in_turn = np.concatenate(orders)[np.argsort(turns, kind="stable")]
        return list(dict.fromkeys(in_turn.tolist()))[:ANCHORS]

    def _extended(self, anchors: list[Candidate]) -> list[Candidate]:
        """Each anchor with its best partners. The two together seem to beat the rest of each."""
        found, space = [], self.space
        for anchor in self._affordable(anchors):
            shared, n_terms = self._shared(anchor.rows), len(anchor.terms) + 1
            partners = np.flatnonzero(space.is_part & (shared[1] >= FEWEST))
            counts, own = shared[:, partners], self._counts(anchor.rows)
            of_anchor = rough_evidence(counts, own) - self._bar(
                n_terms, space.ways[1, anchor.rows].sum(), counts[0]
            )
            partners, counts = partners[of_anchor > 0], counts[:, of_anchor > 0]
            if not len(partners):
                continue
            bar = functools.partial(self._bar, n_terms, n_genes=counts[0])
            strength = rough_evidence(counts, self._of_all) - bar(space.all_ways[n_terms])
            of_partner = rough_evidence(counts, self._of_terms[:, partners])
            of_partner -= bar(space.ways_in_term[n_terms - 1, partners])
            order = np.lexsort((self._of_terms[0, partners], -strength))
            for best in order[of_partner[order] > 0][:PARTNERS]:
                terms = (*anchor.terms, int(partners[best]))
                found.append(Candidate(terms, space.rows(*terms), strength[best]))
        return found

    def _distinct(self, candidates: list[Candidate]) -> list[Candidate]:
        """Those that are strong enough, the strongest first; each set of genes once, under its narrowest terms."""
        sizes, distinct = self.space.genes.term_sizes, dict[bytes, Candidate]()
        for one in sorted(candidates, key=lambda one: (-one.strength, sizes[list(one.terms)].sum())):
            if one.strength >= 0:
                distinct.setdefault(one.rows.tobytes(), one)
        return list(distinct.values())

    def _varied(self, pairs: list[Candidate]) -> list[Candidate]:
        kept, seen = list[Candidate](), np.zeros(self.space.n_genes, bool)
        for pair in sorted(pairs, key=lambda pair: -pair.strength):
            if len(kept) < PAIRS_EXTENDED and seen[pair.rows].mean() < MOSTLY:
                kept.append(pair)
                seen[pair.rows] = True
        return kept

    def _rivals(self, candidate: Candidate) -> tuple[np.ndarray, np.ndarray]:
        """The single terms that leave the least evidence for a candidate, and how far that is above its bar."""
        shared, own, n_terms = (
            self._shared(candidate.rows),
            self._counts(candidate.rows),
            len(candidate.terms),
        )
        terms = np.flatnonzero(shared[1] >= own[1] / 4)
        ways = self.space.ways_in_term[n_terms - np.isin(terms, candidate.terms), terms]
        margins = self._given(shared[:, terms], own, self._of_terms[:, terms])
        margins -= self._bar(n_terms, ways, shared[0, terms])
        jaccard = shared[0, terms] / (own[0] + self._of_terms[0, terms] - shared[0, terms])
        margins[jaccard >= ALIKE] = -np.inf
        best = np.argsort(margins, kind="stable")[:RIVALS]
        return terms[best], margins[best]

    def _given(self, shared: np.ndarray, tested: np.ndarray, known: np.ndarray) -> np.ndarray:
        """The evidence for one set of genes, added up within a known set and outside it."""
        return rough_evidence(shared, known) + rough_evidence(tested - shared, self._of_all - known)

    def _counts(self, rows: np.ndarray | slice) -> np.ndarray:
        return self._weights[rows].sum(axis=0)[:, None]

    def _shared(self, rows: np.ndarray) -> np.ndarray:
        """For each term, the counts of its genes among these."""
        return (self.space.by_gene[rows].T @ self._weights[rows].astype(np.float32)).T.astype(np.float64)

    def _affordable(self, candidates: list[Candidate]) -> list[Candidate]:
        links = np.cumsum([self._links[candidate.rows].sum() for candidate in candidates])
        return candidates[: np.searchsorted(links, MOST_LINKS) + 1]


def rough_evidence(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Roughly, the evidence that a part has more of the class than the rest of a whole: the log likelihood ratio.

    Without an effect, the odds of the class in the two would differ as their strata make them differ.
    """
    (n, k, mean), (n_rest, k_rest, mean_rest) = part, whole - part
    ratio = _odds(mean, n) / _odds(mean_rest, n_rest)
    # The part's count that has this odds ratio, given the table's margins, is a root of a quadratic.
    total = k + k_rest
    b = n_rest - total + ratio * (n + total)
    root = np.sqrt(np.maximum(b**2 + 4 * (1 - ratio) * ratio * n * total, 0))
    fitted = 2 * ratio * n * total / np.maximum(b + root, 1e-12)
    seen = np.array([k, n - k, k_rest, n_rest - k_rest])
    due = np.array([fitted, n - fitted, total - fitted, n_rest - total + fitted])
    return np.where(k > fitted, special.rel_entr(seen, due.clip(1e-9)).sum(axis=0), 0)


def _odds(mean: np.ndarray, n: np.ndarray) -> np.ndarray:
    return np.maximum(mean, 1e-3) / np.maximum(n - mean, 1e-3)
