"""All of an analysis's tables."""

import pandas as pd

from goforest.analysis.importance import importance_table
from goforest.analysis.state import Analysis
from goforest.report.methods import methods_paragraph
from goforest.result import CALIBRATION, EVALUATION, MEASURE, TEST
from goforest.stats.calibration import rejection_rates
from goforest.stats.significance import significance_table


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """By the name of a sheet."""
    dataset, results = analysis.dataset, analysis.results
    genes = pd.concat([dataset.genes.reset_index(drop=True), dataset.outcome_table()], axis=1)
    tables: dict[str, pd.DataFrame] = {}
    if analysis.model:
        tables["rankings"] = analysis.rankings_table()
        genes[[f"probability {label}" for label in analysis.classes]] = analysis.model.probabilities
    tables[dataset.words("genes")] = genes
    if EVALUATION in results:
        tables["performance"] = results[EVALUATION].tables["performance"]
    if any(name.startswith(MEASURE) for name in results):
        tables["other measures"] = importance_table(analysis)
    tables |= {
        name: significance_table(result, dataset) for name, result in results.items() if name.startswith(TEST)
    }
    if CALIBRATION in results:
        tables["calibration"] = rejection_rates(results[CALIBRATION].tables["replicates"])
    return tables | {"methods": pd.DataFrame({"methods": [methods_paragraph(analysis)]})}
