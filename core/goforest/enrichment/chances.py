"""Each gene's chance of being in a class, from its stratum and the terms that are known to matter."""

from collections.abc import Sequence

import numpy as np
from scipy import special

SWEEPS = 4  # of the model's fit; further ones move a p-value by a few percent
LONGEST_STEP = 1.5  # in log odds


def fitted_chances(strata: np.ndarray, in_class: np.ndarray, sets: Sequence[np.ndarray] = ()) -> np.ndarray:
    """Fit logit P(class) = stratum + sets, by a Newton step for each set of genes in turn and then for the strata."""
    marked = np.bincount(strata, in_class)
    log_odds = special.logit(np.clip(marked / np.bincount(strata), 1e-9, 1 - 1e-9))[strata]
    for _ in range(SWEEPS if sets else 0):
        for rows in sets:
            chance = special.expit(log_odds[rows])
            log_odds[rows] += _step(in_class[rows].sum() - chance.sum(), chance @ (1 - chance))
        chance = special.expit(log_odds)
        fitted, variance = (np.bincount(strata, part) for part in (chance, chance * (1 - chance)))
        log_odds += _step(marked - fitted, variance)[strata]
    return special.expit(log_odds)


def _step(excess: np.ndarray, variance: np.ndarray) -> np.ndarray:
    return np.clip(excess / (variance + 1e-9), -LONGEST_STEP, LONGEST_STEP)
