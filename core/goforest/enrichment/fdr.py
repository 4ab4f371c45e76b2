"""The false discovery rate."""

import numpy as np
import scipy


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """Adjusted p-values along the last axis. NaN marks what was not tested: it stays, and does not count."""
    adjusted = np.array(p, np.float64)
    for family in np.ndindex(adjusted.shape[:-1]):
        values = adjusted[family]
        tested = ~np.isnan(values)
        if tested.any():
            values[tested] = scipy.stats.false_discovery_control(values[tested])
    return adjusted
