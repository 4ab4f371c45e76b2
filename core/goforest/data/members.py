"""The genes of a class that have a term, by name."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.data.dataset import Dataset

SEPARATOR = ";"


def is_ranked(dataset: Dataset) -> bool:
    """Whether the classes are the ends of a ranked list."""
    return "score" in dataset.genes


def measure_of(genes: pd.DataFrame) -> str:
    """The column that is shown beside a gene's name: score, log_fold or none."""
    return next((name for name in ("score", "log_fold") if name in genes and genes[name].notna().any()), "")


def class_genes(dataset: Dataset, label: str) -> pd.DataFrame:
    """A class's genes, indexed by their row: from the list's end inwards, or the most changed first, or by symbol."""
    genes = dataset.genes.reset_index(drop=True)[dataset.y == label]
    genes = genes.assign(symbol=genes["symbol"].where(genes["symbol"] != "", genes["gene"])).sort_values(
        "symbol"
    )
    if is_ranked(dataset):
        return genes.sort_values("score", ascending=label == "low", kind="stable")
    if "log_fold" in genes:
        return genes.sort_values("log_fold", key=abs, ascending=False, kind="stable")
    return genes


def genes_with(dataset: Dataset, label: str, feature: int) -> pd.DataFrame:
    """Those of `class_genes` that have a term."""
    genes = class_genes(dataset, label)
    return genes[dataset.X[genes.index.to_numpy()][:, [feature]].toarray().ravel() == 1]


def members_of(dataset: Dataset, label: str, features: np.ndarray) -> pd.api.extensions.ExtensionArray:
    """For each of these terms, the symbols of `genes_with`, joined by SEPARATOR."""
    genes = class_genes(dataset, label)
    by_term = dataset.X[genes.index.to_numpy()][:, features].tocsc()
    symbols = pa.array(genes["symbol"].tolist(), pa.large_string()).take(by_term.indices)
    lists = pa.LargeListArray.from_arrays(by_term.indptr, symbols)
    return pd.array(pc.binary_join(lists, pa.scalar(SEPARATOR, pa.large_string())), dtype="str")
