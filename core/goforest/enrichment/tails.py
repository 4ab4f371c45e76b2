"""How likely a term is to hold so many of a class's genes, if the class is drawn at random within each stratum.

The term's count is then a sum of independent hypergeometric counts, one for each stratum. Its tail is found by the
saddlepoint method (Barndorff-Nielsen's r*, corrected for continuity), from the exact distribution of each part.
It is within a few percent of the exact tail however small that is, and takes no longer for a large class.
"""

import numpy as np
from scipy import sparse, special

MAX_STEPS = 60
LONGEST_STEP = 2  # in log odds; Newton's method overshoots where a count nears its largest value
TOLERANCE = 1e-3  # in standard deviations of the count
LEAST_TILT = 1e-2  # likewise; at a tilt of 0 the formula is 0 / 0


def upper_tail(
    observed: np.ndarray, annotated: sparse.csr_array, in_class: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """For each term, the chance of at least its `observed` count, which must be above its mean.

    annotated: terms by strata, the genes that have the term.
    in_class, sizes: each stratum's genes in the class, and in all.
    """
    if not len(observed):
        return np.zeros(0)
    counts = _Counts(annotated, in_class, sizes)
    # Find the odds ratio (the tilt, as a logarithm) under which the observed count would be the mean.
    target, tilt = observed - 0.5, np.zeros(len(observed))
    for _ in range(MAX_STEPS):
        cumulant, mean, variance = counts.tilted(tilt)
        if (np.abs(target - mean) < TOLERANCE * np.sqrt(variance)).all():
            break
        tilt += np.clip(np.log(target / mean) * mean / variance, -LONGEST_STEP, LONGEST_STEP)
    if (flat := np.abs(tilt) * np.sqrt(variance) < LEAST_TILT).any():
        tilt[flat] = LEAST_TILT / np.sqrt(variance[flat])
        cumulant, mean, variance = counts.tilted(tilt)
    z = saddlepoint_z(tilt, cumulant, mean, 2 * np.sinh(tilt / 2) * np.sqrt(variance))
    return np.maximum(special.ndtr(-z), np.finfo(float).tiny)


def saddlepoint_z(tilt: np.ndarray, cumulant: np.ndarray, mean: np.ndarray, wald: np.ndarray) -> np.ndarray:
    """The normal deviate whose tail is that of a sum at its tilted `mean`. `wald` is the tilt in standard errors."""
    root = np.sign(tilt) * np.sqrt(2 * (tilt * mean - cumulant))
    return root + np.log(wald / root) / root


class _Counts:
    """Every value that each term's count in each stratum (a part) can take, with its log probability, end to end."""

    def __init__(self, annotated: sparse.csr_array, in_class: np.ndarray, sizes: np.ndarray) -> None:
        drawn, marked, total = annotated.data, in_class[annotated.indices], sizes[annotated.indices]
        lowest = np.maximum(0, drawn + marked - total)
        lengths = np.minimum(drawn, marked) - lowest + 1
        self.starts, self.part = lengths.cumsum() - lengths, np.repeat(np.arange(len(drawn)), lengths)
        self.term_of_part = np.repeat(np.arange(annotated.shape[0]), np.diff(annotated.indptr))
        self.term = self.term_of_part[self.part]
        values = np.arange(len(self.part)) + (lowest - self.starts)[self.part]
        log_factorial = special.gammaln(np.arange(1, sizes.max() + 2))

        def log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
            return log_factorial[n] - log_factorial[k] - log_factorial[n - k]

        self.values = values.astype(float)
        self.log_probability = (
            log_choose(marked[self.part], values)
            + log_choose((total - marked)[self.part], drawn[self.part] - values)
            - log_choose(total, drawn)[self.part]
        )

    def tilted(self, tilt: np.ndarray) -> list[np.ndarray]:
        """Each term's cumulant generating function at its tilt, and the mean and variance of its tilted count."""
        exponent = self.log_probability + tilt[self.term] * self.values
        largest = np.maximum.reduceat(exponent, self.starts)
        weight = np.exp(exponent - largest[self.part])
        total = np.add.reduceat(weight, self.starts)
        mean, square = (np.add.reduceat(weight * self.values**power, self.starts) / total for power in (1, 2))
        return [
            np.bincount(self.term_of_part, part) for part in (np.log(total) + largest, mean, square - mean**2)
        ]
