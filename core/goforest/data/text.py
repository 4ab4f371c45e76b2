"""Operations on whole columns of text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def to_arrow(values: pd.Series | pd.Index) -> pa.LargeStringArray:
    """A text column as one Arrow array."""
    array = pa.array(values, pa.large_string())
    return (array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array).cast(pa.large_string())


def is_among(values: pd.Series, wanted: pd.Series | pd.Index) -> np.ndarray:
    """`values.isin(wanted)` for text, without a Python object for each wanted value."""
    return np.asarray(pc.is_in(to_arrow(values), to_arrow(wanted)))
