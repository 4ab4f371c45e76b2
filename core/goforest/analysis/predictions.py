"""An analysis's predictions as tables: every gene's probabilities, and a class's candidates."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from goforest.analysis.genes import describe_genes
from goforest.analysis.rules import best_rules, wording_of
from goforest.analysis.state import Analysis
from goforest.explain.short import ShortRule

SHORT_LIST = 100
BETWEEN = "; "  # a candidate's reasons
LEAST_ODDS_RATIO = 1.5  # of a candidate's odds to those of rows that are as well annotated
TELLING_TERMS = 2  # beside a gene's themes and rules, which may be broad, or none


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
    """`candidate_rows`, described, with their `rank`, `annotations`, `probability_by_count` and `Reasons` in words."""
    rows, names = candidate_rows(analysis, label, beyond_count=beyond_count), analysis.prepared.names
    reasons, wording = reasons_for(analysis, label, rows), wording_of(analysis)
    return describe_genes(analysis, rows, label).assign(
        rank=np.arange(1, len(rows) + 1),
        annotations=analysis.dataset.annotation_counts()[rows].astype(np.int64),
        probability_by_count=analysis.predictions.by_count[rows, analysis.prepared.code_of(label)],
        themes=[BETWEEN.join(names[lead] for lead in own.themes) for own in reasons],
        rules=[BETWEEN.join(wording.text(rule.conditions) for rule in own.rules) for own in reasons],
        terms=[BETWEEN.join(names[term] for term in own.terms) for own in reasons],
    )


class Reasons(NamedTuple):
    """Why a gene looks like a class. Terms are given by their columns."""

    themes: list[int]  # the lead terms that it has
    rules: list[ShortRule]  # the class's best rules that it meets, other than a lead alone
    terms: list[int]  # its other terms whose genes are most surely richer in the class


def reasons_for(analysis: Analysis, label: str, rows: np.ndarray) -> list[Reasons]:
    X, findings = analysis.dataset.X, analysis.findings
    leads = findings.of_class(label).leads["feature"].tolist() if findings else []
    rules = [
        rule
        for rule in best_rules(analysis, label)
        if len(rule.conditions) > 1 or rule.conditions[0].feature not in leads
    ]
    evidence, reasons = _evidence(analysis, label), []
    for row in rows:
        own = X.indices[X.indptr[row] : X.indptr[row + 1]]
        themes, met = [lead for lead in leads if lead in own], [rule for rule in rules if row in rule.rows]
        others = np.setdiff1d(own, [*themes, *(each.feature for rule in met for each in rule.conditions)])
        terms = others[np.argsort(-evidence[others], kind="stable")[:TELLING_TERMS]]
        reasons.append(Reasons(themes, met, terms[evidence[terms] > 0].tolist()))
    return reasons


def _evidence(analysis: Analysis, label: str) -> np.ndarray:
    """By what multiple each term's genes of the class surely exceed what their annotation counts give.

    A test statistic would favour broad terms, which say little about one gene.
    """
    code, matrix = analysis.prepared.code_of(label), analysis.matrix
    chance = analysis.predictions.by_count[:, code]
    expected, variance = (analysis.dataset.X.T @ np.column_stack([chance, chance * (1 - chance)])).T
    evidence, is_term = np.zeros(matrix.n_features), matrix.is_term
    excess = (analysis.prepared.annotated[code] - expected)[is_term]
    # Two standard errors are taken off, and the 1s keep a gene or two of a tiny term from looking like much.
    evidence[is_term] = (excess - 2 * np.sqrt(1 + variance[is_term])) / (1 + expected[is_term])
    return evidence
