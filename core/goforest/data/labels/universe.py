"""Which genes take part: each labelled gene once, and the background."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.dataset import ALL_GENES
from goforest.data.identifiers.matching import AMBIGUOUS, UNMATCHED, Matcher, matcher_for
from goforest.data.labels.records import REST, Labels, check_count
from goforest.data.report import GENE_COLUMNS
from goforest.errors import InputError
from goforest.io.text import is_among
from goforest.phrases import some

Background = Literal["annotated", "protein-coding", "none"] | Sequence[str]
BACKGROUNDS = ("annotated", "protein-coding", "none")
_PROTEIN_KINDS = ("protein-coding", "protein", "protein_coding_gene", "gene", "gene_product", "")
_ALL_PROTEINS = 0.98  # of a list; a stray RNA gene or two do not make it a mixed one


def match_labels(labels: Labels, annotations: Annotations, background: Background | None) -> pd.DataFrame:
    """The report's rows so far, with `row` (in the annotations), `value`, `rest` and `given` (by the user)."""
    matcher = matcher_for(annotations)
    rows, doubtful = _look_up(labels.genes, matcher)
    values = labels.values.reset_index(drop=True)
    if labels.numeric:
        rows = rows.assign(value=values, **{"class": np.where(values.isna(), "", ALL_GENES)})
    else:
        rows["class"] = values
    rows.loc[(rows["class"] == "") & (rows["status"] == "used"), "status"] = "no outcome"
    if labels.statistics is not None:
        rows["log_fold"] = labels.statistics["log2_fold"].to_numpy()
        _keep_best(rows, labels.statistics.reset_index(drop=True))
    else:
        _count_once(rows, labels.numeric)

    if background is None:
        alone = not labels.numeric and (labels.wants_background or values[values != ""].nunique() == 1)
        background = _default_background(rows, annotations) if alone else "none"
    if not isinstance(background, str) or background != "none":
        if labels.numeric:
            raise InputError("A background adds a class, so it cannot go with a numeric outcome.")
        rest = _background(background, matcher, rows)
        # A gene that the user may have listed cannot count as unlisted either.
        listed = rest["row"].isin([*rows["row"][rows["row"] >= 0], *doubtful])
        rest = rest[~listed & ~is_among(rest["gene"], rows["gene"])].reset_index(drop=True)
        rest["class"] = f"other {REST}" if values.str.lower().eq(REST).any() else REST
        _count_once(rest, numeric=False)
        rows = pd.concat([rows, rest.assign(rest=True)], ignore_index=True)

    for column in ("id", "symbol"):
        found = annotations.genes[column].array.take(np.maximum(rows["row"].to_numpy(), -1), allow_fill=True)
        rows[column] = found.fillna("")
    return rows.astype(dict.fromkeys(GENE_COLUMNS, "str"))


def _default_background(rows: pd.DataFrame, annotations: Annotations) -> Background:
    """Beside a list of proteins, RNA genes would only teach a forest that the list has none."""
    kinds = annotations.genes["kind"].iloc[rows["row"][rows["status"] == "used"]].str.lower()
    annotated = np.isin(kinds.index, annotations.links["gene"])
    return "protein-coding" if kinds[annotated].isin(_PROTEIN_KINDS).mean() >= _ALL_PROTEINS else "annotated"


def _look_up(identifiers: pd.Series, matcher: Matcher) -> tuple[pd.DataFrame, np.ndarray]:
    check_count(len(identifiers))
    identifiers = identifiers.reset_index(drop=True)
    matches, doubtful = matcher.match(identifiers)
    row = matches["gene"]
    status = np.select([row == UNMATCHED, row == AMBIGUOUS], ["unmatched", "ambiguous"], "used")
    columns = {"gene": identifiers, "row": row, "status": status, "detail": matches["detail"]}
    return pd.DataFrame(columns).assign(given=True, rest=False), doubtful


def _keep_best(rows: pd.DataFrame, statistics: pd.DataFrame) -> None:
    """Keep each gene's best row. A probe that shows no change does not contradict one that does."""
    rows["detail"] = rows["detail"].mask(rows["status"] == "no outcome", statistics["detail"])
    strength = statistics.assign(size=-statistics["log2_fold"].abs())[rows["status"] == "used"]
    live = rows.loc[strength.sort_values(["fdr", "p", "size"]).index]
    repeats = live.index[live.duplicated("row")]
    best = live.groupby("row")["gene"].transform("first")
    rows.loc[repeats, "status"] = "duplicate"
    rows.loc[repeats, "detail"] = "a more significant row stands for " + best[repeats]


def _count_once(rows: pd.DataFrame, numeric: bool) -> None:
    """Keep one row for each gene, or none if its rows disagree on the class."""
    live = rows[rows["status"] == "used"]
    live = live[live.duplicated("row", keep=False)]
    live = live.loc[(live["detail"] != "").sort_values(kind="stable").index]  # an exact spelling is kept
    groups = live.groupby("row")
    repeats = live.index[live.duplicated("row")]
    rows.loc[repeats, "status"] = "duplicate"
    rows.loc[repeats, "detail"] = "the same gene as " + groups["gene"].transform("first")[repeats]
    if numeric:
        rows.loc[live.index, "value"] = groups["value"].transform("mean")
        return
    torn = live[groups["class"].transform("nunique") > 1]
    classes: dict[int, set[str]] = {}
    for row, label in zip(torn["row"].tolist(), torn["class"].tolist(), strict=True):
        classes.setdefault(row, set()).add(label)
    rows.loc[torn.index, "status"] = "conflicting"
    rows.loc[torn.index, "detail"] = [f"given as {some(sorted(classes[row]))}" for row in torn["row"]]


def _background(background: Background, matcher: Matcher, labelled: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(background, str):
        return _look_up(pd.Series(list(background), dtype="str"), matcher)[0]
    if background not in ("annotated", "protein-coding"):
        raise InputError(
            f"Unknown background {background}. Choose annotated, protein-coding, none or a list."
        )
    genes = matcher.genes
    kinds = genes["kind"].str.lower()
    genes = genes[
        kinds.isin(_PROTEIN_KINDS) if background == "protein-coding" else ~kinds.str.contains("complex")
    ]
    symbols = genes["symbol"]
    unclear = (symbols == "") | symbols.duplicated(keep=False)
    unclear |= is_among(symbols, labelled["gene"]) | is_among(symbols, genes["id"])
    columns = {
        "gene": symbols.mask(unclear, genes["id"]),
        "row": genes.index,
        "status": "used",
        "detail": f"remaining {background} genes",
    }
    return pd.DataFrame(columns).assign(given=False)
