"""ROC and precision-recall curves, read off at fixed points so that they can be averaged and stay small."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

GRID = np.concatenate([[0, 0.002, 0.005], np.linspace(0.01, 1, 100)])


def _counts_above(score: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positive rows and the negative rows that reach each distinct score, from the highest down."""
    order = np.argsort(-score)
    ends = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    found = np.cumsum(positive[order])[ends]
    return found, ends + 1 - found


def roc_curve(score: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The true-positive rate at each false-positive rate of GRID."""
    found, false = (np.append(0, counts) for counts in _counts_above(score, positive))
    return np.interp(GRID, false / false[-1], found / found[-1])


def precision_curve(score: np.ndarray, positive: np.ndarray) -> tuple[np.ndarray, float]:
    """The precision where each recall of GRID is first reached, and the average precision."""
    found, false = _counts_above(score, positive)
    precision = found / (found + false)
    reached = np.searchsorted(found, np.maximum(GRID * found[-1] - 1e-9, 1))
    return precision[reached], float(np.diff(found, prepend=0) @ precision / found[-1])


def curve_table(label: str, model: str, true_positive: np.ndarray, precision: np.ndarray) -> pd.DataFrame:
    """One score's curves. x is the false-positive rate for `true_positive`, and the recall for `precision`."""
    return pd.DataFrame(
        {"class": label, "model": model, "x": GRID, "true_positive": true_positive, "precision": precision}
    )


def curves_of(scores: Mapping[str, np.ndarray], positive: np.ndarray, label: str) -> pd.DataFrame:
    """One class's curves for each model's scores. Empty if there are no scores."""
    tables = [
        curve_table(label, model, roc_curve(score, positive), precision_curve(score, positive)[0])
        for model, score in scores.items()
    ]
    return pd.concat(tables or [curve_table(label, "forest", GRID, GRID).head(0)])
