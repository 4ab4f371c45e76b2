"""From labels, annotations and an ontology to a dataset and its input report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data.annotations.records import Annotations
from goforest.data.build_methods import background_methods, class_methods, term_methods
from goforest.data.builtin import builtin_annotations, builtin_ontology
from goforest.data.classes import judge_classes
from goforest.data.dataset import Dataset, Source
from goforest.data.features import TermFilters, TermTable, context_of
from goforest.data.identifiers.diagnosis import matching_notes, require_matches
from goforest.data.labels.groups import ListsAs, chosen_names, group_left_out, split_lists
from goforest.data.labels.list_text import GeneList
from goforest.data.labels.records import Labels
from goforest.data.labels.universe import Background, match_labels
from goforest.data.ontology.graph import Ontology
from goforest.data.report import GENE_COLUMNS, InputReport, UnusableInputError, with_left_out
from goforest.errors import InputError
from goforest.io.notes import LeftOut, Note
from goforest.phrases import count, some


def build_dataset(
    labels: Labels,
    annotations: Annotations | None = None,
    ontology: Ontology | None = None,
    *,
    background: Background | None = None,
    filters: TermFilters | None = None,
    min_class_size: int | None = None,
    lists_as: ListsAs | None = None,
    group: Sequence[str] | None = None,
    rename_group: Mapping[str, str] | None = None,
) -> Dataset:
    """Match the labelled genes, propagate their annotations and keep the terms that pass the filters.

    annotations, ontology: the built-in human annotations and GO, if left out.
    background: the genes whose unlabelled remainder is one more class: every annotated gene, the
        protein-coding ones, a list of identifiers, or none. By default gene lists and tables of one
        class get the annotated genes (only the protein-coding ones if the list is), and other tables none.
    min_class_size: smaller classes are left out; see `judge_classes` for the default.
    lists_as, group, rename_group: see `load_dataset`.

    Of several comparisons, this is the first, with all of them as its `groups`. Those that have the same genes
    share one `X`, `features` and `ontology`.
    Raises UnusableInputError, which carries the report, if nothing is left to learn from.
    """
    annotations, ontology = annotations or builtin_annotations(), ontology or builtin_ontology()
    labels = split_lists(labels, annotations, lists_as)
    names = chosen_names(list(labels.groups), group, rename_group)
    # Groups that are not kept are matched too, so that a background does not depend on the choice.
    parts = labels.groups or {"": labels}
    matched = zip(parts, match_labels(list(parts.values()), annotations, background), strict=True)
    rows = {name: own for name, own in matched if name in names or not labels.groups}
    terms = _Terms(annotations, ontology, filters or TermFilters(), list(rows.values()))
    if not labels.groups:
        return _comparison(labels, rows[""], terms, background, min_class_size)

    notes, left_out = list(labels.notes), list(labels.left_out)
    if len(names) < len(parts):
        notes.append(Note(f"Kept {len(names)} of the {len(parts)} groups: {some(names.values(), 12)}."))
    if renamed := [f"{old} to {new}" for old, new in names.items() if old != new]:
        notes.append(Note(f"Groups were renamed: {some(renamed, 12)}."))
    groups: dict[str, Dataset] = {}
    faults: list[UnusableInputError] = []
    for old, name in names.items():
        own = replace(parts[old], source=labels.source)
        try:
            groups[name] = _comparison(own, rows.pop(old), terms, background, min_class_size, name)
        except UnusableInputError as error:
            note, lost = group_left_out(name, own.genes, error)
            notes, left_out, faults = [*notes, note], [*left_out, *lost, *own.left_out], [*faults, error]
    if not groups:
        raise faults[0]
    for name, dataset in groups.items():
        assert dataset.report is not None
        genes = with_left_out(dataset.report.genes, left_out)
        groups[name] = replace(
            dataset, report=InputReport(genes, dataset.report.terms, (*notes, *dataset.report.notes))
        )
        left_out = []  # what belongs to no group is counted once, with the first
    return replace(next(iter(groups.values())), groups=groups)


class _Selection(NamedTuple):
    X: sparse.csr_array
    features: pd.DataFrame
    terms: pd.DataFrame
    notes: list[Note]
    ontology: Ontology | None
    sources: Sequence[Source]


class _Terms:
    """The terms of every comparison's genes, propagated once and selected once for each set of genes."""

    def __init__(
        self, annotations: Annotations, ontology: Ontology, filters: TermFilters, matched: list[pd.DataFrame]
    ) -> None:
        self.genes = np.unique(np.concatenate([rows["row"][rows["status"] == "used"] for rows in matched]))
        self.table = TermTable(annotations, ontology, filters, self.genes)
        self._selections: dict[bytes, _Selection] = {}

    def of(self, genes: np.ndarray) -> _Selection:
        if (key := genes.tobytes()) not in self._selections:
            X, features, terms, notes = self.table.select(np.searchsorted(self.genes, genes))
            context = context_of(features, self.table.graph)
            self._selections[key] = _Selection(
                X, features, terms, notes, context, self.table.sources(context)
            )
        return self._selections[key]


def _comparison(
    labels: Labels,
    rows: pd.DataFrame,
    shared: _Terms,
    background: Background | None,
    min_class_size: int | None,
    group: str = "",
) -> Dataset:
    """The dataset of one comparison, from its rows of `match_labels`."""
    table = shared.table
    annotations, filters = table.annotations, table.filters
    annotated = np.isin(rows["row"], shared.genes[table.totals > 0])
    rows.loc[(rows["status"] == "used") & ~annotated, "status"] = "unannotated"
    rows = rows[rows["given"] | annotated].reset_index(drop=True)

    notes = [*labels.notes, *annotations.notes, *matching_notes(rows, labels)]
    fault: InputError | str = ""  # raised once the report that explains it is made
    try:
        require_matches(rows, labels, annotations)
    except InputError as error:
        fault = error
    if not fault and not labels.numeric:
        classes = rows["class"][rows["status"] == "used"]
        small, class_notes, fault = judge_classes(classes, min_class_size, "gene")
        rows.loc[(rows["status"] == "used") & rows["class"].isin(small), "status"] = "small class"
        notes += class_notes

    used = rows[rows["status"] == "used"]
    if group:
        used = used.sort_values("row")  # one order, so that groups can share their matrix
    X, features, terms, term_notes, context, sources = shared.of(used["row"].to_numpy())
    left_out = labels.left_out + _left_of_background(background, rows)
    report = InputReport(with_left_out(rows[list(GENE_COLUMNS)], left_out), terms, (*notes, *term_notes))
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

    genes = pd.DataFrame(
        {
            "gene": used["gene"].array,
            "symbol": used["symbol"].where(used["symbol"] != "", used["gene"]).array,
            "name": annotations.genes["name"].array[used["row"].to_numpy()],
        }
    )
    if "log_fold" in used and np.isfinite(folds := used["log_fold"].to_numpy(float)).any():
        largest = np.abs(
            folds[np.isfinite(folds)]
        ).max()  # a gene that is off in one condition has no finite fold
        genes["log_fold"] = folds.clip(-largest, largest)
    return Dataset(
        name=labels.source.name,
        X=X,
        y=used["value"].to_numpy(float, copy=True)
        if labels.numeric
        else np.array(used["class"].tolist(), str),
        genes=genes,
        features=features,
        ontology=context,
        sources=(labels.source, *sources),
        outcome=labels.outcome,
        report=report,
        group=group,
        methods=(
            *labels.methods,
            *background_methods(used),
            *class_methods(rows, min_class_size, labels.numeric),
            *term_methods(filters, annotations, has_hierarchy=context is not None),
        ),
    )


def _left_of_background(background: Background | None, rows: pd.DataFrame) -> tuple[LeftOut, ...]:
    """What a user's own background holds besides its rows in the report."""
    if background is None or isinstance(background, str):
        return ()
    reported, why = set(rows["gene"][rows["rest"]]), "in the background, but also given with a class"
    listed = tuple(LeftOut(gene, "duplicate", why) for gene in background if gene not in reported)
    return listed + (background.left_out if isinstance(background, GeneList) else ())
