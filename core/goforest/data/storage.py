"""A dataset as plain tables and JSON, for saving. What is read back is checked, since users upload it."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse

from goforest.data.dataset import SURVIVAL, Dataset, Source
from goforest.data.ontology.graph import Ontology
from goforest.data.report import GENE_COLUMNS, GENE_STATUSES, TERM_STATUSES, InputReport
from goforest.errors import InputError
from goforest.io.notes import Note

_KINDS = {str: types.is_string_dtype, bool: types.is_bool_dtype, int: types.is_integer_dtype}
_KINDS[float] = types.is_float_dtype
_COLUMNS: dict[str, dict[str, type]] = {
    "rows": {"entries": int},
    "entries": {"feature": int, "value": float},
    "classes": {"class": str},
    "numbers": {"class": float},
    "survival": {"time": float, "event": bool},
    "genes": {"gene": str, "symbol": str, "name": str},
    "features": {"term": str, "name": str, "aspect": str, "retired": bool},
    "ontology_terms": dict.fromkeys(("term", "name", "aspect", "definition"), str)
    | {"obsolete": bool, "replaced_by": str},
    "ontology_edges": {"child": str, "parent": str, "relation": str},
    "report_genes": dict.fromkeys(GENE_COLUMNS, str),
    "report_terms": {"term": str, "name": str, "genes": int, "status": str},
}


def dataset_to_parts(dataset: Dataset) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    """Split a dataset into a JSON-able dict and tables whose index carries nothing."""
    X, ontology, report = dataset.X, dataset.ontology, dataset.report
    meta: dict[str, Any] = {
        "name": dataset.name,
        "task": dataset.task,
        "outcome": dataset.outcome,
        "sources": [list(source) for source in dataset.sources],
        "class_names": dict(dataset.class_names),
        "methods": list(dataset.methods),
        "group": dataset.group,
    }
    tables = {
        "rows": pd.DataFrame({"entries": np.diff(X.indptr)}),
        "entries": pd.DataFrame({"feature": X.indices, "value": X.data}),
        dataset.task: dataset.outcome_table(),
        "genes": dataset.genes,
        "features": dataset.features,
    }
    if ontology is not None:
        meta["ontology"] = [ontology.release, ontology.name, ontology.credit]
        tables["ontology_terms"] = ontology.terms.rename_axis("term").reset_index()
        tables["ontology_edges"] = ontology.edges
    if report is not None:
        meta["notes"] = [list(note) for note in report.notes]
        tables |= {"report_genes": report.genes, "report_terms": report.terms}
    return meta, {name: table.reset_index(drop=True) for name, table in tables.items()}


def dataset_from_parts(meta: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Dataset:
    """Put together what `dataset_to_parts` gave. Raises InputError if the parts do not fit."""
    try:
        genes, features = _table(tables, "genes"), _table(tables, "features")
        _require(len(genes) > 0 and len(features) > 0, "it is empty")
        _require(genes["gene"].is_unique and features["term"].is_unique, "a gene or feature is repeated")
        numbers = genes.filter(["log_fold", "score"])
        _require(
            all(map(types.is_float_dtype, numbers.dtypes)), "a gene's fold change or score is not a number"
        )
        y = _outcome(meta["task"], tables)
        _require(len(y) == len(genes), "outcomes and genes differ in number")
        return Dataset(
            name=_text(meta["name"]),
            X=_matrix(tables, len(genes), len(features)),
            y=y,
            genes=genes,
            features=features,
            ontology=_ontology(meta, tables) if "ontology" in meta else None,
            sources=tuple(Source(*map(_text, source)) for source in meta["sources"]),
            class_names={_text(label): _text(name) for label, name in meta["class_names"].items()},
            outcome=_text(meta["outcome"]),
            report=_report(meta, tables) if "notes" in meta else None,
            methods=tuple(map(_text, meta["methods"])),
            group=_text(meta.get("group", "")),
        )
    except InputError:
        raise
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError("The saved dataset is damaged: a part is missing or of the wrong kind.") from error


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise InputError(f"The saved dataset is damaged: {fault}.")


def _text(value: object) -> str:
    _require(isinstance(value, str), "a name is not text")
    return str(value)


def _table(tables: dict[str, pd.DataFrame], name: str) -> pd.DataFrame:
    table = tables[name].reset_index(drop=True)
    for column, kind in _COLUMNS[name].items():
        values = table[column]
        sound = values.empty or (_KINDS[kind](values) and not values.hasnans)
        _require(sound, f"column {column} of its table {name} has missing or wrong values")
        _require(kind is not float or np.isfinite(values).all(), f"its table {name} has infinite values")
    return table


def _matrix(tables: dict[str, pd.DataFrame], n_genes: int, n_features: int) -> sparse.csr_array:
    lengths, entries = _table(tables, "rows")["entries"].to_numpy(np.int64), _table(tables, "entries")
    indices, values = entries["feature"].to_numpy(np.int64), entries["value"].to_numpy(np.float64)
    _require(len(lengths) == n_genes, "rows and genes differ in number")
    _require(((lengths >= 0) & (lengths <= n_features)).all(), "a row has an impossible length")
    _require(lengths.sum() == len(indices) < 2**31, "rows and entries differ in number")
    _require(((indices >= 0) & (indices < n_features)).all(), "an entry lies outside the features")
    _require((np.abs(values) <= np.finfo(np.float32).max).all(), "an entry is too large")
    indptr = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    X = sparse.csr_array(
        (values.astype(np.float32), indices.astype(np.int32), indptr), shape=(n_genes, n_features)
    )
    _require(X.has_canonical_format and X.data.all(), "entries are repeated, zero or out of order")
    return X


def _outcome(task: str, tables: dict[str, pd.DataFrame]) -> np.ndarray:
    _require(task in ("classes", "numbers", "survival"), "its kind of outcome is unknown")
    table = _table(tables, task)
    if task == "classes":
        _require(table["class"].str.len().max() <= 1000, "a class name is too long")
        return np.array(table["class"].tolist(), str)
    if task == "numbers":
        return table["class"].to_numpy(np.float64, copy=True)
    y = np.empty(len(table), SURVIVAL)
    y["time"], y["event"] = table["time"], table["event"]
    return y


def _ontology(meta: dict[str, Any], tables: dict[str, pd.DataFrame]) -> Ontology:
    terms, edges = _table(tables, "ontology_terms").set_index("term"), _table(tables, "ontology_edges")
    _require(terms.index.is_unique, "a term is repeated")
    for end in ("child", "parent"):
        _require((terms.index.get_indexer(edges[end]) >= 0).all(), "an edge leads to an unknown term")
    release, name, credit = map(_text, meta["ontology"])
    return Ontology(terms, edges, release, name, credit)


def _report(meta: dict[str, Any], tables: dict[str, pd.DataFrame]) -> InputReport:
    genes, terms = _table(tables, "report_genes"), _table(tables, "report_terms")
    known = genes["status"].isin(GENE_STATUSES).all() and terms["status"].isin(TERM_STATUSES).all()
    _require(known, "its input report has an unknown status")
    return InputReport(genes, terms, tuple(Note(_text(text), bool(warn)) for text, warn in meta["notes"]))
