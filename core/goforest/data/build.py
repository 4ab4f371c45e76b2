"""From labels, annotations and an ontology to a dataset and its input report."""

import numpy as np
import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.build_methods import background_methods, class_methods, term_methods
from goforest.data.builtin import builtin_annotations, builtin_ontology
from goforest.data.classes import judge_classes
from goforest.data.dataset import Dataset, Source
from goforest.data.features import TermFilters, TermTable, context_of
from goforest.data.identifiers.diagnosis import matching_notes, require_matches
from goforest.data.labels.list_text import GeneList
from goforest.data.labels.records import Labels
from goforest.data.labels.universe import Background, match_labels
from goforest.data.ontology.graph import Ontology
from goforest.data.report import GENE_COLUMNS, InputReport, UnusableInputError, with_left_out
from goforest.errors import InputError
from goforest.io.notes import LeftOut
from goforest.phrases import count


def build_dataset(
    labels: Labels,
    annotations: Annotations | None = None,
    ontology: Ontology | None = None,
    *,
    background: Background | None = None,
    filters: TermFilters | None = None,
    min_class_size: int | None = None,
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
    rows = match_labels(labels, annotations, background)
    candidates = np.unique(rows["row"][rows["status"] == "used"])
    table = TermTable(annotations, ontology, filters, candidates)
    annotated = np.isin(rows["row"], candidates[table.totals > 0])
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
    X, features, terms, term_notes = table.select(np.searchsorted(candidates, used["row"]))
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
        sources=tuple(sources),
        outcome=labels.outcome,
        report=report,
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
