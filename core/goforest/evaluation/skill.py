"""Whether a forest's AUROC is really above chance, and above the annotation count's."""

from typing import NamedTuple

import numpy as np
from scipy import special

from goforest.evaluation.auroc import placements
from goforest.evaluation.baseline import count_score

ONE_SIDED_ALPHA = 0.025  # each tail of a 95% interval, so that the tests agree with the intervals

# The textbook variances suppose that scores are fixed. Here each gene also helps to score the others, so a chance
# likeness between two genes of a class counts twice, once for each. That up to doubles the variance.
SHARED_TRAINING = 2


class Skill(NamedTuple):
    """How well one class is told from the rest. What cannot be worked out is NaN."""

    auroc: float = np.nan
    auroc_low: float = np.nan  # the 95% interval
    auroc_high: float = np.nan
    p_chance: float = np.nan
    auroc_count: float = np.nan  # of the annotation count alone
    p_count: float = np.nan


def skill_of(forest: np.ndarray, count: np.ndarray | None, positive: np.ndarray) -> Skill:
    """From the `placements` of both scores: Mann and Whitney's test against chance, DeLong's against the count."""
    n_in, n_out = int(positive.sum()), int((~positive).sum())
    area, freedom = float(forest[positive].mean()), min(n_in, n_out) - 1
    skill = Skill(area, auroc_count=np.nan if count is None else float(count[positive].mean()))
    if freedom < 1:
        return skill

    def error(placed: np.ndarray) -> float:
        variance = placed[positive].var(ddof=1) / n_in + placed[~positive].var(ddof=1) / n_out
        return float(np.sqrt(SHARED_TRAINING * variance))

    chance_error = np.sqrt(SHARED_TRAINING * (n_in + n_out + 1) / (12 * n_in * n_out))
    # DeLong's error is 0 if a class's genes all score alike, so it gets a floor.
    least_error = chance_error * 2 * np.sqrt(area * (1 - area))
    reach = special.stdtrit(freedom, 1 - ONE_SIDED_ALPHA) * max(error(forest), least_error)
    skill = skill._replace(
        auroc_low=max(0.0, area - reach),
        auroc_high=min(1.0, area + reach),
        p_chance=float(special.ndtr((0.5 - area) / chance_error)),
    )
    if count is None:
        return skill
    lead = (area - skill.auroc_count) / max(error(forest - count), 1e-9)
    return skill._replace(p_count=float(special.stdtr(freedom, -lead)))


def out_of_bag_skill(probability: np.ndarray, positive: np.ndarray, counts: np.ndarray | None) -> Skill:
    """From one class's out-of-bag probabilities, which are NaN for a row that every tree drew."""
    known = ~np.isnan(probability)
    positive = positive[known]
    if positive.all() or not positive.any():
        return Skill()
    count = None if counts is None else placements(count_score(counts[known], positive), positive)
    return skill_of(placements(probability[known], positive), count, positive)
