"""The area under the ROC curve."""

import numpy as np


def placements(score: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """For each row, the share of the rows on the other side that the score orders rightly against it; a tie is half.

    Their mean over either side is the AUROC (DeLong et al. 1988).
    """
    placed = np.empty(len(score))
    for side, signed in ((positive, score), (~positive, -score)):
        others = np.sort(signed[~side])
        below, up_to = (np.searchsorted(others, signed[side], edge) for edge in ("left", "right"))
        placed[side] = (below + up_to) / (2 * len(others))
    return placed


def auroc(score: np.ndarray, positive: np.ndarray) -> float:
    """The chance that a positive row scores above a negative one."""
    negatives, positives = np.sort(score[~positive]), np.sort(score[positive])
    below, up_to = (np.searchsorted(negatives, positives, edge).sum() for edge in ("left", "right"))
    return float((below + up_to) / (2 * len(negatives) * len(positives)))
