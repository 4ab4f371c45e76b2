"""Whether probabilities come true: their mean beside the share that is in the class, from the likeliest rows down."""

import numpy as np
import pandas as pd

BAND_ENDS = (0.01, 0.05, 0.15, 0.3, 0.5, 0.75)  # as shares of all rows
FEWEST_ROWS = 20  # in a band
Z = 1.96  # for a 95% interval


def reliability(probability: np.ndarray, positive: np.ndarray) -> pd.DataFrame:
    """A row for each band of ranks (`first` to `last`), with `predicted`, `observed` and Wilson's interval for that."""
    order, ends = np.argsort(-probability, kind="stable"), [0]
    for end in (round(share * len(order)) for share in BAND_ENDS):
        if min(end - ends[-1], len(order) - end) >= FEWEST_ROWS:
            ends.append(end)
    sizes = np.diff([*ends, len(order)])
    predicted, observed = (
        np.add.reduceat(each[order], ends, dtype=float) / sizes for each in (probability, positive)
    )
    middle = (sizes * observed + Z**2 / 2) / (sizes + Z**2)
    reach = Z * np.sqrt(sizes * observed * (1 - observed) + Z**2 / 4) / (sizes + Z**2)
    bands = pd.DataFrame({"first": np.add(ends, 1), "last": sizes.cumsum(), "predicted": predicted})
    return bands.assign(observed=observed, low=middle - reach, high=middle + reach)
