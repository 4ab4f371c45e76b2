"""Combinations: pairs and triples of terms whose shared genes say more than any single term, and than the themes.

A combination is tested against each rival in turn: its own terms, and the other terms that come nearest to explaining
it. Its p is the largest of these, so it passes only if it beats them all. Genes are compared with genes that have the
same chance of the class, from their stratum and the themes.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from goforest.enrichment.adjusted import ROUNDING
from goforest.enrichment.chances import fitted_chances
from goforest.enrichment.shortlist import Candidate, Screen, SearchSpace
from goforest.enrichment.tails import upper_tail
from goforest.enrichment.themes import OWN_SHARE, STAY_P

LEVEL = 0.05  # the chance of any false combination, in all the classes together
BAND = 0.5  # genes whose log odds of the class fall in one band of this width are compared with each other
MOST_TESTED = 20


class Passed(NamedTuple):
    """Terms are indexes into `StratifiedGenes.features`, the narrowest first. `rows` have them all."""

    terms: tuple[int, ...]
    rows: np.ndarray
    p_adjusted: float


def find_combinations(
    space: SearchSpace, in_class: np.ndarray, leads: np.ndarray, n_classes: int = 1
) -> list[Passed]:
    """A class's combinations, by adjusted p. `leads` are those of its themes, and `n_classes` are searched in all."""
    screen = Screen(space, in_class, LEVEL / n_classes)
    passed: list[Passed] = []
    is_said = np.zeros(len(in_class), bool)
    unsaid = (
        (candidate, rivals)
        for candidate, rivals in screen.shortlist(leads)
        if is_said[candidate.rows[in_class[candidate.rows]]].mean() <= 1 - OWN_SHARE
    )
    for candidate, rivals in itertools.islice(unsaid, MOST_TESTED):
        # A true combination makes its own terms look enriched. Such leads are its shadow, so it is not tested
        # against all of them at once, but against one at a time like any other rival.
        stays = screen.evidence_given(candidate.rows, leads) >= -np.log(STAY_P)
        known = [space.rows(lead) for lead in leads[stays]] + [one.rows for one in passed]
        bands = _bands(fitted_chances(space.genes.strata, in_class, known))
        p = _adjusted_p(space, candidate, rivals, in_class, bands) * n_classes
        if p <= LEVEL:
            terms = sorted(candidate.terms, key=lambda term: (space.genes.term_sizes[term], term))
            passed.append(Passed(tuple(terms), candidate.rows, p))
            is_said[candidate.rows] = True
    return sorted(passed, key=lambda one: one.p_adjusted)


def _bands(chances: np.ndarray) -> np.ndarray:
    log_odds = special.logit(chances).clip(-8, 8)
    return ((log_odds - log_odds.min()) // BAND).astype(np.int64)


def _adjusted_p(
    space: SearchSpace, candidate: Candidate, rivals: np.ndarray, in_class: np.ndarray, bands: np.ndarray
) -> float:
    singles = [space.rows(term) for term in sorted({*candidate.terms, *rivals.tolist()})]
    correction = space.correction(len(candidate.terms), len(candidate.rows))
    p = p_given(candidate.rows, singles, in_class, bands).max() * correction
    if (
        len(candidate.terms) == 3
    ):  # each term has to add to the other two, as the best of all terms would not by luck
        pairs = [space.rows(*pair) for pair in itertools.combinations(candidate.terms, 2)]
        p = max(p, p_given(candidate.rows, pairs, in_class, bands).max() * space.is_part.sum())
    return float(p)


def p_given(
    rows: np.ndarray, rivals: Sequence[np.ndarray], in_class: np.ndarray, bands: np.ndarray
) -> np.ndarray:
    """For each rival set of genes, the chance that `rows` hold so many of the class if only the rival matters.

    The class is then drawn at random within each band, separately among the rival's genes and among the others.
    """
    width = 2 * (bands.max() + 1)
    cells = np.tile(2 * bands, (len(rivals), 1)) + width * np.arange(len(rivals))[:, None]
    for own, rival in zip(cells, rivals, strict=True):
        own[rival] += 1
    sizes, marked, drawn = (
        np.bincount(part.ravel(), minlength=width * len(rivals))
        for part in (cells, cells[:, in_class], cells[:, rows])
    )
    annotated = sparse.csr_array(
        (drawn, np.arange(len(drawn)), width * np.arange(len(rivals) + 1)), copy=True
    )
    annotated.eliminate_zeros()
    observed = in_class[rows].sum()
    p, above = np.ones(len(rivals)), observed > annotated @ (marked / sizes.clip(1)) + ROUNDING
    p[above] = upper_tail(np.full(above.sum(), observed), annotated[above], marked, sizes)
    return p
