"""What a caller's genes are, as options of `load_dataset`."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from pandas.api import types

from goforest.errors import InputError
from goforest.io.files import FileLike

LIST_NAME = "list"


def input_options(genes: Any) -> dict[str, Any]:
    if isinstance(genes, FileLike | pd.DataFrame) or hasattr(genes, "uns"):  # an AnnData has `uns`
        return {"labels": genes}
    if isinstance(genes, Mapping):
        if genes and not any(
            isinstance(value, Iterable | FileLike) and not _is_word(value) for value in genes.values()
        ):
            return _of_series(pd.Series(genes).rename(str))
        return {"lists": {str(name): _identifiers(part) for name, part in genes.items()}}
    if isinstance(genes, pd.Series):
        return _of_series(genes)
    return {"lists": {LIST_NAME: _identifiers(genes)}}


def _is_word(value: object) -> bool:
    """Whether this could be a class's name. A file's name has a suffix."""
    return isinstance(value, str) and "." not in value


def _of_series(series: pd.Series) -> dict[str, Any]:
    """The values are genes, or else they say something about the genes in the index."""
    values, name = series.dropna(), series.name if isinstance(series.name, str) else LIST_NAME
    if types.is_bool_dtype(values.infer_objects()):
        chosen = values.index[values.astype(bool)]
        return {"lists": {name: _identifiers(chosen)}, "background": _identifiers(values.index)}
    if types.is_numeric_dtype(values):  # Entrez IDs are whole numbers
        holds_genes = types.is_integer_dtype(values.index) and ((values % 1 == 0) & (values > 0)).all()
    else:
        holds_genes = True
    if holds_genes and (values.nunique() > len(values) / 2 or isinstance(series.index, pd.RangeIndex)):
        return {"lists": {name: _identifiers(values)}}
    return {"labels": series}


def _identifiers(genes: Any) -> FileLike | list[str]:
    if isinstance(genes, FileLike):
        return genes
    if not isinstance(genes, Iterable) or getattr(genes, "ndim", 1) != 1:
        raise InputError(f"A list of genes cannot be made from this {type(genes).__name__}.")
    values = sorted(genes, key=str) if isinstance(genes, set | frozenset) else list(genes)
    if not all(map(types.is_scalar, values)):
        raise InputError(
            "A list of genes must hold identifiers. Give several lists as a dict, by their names."
        )
    # A column of Entrez IDs with a gap in it is read as floats.
    return [f"{gene:.0f}" if types.is_float(gene) else str(gene) for gene in values if pd.notna(gene)]
