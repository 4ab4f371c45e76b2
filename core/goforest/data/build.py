"""From labels, annotations and an ontology to a dataset and its input report."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from goforest.data.annotations import Annotations
from goforest.data.builtin import builtin_annotations, builtin_ontology
from goforest.data.classes import judge_classes
from goforest.data.dataset import ALL_GENES, Dataset, Source
from goforest.data.features import TermFilters, TermTable, context_of
from goforest.data.labels import MAX_IDENTIFIERS, REST, Labels
from goforest.data.matching import AMBIGUOUS, DATE, UNMATCHED, Matcher, matcher_for
from goforest.data.ontology import Ontology
from goforest.data.report import GENE_COLUMNS, InputReport, Note, UnusableInputError, count, some
from goforest.data.text import is_among
from goforest.errors import InputError

Background = Literal["annotated", "protein-coding", "none"] | Sequence[str]
BACKGROUNDS = ("annotated", "protein-coding", "none")
_PROTEIN_KINDS = ("protein-coding", "protein", "protein_coding_gene", "gene", "gene_product", "")


def build_dataset(
    labels: Labels,
    annotations: Annotations | None = None,
    ontology: Ontology | None = None,
    *,
    background: Background | None = None,
    filters: TermFilters | None = None,
    min_class_size: int | None = None,
    name: str | None = None,
) -> Dataset:
    """Match the labelled genes, propagate their annotations and keep the terms that pass the filters.

    annotations, ontology: the built-in human annotations and GO, if left out.
    background: the genes whose unlabelled remainder is one more class: every annotated gene, the
        protein-coding ones, a list of identifiers, or none. By default gene lists and tables of one
        class get the annotated genes (only the protein-coding ones if the list is), and other tables none.
    min_class_size: smaller classes are left out; see `judge_classes` for the default.

    Raises UnusableInputError, which carries the report, if nothing is left to learn from.
    """
    annotations, ontology = annotations or builtin_annotations(), ontology or builtin_ontology()
    filters = filters or TermFilters()
    rows = _match(labels, annotations, background)
    candidates = np.unique(rows["row"][rows["status"] == "used"])
    table = TermTable(annotations, ontology, filters, candidates)
    annotated = np.isin(rows["row"], candidates[table.totals > 0])
    rows.loc[(rows["status"] == "used") & ~annotated, "status"] = "unannotated"
    rows = rows[rows["given"] | annotated].reset_index(drop=True)

    notes = [*labels.notes, *annotations.notes, *_matching_notes(rows, labels)]
    fault = _matching_fault(rows, labels, annotations)
    if not fault and not labels.numeric:
        classes = rows["class"][rows["status"] == "used"]
        small, class_notes, fault = judge_classes(classes, min_class_size, "gene")
        rows.loc[(rows["status"] == "used") & rows["class"].isin(small), "status"] = "small class"
        notes += class_notes

    used = rows[rows["status"] == "used"]
    X, features, terms, term_notes = table.select(np.searchsorted(candidates, used["row"]))
    report = InputReport(rows[list(GENE_COLUMNS)], terms, (*notes, *term_notes))
    if not fault and labels.numeric and used["value"].nunique() < 2:
        fault = f"Every gene that is left has the same {labels.outcome}, so there is nothing to learn."
    if not fault and len(features) == 1:
        fault = (
            f"No term is left for these {count(len(used), 'gene')}: the largest annotates "
            f"{terms['genes'].max():,}, and a term needs {filters.min_genes}"
            f"{f' to {filters.max_genes}' if filters.max_genes else ''}. Change the limits on genes per term."
        )
    if fault:
        raise UnusableInputError(fault, report)

    context = context_of(features, table.graph)
    sources = [labels.source, annotations.source]
    if context:
        used_ontologies = dict.fromkeys([ontology, table.graph])
        sources += [Source("Ontology", part.name, part.release, part.credit) for part in used_ontologies]
    genes = pd.DataFrame(
        {
            "gene": used["gene"].array,
            "symbol": used["symbol"].where(used["symbol"] != "", used["gene"]).array,
            "name": annotations.genes["name"].array[used["row"].to_numpy()],
        }
    )
    return Dataset(
        name=name or labels.source.name,
        X=X,
        y=used["value"].to_numpy(float, copy=True)
        if labels.numeric
        else np.array(used["class"].tolist(), str),
        genes=genes,
        features=features,
        ontology=context,
        sources=tuple(sources),
        outcome=labels.outcome,
        report=report,
    )


def _match(labels: Labels, annotations: Annotations, background: Background | None) -> pd.DataFrame:
    """The report's rows so far, with `row` (in the annotations), `value`, `rest` and `given` (by the user)."""
    matcher = matcher_for(annotations)
    rows, doubtful = _look_up(labels.genes, matcher)
    values = labels.values.reset_index(drop=True)
    if labels.numeric:
        rows = rows.assign(value=values, **{"class": np.where(values.isna(), "", ALL_GENES)})
    else:
        rows["class"] = values
    rows.loc[(rows["class"] == "") & (rows["status"] == "used"), "status"] = "no outcome"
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
    return "protein-coding" if kinds[annotated].isin(_PROTEIN_KINDS).mean() >= 0.98 else "annotated"


def _look_up(identifiers: pd.Series, matcher: Matcher) -> tuple[pd.DataFrame, np.ndarray]:
    if len(identifiers) > MAX_IDENTIFIERS:
        raise InputError(f"There are {len(identifiers):,} identifiers; the limit is {MAX_IDENTIFIERS:,}.")
    identifiers = identifiers.reset_index(drop=True)
    matches, doubtful = matcher.match(identifiers)
    row = matches["gene"]
    status = np.select([row == UNMATCHED, row == AMBIGUOUS], ["unmatched", "ambiguous"], "used")
    columns = {"gene": identifiers, "row": row, "status": status, "detail": matches["detail"]}
    return pd.DataFrame(columns).assign(given=True, rest=False), doubtful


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


def _matching_fault(rows: pd.DataFrame, labels: Labels, annotations: Annotations) -> str:
    own, genes = rows[~rows["rest"]], annotations.genes
    if (own["status"] == "unmatched").all():
        sample = genes.iloc[annotations.links["gene"].drop_duplicates()[:3]]
        theirs = dict.fromkeys(name for name in (*sample["symbol"], *sample["id"]) if name)
        return (
            f"No gene of {labels.source.name} matches {annotations.source.name}. Your identifiers look like "
            f"{some(own['gene'].unique()[:4])}; those of the annotations look like {some(theirs, 6)}. "
            "Check the species, the gene column and the kind of identifier."
        )
    for part, what in ((own, labels.source.name), (rows[rows["rest"]], "the background")):
        if len(part) and not (part["status"] == "used").any():
            fates = (f"{number:,} {status}" for status, number in part["status"].value_counts().items())
            return f"No gene of {what} can be used: {some(fates, 9)}."
    return ""


def _matching_notes(rows: pd.DataFrame, labels: Labels) -> list[Note]:
    own = rows[rows["given"]]
    status, notes = own["status"], []
    unmatched = own["gene"][status == "unmatched"]
    if len(own) > len(unmatched) > len(own) / 4:
        text = (
            f"{len(unmatched):,} of {count(len(own), 'identifier')} match no gene of the annotations, such as "
            f"{some(unmatched[:4])}. Annotation files list only annotated genes, so this may be right; "
            "if not, check the species and the kind of identifier."
        )
        notes.append(Note(text, warning=True))
    if len(dates := unmatched[unmatched.str.fullmatch(DATE)]):
        text = (
            f"Left out {count(len(dates), 'identifier')} that a spreadsheet seems to have turned into a date: "
            f"{some(dates, 12)}. Use a column of database IDs, or restore the symbols."
        )
        notes.append(Note(text, warning=True))
    found = own[own["row"] >= 0]
    mouse_like = found["gene"].str.fullmatch("[A-Z][a-z][a-z0-9-]*") & found["symbol"].str.isupper()
    if mouse_like.sum() > max(5, len(found) / 2):
        text = (
            f"Most symbols match only if case is ignored ({some(found['gene'][mouse_like][:3])}). Mouse and "
            "rat symbols are written this way: check that the annotations are for your species."
        )
        notes.append(Note(text, warning=True))
    if len(torn := own[status == "conflicting"].drop_duplicates("row")):
        text = f"Left out {count(len(torn), 'gene')} given more than one class: {some(torn['gene'])}."
        notes.append(Note(text, warning=len(torn) > len(own) / 20))
    if labels.numeric and (status == "duplicate").any():
        notes.append(Note(f"A gene with several rows gets the mean of their {labels.outcome}."))
    rest = rows[rows["rest"] & (rows["status"] == "used")]
    if len(rest) and not rest["given"].any():
        text = (
            f"The class {rest['class'].iloc[0]} is the {rest['detail'].iloc[0]} ({len(rest):,}). If only some "
            "genes could have entered your list (those expressed or screened), give those as the background."
        )
        notes.append(Note(text))
    return notes
