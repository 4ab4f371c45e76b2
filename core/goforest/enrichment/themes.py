"""Themes: the few significant terms of a class that each explain genes that the others do not.

Leads are chosen stepwise. A logistic model gives each gene a chance of being in the class, from its stratum and the
leads so far. The term with the strongest evidence against those chances is the next lead, and a lead that later
ones explain is dropped again. Relatives are MGSA (Bauer et al. 2010) and GenGO (Lu et al. 2008).
"""

import functools

import numpy as np
from scipy import special

from goforest.enrichment.adjusted import ClassTest, StratifiedGenes
from goforest.enrichment.chances import fitted_chances
from goforest.enrichment.fdr import FDR_LEVEL

BROADEST_LEAD = 0.1  # of all genes: a broader term, such as "metabolic process", tells a biologist nothing
NARROW = 100  # genes: up to this size a term can lead, however small the dataset
SPECIFICITY = (
    0.25  # evidence is divided by size to this power, so a term 16 times as large needs twice as much
)
PROCESS_BONUS = 1.25  # of two near-equal terms, a process reads better than a place or an activity
OWN_SHARE, OWN_GENES = 0.5, 2  # a new lead has at least this share and number of class genes that no lead has
# A lead stays up to this p, which is laxer than the bar to enter, so that leads do not take turns.
STAY_P = 1e-3
MOST = 0.8  # one term replaces several leads if it has this share of the genes of each, and of their evidence


def find_themes(
    genes: StratifiedGenes, in_class: np.ndarray, test: ClassTest, is_process: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The significant terms (as indexes into `genes.features`), and the lead of each one's theme."""
    significant = np.flatnonzero(test.fdr <= FDR_LEVEL)
    if not len(significant):
        return significant, significant
    narrow = genes.term_sizes[significant] <= max(BROADEST_LEAD * len(in_class), NARROW)
    candidates = significant[narrow] if narrow.any() else significant
    leads = candidates[_Search(genes, in_class, test, candidates, is_process[candidates]).run()]
    return significant, leads[_nearest(genes, in_class, significant, leads)]


def _nearest(
    genes: StratifiedGenes, in_class: np.ndarray, terms: np.ndarray, leads: np.ndarray
) -> np.ndarray:
    """The lead most like each term in its genes of the class; failing that, in all its genes."""
    likeness = np.zeros((len(terms), len(leads)))
    for weight, counted in ((1, in_class), (1e-6, np.ones(len(in_class)))):
        of_leads = genes.by_term[leads].toarray() * counted
        likeness += weight * (genes.by_term[terms] @ of_leads.T) / np.sqrt(of_leads.sum(axis=1).clip(1))
    likeness[np.searchsorted(terms, leads), np.arange(len(leads))] = np.inf
    return likeness.argmax(axis=1)


class _Search:
    """Terms are numbered here by their place among the candidates. Evidence is -ln p."""

    def __init__(
        self,
        genes: StratifiedGenes,
        in_class: np.ndarray,
        test: ClassTest,
        candidates: np.ndarray,
        is_process: np.ndarray,
    ) -> None:
        self.strata, self.in_class, self.by_chance = genes.strata, in_class, test.by_chance
        self.by_term, self.sizes = genes.by_term[candidates], genes.term_sizes[candidates]
        self.members = self.by_term[:, in_class].astype(np.float32)
        self.observed, self.alone = test.observed[candidates], -np.log(test.p[candidates])
        self.appeal = np.where(is_process, PROCESS_BONUS, 1) / self.sizes**SPECIFICITY
        self.scores = test.scores
        self.evidence = functools.cache(self._evidence)

    def run(self) -> list[int]:
        """The leads. Each term enters at most once, so the search ends."""
        leads: frozenset[int] = frozenset()
        untried = np.ones(len(self.sizes), bool)
        while True:
            if (new := self._next_lead(leads, untried)) is not None:
                leads, untried[new] = leads | {new}, False
            elif (spare := self._spare_lead(leads)) is not None:
                leads -= {spare}
            elif merger := self._merger(leads, untried):
                whole, parts = merger
                leads, untried[whole] = (leads - parts) | {whole}, False
            else:
                return sorted(leads) or [int(self.alone.argmax())]

    def _passes(self, evidence: np.ndarray, n_leads: int) -> np.ndarray:
        """The leads hold the FDR level among themselves, not just among the many terms that repeat them."""
        return self.by_chance.at(np.exp(-evidence)) <= FDR_LEVEL * n_leads

    def _next_lead(self, leads: frozenset[int], untried: np.ndarray) -> int | None:
        evidence = self.evidence(leads)
        has_own = self._own_genes(leads) >= np.maximum(OWN_GENES, OWN_SHARE * self.observed)
        able = untried & has_own & self._passes(evidence, len(leads) + 1)
        return int(np.where(able, evidence * self.appeal, -1).argmax()) if able.any() else None

    def _spare_lead(self, leads: frozenset[int]) -> int | None:
        """The weakest lead that the others explain. One inside a later lead stays if it is far richer in the class."""
        given_others = {lead: self.evidence(leads - {lead})[lead] for lead in sorted(leads)}
        spare = [
            lead
            for lead, evidence in given_others.items()
            if evidence < -np.log(STAY_P) and not self._passes(evidence, len(leads))
        ]
        return min(spare, key=given_others.__getitem__, default=None)

    def _merger(self, leads: frozenset[int], untried: np.ndarray) -> tuple[int, frozenset[int]] | None:
        """A term that says what several leads say, as the ribosome does for its two subunits, and those leads."""
        listed = np.array(sorted(leads), np.int64)
        holds = (self.members @ self.members[listed].T).toarray() >= MOST * self.observed[listed]
        able = np.flatnonzero(untried & (holds.sum(axis=1) > 1))
        for whole in able[np.argsort(-self.alone[able], kind="stable")].tolist():
            parts = frozenset(listed[holds[whole]].tolist())
            apart = sum(self.evidence(leads - {part})[part] for part in sorted(parts))
            if self.alone[whole] >= MOST * apart and self.evidence(leads - parts)[whole] >= MOST * apart:
                return whole, parts
        return None

    def _own_genes(self, leads: frozenset[int]) -> np.ndarray:
        """Each term's genes of the class that none of the leads has."""
        return self.members @ (self.members[sorted(leads)].sum(axis=0) == 0)

    def _evidence(self, leads: frozenset[int]) -> np.ndarray:
        """Each term's evidence given the leads, but no more than it has alone."""
        if not leads:
            return self.alone
        p = (
            self._p_of_counts(sorted(leads))
            if self.scores is None
            else self._p_of_scores(sorted(leads), self.scores)
        )
        return np.minimum(-np.log(np.maximum(p, np.finfo(float).tiny)), self.alone)

    def _p_of_scores(self, leads: list[int], scores: np.ndarray) -> np.ndarray:
        """For a ranked list, the model is linear: each term is tested on what the leads leave of the scores."""
        design = self.by_term[leads]
        left = scores - design.T @ np.linalg.lstsq((design @ design.T).toarray(), design @ scores)[0]
        return special.ndtr(-(self.by_term @ (left - left.mean())) / np.sqrt(self.sizes * left.var()))

    def _p_of_counts(self, leads: list[int]) -> np.ndarray:
        starts, rows = self.by_term.indptr, self.by_term.indices
        sets = [rows[starts[lead] : starts[lead + 1]] for lead in leads]
        chance = fitted_chances(self.strata, self.in_class, sets)
        mean, squares = self.by_term @ chance, self.by_term @ chance**2
        # The binomial distribution with the count's own mean and variance.
        trials = np.maximum(mean**2 / squares, self.observed)
        return special.betainc(self.observed, trials - self.observed + 1, np.minimum(mean / trials, 1))
