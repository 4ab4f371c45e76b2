"""Small ready matrices."""

import pandas as pd

from goforest.data import load_dataset
from goforest.io.files import InputFile


def load(content, **options):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    return load_dataset(
        matrix=InputFile("m", content if isinstance(content, bytes) else content.encode()), **options
    )


def frame(dataset):
    return pd.DataFrame(dataset.X.toarray(), columns=dataset.features["term"].tolist())


def table(**columns):
    return pd.DataFrame(
        {"class": ["a", "b"] * 12} | {name: cells * (24 // len(cells)) for name, cells in columns.items()}
    )
