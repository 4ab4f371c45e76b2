"""Combinations: pairs and triples of terms whose shared genes say more than any single term, and than the themes.

A combination is tested against each rival in turn: its own terms, and the other terms that come nearest to explaining
it. Its p is the largest of these, so it passes only if it beats them all. Genes are compared with genes that have the
same chance of the class, from their stratum and the themes.
"""

import functools
import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from goforest.enrichment.adjusted import ROUNDING
from goforest.enrichment.chances import fitted_chances
from goforest.enrichment.shortlist import SHARES, Candidate, Screen, SearchSpace
from goforest.enrichment.tails import upper_tail
from goforest.enrichment.themes import OWN_SHARE, STAY_P

LEVEL = 0.05  # the largest adjusted p of a combination
BAND = 0.5  # genes whose log odds of the class fall in one band of this width are compared with each other
LEAST_ODDS_RATIO = 2  # in a large class, a far smaller difference would be significant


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

    @functools.cache
    def chances_given(known: tuple[tuple[int, ...], ...]) -> np.ndarray:
        return fitted_chances(screen.strata, in_class, [space.rows(*terms) for terms in known])

    is_said = np.zeros(len(in_class), bool)
    for candidate, rivals in screen.shortlist(leads):
        rows = candidate.rows
        if is_said[rows[in_class[rows]]].mean() > 1 - OWN_SHARE:
            continue
        # A true combination makes its own terms look enriched, so they may lead themes. A lead that has nothing
        # beyond the combination stays out of the chances, and is only a rival like any other term.
        stays = screen.evidence_given(rows, leads) >= -np.log(STAY_P)
        chances = chances_given((*((lead,) for lead in leads[stays]), *(one.terms for one in passed)))
        if not _stands_out(space, candidate, in_class, chances):
            continue
        p = n_classes * _adjusted_p(space, candidate, rivals, in_class, _bands(chances))
        if p <= LEVEL:
            terms = sorted(candidate.terms, key=lambda term: (space.genes.term_sizes[term], term))
            passed.append(Passed(tuple(terms), rows, p))
            is_said[rows] = True
    return sorted(passed, key=lambda one: one.p_adjusted)


def _stands_out(space: SearchSpace, candidate: Candidate, in_class: np.ndarray, chances: np.ndarray) -> bool:
    """Whether its odds of the class are LEAST_ODDS_RATIO times those expected, and those of the rest of each part."""
    rests = (
        np.setdiff1d(space.rows(*part), candidate.rows, assume_unique=True)
        for part in _parts(candidate.terms)
    )
    other = max(
        chances[candidate.rows].mean(), *(in_class[rest].mean() if len(rest) else 1 for rest in rests)
    )
    share = in_class[candidate.rows].mean()
    return bool(share > other and share * (1 - other) >= LEAST_ODDS_RATIO * other * (1 - share))


def _parts(terms: tuple[int, ...]) -> list[tuple[int, ...]]:
    """Each term, and each pair within a triple."""
    return [part for n in range(1, len(terms)) for part in itertools.combinations(terms, n)]


def _bands(chances: np.ndarray) -> np.ndarray:
    log_odds = special.logit(chances).clip(-8, 8)
    return ((log_odds - log_odds.min()) // BAND).astype(np.int64)


def _adjusted_p(
    space: SearchSpace, candidate: Candidate, rivals: np.ndarray, in_class: np.ndarray, bands: np.ndarray
) -> float:
    """The largest p over the rivals, each corrected for the combinations that could have beaten that rival by luck.

    Against no rival, those are all that there are. Against a part of the combination, they are that part's other
    extensions. Against another term, they are all that share its genes.
    """
    terms, rows = candidate.terms, candidate.rows
    parts = _parts(terms)
    others = [(term,) for term in rivals.tolist() if term not in terms]
    sets = [np.arange(len(in_class)), *(space.rows(*rival) for rival in parts + others)]
    free = [len({*terms} - {*rival}) for rival in [(), *parts, *others]]
    corrections = [
        space.ways[n, own].sum() / np.isin(rows, own).sum() for n, own in zip(free, sets, strict=True)
    ]
    return float((p_given(rows, sets, in_class, bands) * corrections).max() / SHARES[len(terms)])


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
