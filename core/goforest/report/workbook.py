"""All of an analysis's tables."""

import pandas as pd

from goforest.analysis.state import Analysis
from goforest.report import tables
from goforest.report.methods import methods_of_groups
from goforest.result import TEST


def result_tables(analysis: Analysis) -> dict[str, pd.DataFrame]:
    """By the name of a sheet. Each holds all groups."""
    sheets = {
        "combinations": tables.combinations_table(analysis),
        "rankings": tables.rankings_table(analysis),
        analysis.dataset.nouns.genes: tables.of_all_groups(analysis, _genes),
        "performance": tables.of_all_groups(
            analysis, lambda group: group.evaluation.tables["performance"] if group.evaluation else None
        ),
        "other measures": tables.measures_table(analysis),
        **{
            TEST.name(name): tables.significance_table(analysis, name)
            for name in tables.methods_run(analysis)
        },
        "calibration": tables.of_all_groups(
            analysis, lambda group: group.calibration.rates if group.calibration else None
        ),
        "methods": pd.DataFrame({"methods": methods_of_groups(analysis)}),
    }
    findings = {"findings": tables.findings_table(analysis)} if analysis.findings else {}
    return findings | {name: table for name, table in sheets.items() if len(table)}


def _genes(analysis: Analysis) -> pd.DataFrame:
    dataset = analysis.dataset
    genes = pd.concat([dataset.genes.reset_index(drop=True), dataset.outcome_table()], axis=1)
    if analysis.model:
        genes[[f"probability {label}" for label in analysis.classes]] = analysis.predictions.probabilities
    return genes
