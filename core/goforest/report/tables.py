"""An analysis's tables as they are written: for all its groups, and with the genes of each term."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from goforest.analysis.importance import importance_table
from goforest.analysis.predictions import predictions_table
from goforest.analysis.state import Analysis
from goforest.data.members import SEPARATOR
from goforest.enrichment.findings import COLUMNS, COMBINATION_COLUMNS


def of_all_groups(analysis: Analysis, table_of: Callable[[Analysis], pd.DataFrame | None]) -> pd.DataFrame:
    """Each group's table, if it has one, below the last. Where there are several groups, `group` tells them apart."""
    tables = [
        table.assign(group=name) if name else table
        for name, group in analysis.groups.items()
        if (table := table_of(group)) is not None
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def findings_table(analysis: Analysis, *, with_background: bool = False) -> pd.DataFrame:
    """findings.tsv. An ordinary table has no findings, and so only the header."""
    if analysis.findings is None:
        return pd.DataFrame(columns=COLUMNS)
    return of_all_groups(
        analysis,
        lambda group: group.findings.table(with_background=with_background) if group.findings else None,
    )


def combinations_table(analysis: Analysis, *, with_background: bool = False) -> pd.DataFrame:
    """combinations.tsv. For an ordinary table it is only the header."""
    by_group = analysis.findings_by_group.values()
    tables = [findings.combination_table(with_background=with_background) for findings in by_group]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=list(COMBINATION_COLUMNS))


def all_predictions(analysis: Analysis) -> pd.DataFrame:
    """predictions.tsv, for the groups that have a forest."""
    return of_all_groups(analysis, lambda group: predictions_table(group) if group.model else None)


def rankings_table(analysis: Analysis) -> pd.DataFrame:
    """rankings.tsv, for the groups that have a forest."""
    return of_all_groups(analysis, lambda group: group.rankings_table() if group.model else None)


def measures_table(analysis: Analysis) -> pd.DataFrame:
    """importance.tsv."""
    return of_all_groups(
        analysis, lambda group: with_members(group, importance_table(group)) if group.measures else None
    )


def significance_table(analysis: Analysis, method: str) -> pd.DataFrame:
    """significance.tsv, for the groups in which this test has run."""

    def of_group(group: Analysis) -> pd.DataFrame | None:
        test = group.tests.get(method)
        return with_members(group, test.named(group.dataset.features)) if test else None

    return of_all_groups(analysis, of_group)


def methods_run(analysis: Analysis) -> list[str]:
    """The tests that have run in any group."""
    return list(dict.fromkeys(method for group in analysis.groups.values() for method in group.tests))


def with_members(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    """Add each row's genes: those of its `class` that have its `term`, or without a class all but the background's."""
    if analysis.findings is None:
        return table
    features, members = analysis.prepared.terms.get_indexer(table["term"]), np.empty(len(table), object)
    for label, rows in table.groupby("class").indices.items():
        labels = [str(label)] if label else analysis.dataset.foreground
        by_class = (analysis.prepared.members(each)[features[rows]] for each in labels)
        members[rows] = [SEPARATOR.join(filter(None, genes)) for genes in zip(*by_class, strict=True)]
    return table.assign(members=pd.array(members, dtype="str"))
