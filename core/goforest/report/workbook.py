"""All of an analysis's tables."""

import pandas as pd

from goforest.analysis.importance import importance_table
from goforest.analysis.state import Analysis
from goforest.report.methods import methods_paragraph
from goforest.result import TEST


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """By the name of a sheet."""
    dataset = analysis.dataset
    genes = pd.concat([dataset.genes.reset_index(drop=True), dataset.outcome_table()], axis=1)
    tables: dict[str, pd.DataFrame] = {}
    if analysis.model:
        tables["rankings"] = analysis.rankings_table()
        genes[[f"probability {label}" for label in analysis.classes]] = analysis.model.probabilities
    tables[dataset.nouns.genes] = genes
    if analysis.evaluation:
        tables["performance"] = analysis.evaluation.tables["performance"]
    if analysis.measures:
        tables["other measures"] = importance_table(analysis)
    for method, test in analysis.tests.items():
        tables[TEST.name(method)] = test.named(dataset.features)
    if analysis.calibration:
        tables["calibration"] = analysis.calibration.rates
    return tables | {"methods": pd.DataFrame({"methods": [methods_paragraph(analysis)]})}
