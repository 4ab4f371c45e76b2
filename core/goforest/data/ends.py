"""The two ends of a ranked list, as classes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data.dataset import Dataset

# The share at which comparing the two ends of a normal outcome has most power (Kelley 1939).
TAIL_SHARE = 0.27
LARGEST_TAIL = 1000
MIDDLE = "middle"


def ends_of(values: np.ndarray, low: str = "low", high: str = "high") -> np.ndarray:
    """Each value's class: one of the ends, or the middle. Equal values stay together."""
    ranks = pd.Series(values).rank().to_numpy()
    tail = min(round(TAIL_SHARE * len(ranks)), LARGEST_TAIL)
    codes = 1 - (ranks <= max(tail, ranks.min())) + (ranks >= min(len(ranks) + 1 - tail, ranks.max()))
    n_low, n_middle, n_high = np.bincount(codes, minlength=3)
    if n_middle < min(n_low, n_high):  # under-sampling would cut the ends to its size
        codes[codes == 1] = 0 if n_low <= n_high else 2
    return np.array([low, MIDDLE, high])[codes]


def with_ends(dataset: Dataset) -> Dataset:
    """GO data with a numeric outcome as the classes high, middle and low, with the numbers as `genes["score"]`.

    Any other dataset is returned as it is.
    """
    if dataset.task != "numbers" or not dataset.is_go_data:
        return dataset
    y = ends_of(dataset.y)
    sentence = (
        f"Genes were ranked by {dataset.outcome}: the top {(y == 'high').sum():,} were the class high, and the "
        f"bottom {(y == 'low').sum():,} the class low."
    )
    return replace(
        dataset,
        y=y,
        genes=dataset.genes.assign(score=dataset.y),
        methods=(*dataset.methods, sentence),
        groups={name: with_ends(group) for name, group in dataset.groups.items()},
    )
