"""An analysis's predictions as tables: every gene's probabilities, and a class's candidates."""

import numpy as np
import pandas as pd
from scipy.special import logit

from goforest.analysis.genes import describe_genes
from goforest.analysis.state import Analysis

SHORT_LIST = 100
LEAST_ODDS_RATIO = 1.5  # of a candidate's odds to those of rows that are as well annotated


def predictions_table(analysis: Analysis) -> pd.DataFrame:
    """One group's rows of predictions.tsv: each class in turn, the likeliest gene first."""
    dataset, predictions, tables = analysis.dataset, analysis.predictions, []
    genes = dataset.genes[["gene", "symbol"]].reset_index(drop=True).assign(label=dataset.y)
    genes.insert(0, "group", analysis.group)
    for label in dataset.classes:
        code, rows = analysis.prepared.code_of(label), candidate_rows(analysis, label)
        table = genes.assign(
            **{"class": label},
            probability=predictions.probabilities[:, code],
            probability_by_count=predictions.by_count[:, code],
            candidate=pd.Series(range(1, len(rows) + 1), rows, "Int64"),
        )
        tables.append(table.sort_values("probability", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)


def candidate_rows(analysis: Analysis, label: str, *, beyond_count: bool = True) -> np.ndarray:
    """The few genes outside a class that look most like it, the best first.

    With `beyond_count` they are ranked by p log(p / q), where p is the probability and q that of genes that are as well
    annotated. By p alone the best-studied genes would lead, and by p / q genes that are hardly likely at all.
    """
    code, predictions = analysis.prepared.code_of(label), analysis.predictions
    chance, by_count = predictions.probabilities[:, code], predictions.by_count[:, code]
    usual = by_count if beyond_count else np.full(len(chance), np.mean(analysis.codes == code))
    stands_out = logit(chance) - logit(usual) >= np.log(LEAST_ODDS_RATIO)
    rows = np.flatnonzero(stands_out & (analysis.codes != code))
    merit = chance[rows] * np.log(chance[rows] / usual[rows])
    return rows[np.argsort(-merit, kind="stable")[:SHORT_LIST]]


def candidates(analysis: Analysis, label: str, *, beyond_count: bool = True) -> pd.DataFrame:
    """`candidate_rows`, described, with their `rank`, `annotations` and `probability_by_count`."""
    rows = candidate_rows(analysis, label, beyond_count=beyond_count)
    return describe_genes(analysis, rows, label).assign(
        rank=np.arange(1, len(rows) + 1),
        annotations=analysis.dataset.annotation_counts()[rows].astype(np.int64),
        probability_by_count=analysis.predictions.by_count[rows, analysis.prepared.code_of(label)],
    )
