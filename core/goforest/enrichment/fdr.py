"""The false discovery rate. The command line's help imports this, so numpy and scipy wait until they are needed."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

FDR_LEVEL = 0.05  # the customary level: what has an adjusted p-value up to this is called significant


def benjamini_hochberg(p: np.ndarray) -> np.ndarray:
    """Adjusted p-values along the last axis. NaN marks what was not tested: it stays, and does not count."""
    import numpy as np
    from scipy.stats import false_discovery_control

    adjusted = np.array(p, np.float64)
    for family in np.ndindex(adjusted.shape[:-1]):
        values = adjusted[family]
        tested = ~np.isnan(values)
        if tested.any():
            values[tested] = false_discovery_control(values[tested])
    return adjusted
