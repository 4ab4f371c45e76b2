"""The baseline that a forest must beat: guessing a gene's class from its number of annotations alone."""

import numpy as np
import pandas as pd

from goforest.evaluation.auroc import auroc

MARGIN = (
    0.03  # in AUROC; the best of three shapes gains a little by chance, so the plain rank gets a head start
)


def count_score(
    counts: np.ndarray, positive: np.ndarray, train: np.ndarray | slice = slice(None)
) -> np.ndarray:
    """Each row's score for a class, from 0 to 1, as learnt from the classes of the rows `train`.

    It is the count's rank, upwards or downwards. For a class that lies among middling counts, or at both ends, it is
    the nearness to a middle rank or the distance from it, if that gains more than MARGIN in AUROC.
    """
    rank, positive = pd.Series(counts).rank(pct=True).to_numpy(), positive[train]
    middles = (np.median(rank[train][side]) for side in (positive, ~positive))
    shapes = [rank, *(np.abs(rank - middle) for middle in middles)]
    excess = np.array([auroc(shape[train], positive) for shape in shapes]) - 0.5
    best = np.argmax(np.abs(excess) - [0, MARGIN, MARGIN])
    return shapes[best] if excess[best] >= 0 else 1 - shapes[best]
