"""Upper-tailed p-values of importances, of shape (features,), from null values of shape (draws, features)."""

import math
from typing import Any

import numpy as np
import scipy

TIE = 1e-9  # importances closer than this share are equal, so rounding never decides a count
LEAST_POSITIVE = {"log-normal": 10, "gamma": 11}
SMALLEST = np.finfo(np.float64).tiny


def reaches(null: np.ndarray, observed: np.ndarray) -> np.ndarray:
    return null >= observed - TIE * np.abs(observed)


def counted(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """The share of all values, the observed one included, that reach the observed one."""
    return (1 + reaches(null, observed).sum(axis=0)) / (1 + len(null))


def pooled(observed: np.ndarray, null: np.ndarray, pools: np.ndarray) -> np.ndarray:
    """As `counted`, among the null values of all the features that have the same number in `pools`."""
    p = np.empty(len(observed))
    for pool in np.unique(pools):
        values, these = np.sort(null[:, pools == pool], axis=None), observed[pools == pool]
        below = np.searchsorted(values, these - TIE * np.abs(these))
        p[pools == pool] = (1 + len(values) - below) / (1 + len(values))
    return p


def enough_to_stop(n_draws: int) -> int:
    """The count of null values reaching the observed one that puts the p-value above 0.1."""
    return math.floor(0.1 * (n_draws + 1)) + 1


def sequential(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Besag and Clifford's (1991) p-value, which needs no draws after `enough_to_stop`. Those may be NaN."""
    enough, counts = enough_to_stop(len(null)), reaches(null, observed).cumsum(axis=0)
    stopped = enough / (1 + (counts < enough).sum(axis=0))
    return np.where(counts[-1] >= enough, stopped, counted(observed, null))


def gaussianised(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """Interpolate between the null values' van der Waerden scores, and extend the outermost lines beyond them."""
    p = counted(observed, null)
    for feature, value in enumerate(observed):
        levels, counts = np.unique(null[:, feature], return_counts=True)
        if len(levels) > 1:
            k = int(np.clip(np.searchsorted(levels, value), 1, len(levels) - 1))
            ranks = (np.cumsum(counts) - (counts - 1) / 2)[k - 1 : k + 1]
            low, high = scipy.special.ndtri(ranks / (len(null) + 1))
            p[feature] = scipy.special.ndtr(
                -low - (high - low) * (value - levels[k - 1]) / (levels[k] - levels[k - 1])
            )
    return np.maximum(p, SMALLEST)


def fitted(observed: np.ndarray, null: np.ndarray) -> tuple[np.ndarray, str]:
    """Altmann et al.'s (2010) parametric p-values, and the family that all features share ("" if none fits).

    That is the family whose Kolmogorov-Smirnov p-values have the largest 5% quantile, if this is at least 0.01.
    A feature that cannot be fitted gets its counted p-value.
    """
    p, best, chosen = counted(observed, null), 0.01, ""
    for family in ("normal", *LEAST_POSITIVE):
        values = np.sort(np.where((null > 0) | (family == "normal"), null, np.nan), axis=0)
        sizes = np.isfinite(values).sum(axis=0)
        usable = (sizes >= LEAST_POSITIVE.get(family, 2)) & (values > values[0]).any(axis=0)
        if not usable.any():
            continue
        values, sizes = values[:, usable], sizes[usable]
        law = _fit(family, values)
        above = (np.arange(1, len(null) + 1)[:, None]) / sizes - law.cdf(values)
        distance = np.nanmax(np.maximum(above, 1 / sizes - above), axis=0)
        if (fit := np.quantile(scipy.stats.kstwo.sf(distance, sizes), 0.05)) >= best:
            p, best, chosen = counted(observed, null), fit, family
            p[usable] = np.maximum(law.sf(observed[usable]), SMALLEST)
    return p, chosen


def _fit(family: str, values: np.ndarray) -> Any:
    mean = np.nanmean(values, axis=0)
    if family == "normal":
        return scipy.stats.norm(mean, np.nanstd(values, axis=0, ddof=1))
    log_mean = np.nanmean(np.log(values), axis=0)
    if family == "log-normal":
        return scipy.stats.lognorm(np.nanstd(np.log(values), axis=0, ddof=1), scale=np.exp(log_mean))
    w = np.maximum(np.log(mean) - log_mean, 1e-15)
    shape = (3 - w + np.sqrt((w - 3) ** 2 + 24 * w)) / (12 * w)
    return scipy.stats.gamma(shape, scale=mean / shape)


def mirror(observed: np.ndarray) -> np.ndarray:
    """Janitza et al.'s (2018) null values, sorted: the negative importances, their mirror images, and the zeros."""
    return np.sort(np.concatenate([observed[observed <= 0], -observed[observed < 0]]))


def mirrored(observed: np.ndarray) -> np.ndarray:
    """Janitza's p-values, with the observed value counted in, so that none is 0."""
    null = mirror(observed)
    return (1 + len(null) - np.searchsorted(null, observed)) / (1 + len(null))
