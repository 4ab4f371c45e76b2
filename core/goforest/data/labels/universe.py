"""Which genes take part: each labelled gene once, and the background."""

from collections.abc import Iterator, Sequence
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


def match_labels(
    groups: Sequence[Labels], annotations: Annotations, background: Background | None
) -> Iterator[pd.DataFrame]:
    """For each comparison, the report's rows so far, with `row` (in the annotations), `value`, `rest` and
    `given` (by the user). All are matched at once and draw on one background, so they mostly have the same genes."""
    matcher = matcher_for(annotations)
    check_count(max(len(labels.genes) for labels in groups))
    every, doubtful = _look_up(pd.concat([labels.genes for labels in groups]), matcher)
    rest, start = None, 0
    for labels in groups:
        rows = _own_rows(every[start : start + len(labels.genes)].reset_index(drop=True), labels)
        start += len(rows)
        values = labels.values
        alone = not labels.numeric and (labels.wants_background or values[values != ""].nunique() == 1)
        if alone if background is None else not isinstance(background, str) or background != "none":
            if labels.numeric:
                raise InputError("A background adds a class, so it cannot go with a numeric outcome.")
            if rest is None:
                listed = rows if len(groups) == 1 else every
                rest = _rest(background, labels.names_background, listed, doubtful, annotations)
            own = rest[
                ~rest["row"].isin(rows["row"][rows["row"] >= 0]) & ~is_among(rest["gene"], rows["gene"])
            ]
            # A result's rows are called so only if they belong with the background.
            is_taken = labels.statistics is None and values.str.lower().eq(REST).any()
            own = own.reset_index(drop=True).assign(**{"class": f"other {REST}" if is_taken else REST})
            _count_once(own, numeric=False)
            rows = pd.concat([rows, own.assign(rest=True)], ignore_index=True)
        at = np.maximum(rows["row"].to_numpy(), -1)
        for column in ("id", "symbol"):
            rows[column] = annotations.genes[column].array.take(at, allow_fill=True).fillna("")
        yield rows.astype(dict.fromkeys(GENE_COLUMNS, "str"))


def _own_rows(rows: pd.DataFrame, labels: Labels) -> pd.DataFrame:
    """The matched rows with their outcomes, each gene counted once."""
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
    return rows


def _rest(
    background: Background | None,
    only_listed: bool,
    listed: pd.DataFrame,
    doubtful: np.ndarray,
    annotations: Annotations,
) -> pd.DataFrame:
    """The genes from which each group takes its background. By default they include those of the other groups."""
    named = listed.loc[listed["row"] >= 0, ["gene", "row"]].drop_duplicates("row")
    named = named.assign(status="used", detail="remaining genes of the table", given=False)
    if background is None and only_listed:
        return named
    chosen = _default_background(listed, annotations) if background is None else background
    rest = _background(chosen, matcher_for(annotations), listed)
    if isinstance(chosen, str):
        named = named if background is None else named[named["row"].isin(rest["row"])]
        rest = rest[~rest["row"].isin(named["row"]) & ~is_among(rest["gene"], listed["gene"])]
        rest = pd.concat([named.assign(detail=f"remaining {chosen} genes"), rest], ignore_index=True)
    # A gene that the user may have listed cannot count as unlisted either.
    return rest[~rest["row"].isin(np.setdiff1d(doubtful, named["row"]))]


def _default_background(rows: pd.DataFrame, annotations: Annotations) -> Background:
    """Beside a list of proteins, RNA genes would only teach a forest that the list has none."""
    kinds = annotations.genes["kind"].iloc[rows["row"][rows["status"] == "used"]].str.lower()
    annotated = np.isin(kinds.index, annotations.links["gene"])
    return "protein-coding" if kinds[annotated].isin(_PROTEIN_KINDS).mean() >= _ALL_PROTEINS else "annotated"


def _look_up(identifiers: pd.Series, matcher: Matcher) -> tuple[pd.DataFrame, np.ndarray]:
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
        check_count(len(background))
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
