"""Labels from a table of genes, by the first label format that recognises it."""

from dataclasses import replace

import pandas as pd

from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.annotations.records import Annotations
from goforest.data.labels.formats.comparisons import read_comparisons, read_parts, stacking_columns
from goforest.data.labels.formats.lists import read_lists, read_one_list
from goforest.data.labels.formats.outcome_column import read_outcome_column
from goforest.data.labels.formats.results import read_result
from goforest.data.labels.label_table import LabelOptions, LabelTable
from goforest.data.labels.markers import is_marker_table, marker_reader
from goforest.data.labels.records import Labels, check_count
from goforest.data.outcomes import unify_spellings
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import Table
from goforest.phrases import some

# Tried in this order, so a more particular format goes first. What none takes is one list.
FORMATS = [read_lists, read_result, read_outcome_column]


def labels_from_table(table: Table, annotations: Annotations, options: LabelOptions | None = None) -> Labels:
    """Labels from a gene and class table, the result of a test, or a list. Several comparisons are `groups`."""
    options = options or LabelOptions()
    if table.sheets:
        return _read_sheets(table, annotations, options)
    return _read(_checked(table, annotations, options))


def _read(given: LabelTable) -> Labels:
    return read_comparisons(given, _read_one) or _read_one(given)


def _read_one(given: LabelTable) -> Labels:
    check_count(len(given.table))
    return next((labels for read in FORMATS if (labels := read(given))), None) or read_one_list(given)


def _read_sheets(book: Table, annotations: Annotations, options: LabelOptions) -> Labels:
    """A group for each sheet. Sheets that are bare lists are read as several lists are."""
    sheets = {name: _checked(sheet, annotations, options) for name, sheet in book.sheets.items()}
    has_markers = (
        options.want_calls and is_marker_table(book) and not any(map(stacking_columns, sheets.values()))
    )
    read = marker_reader(list(sheets.values())) if has_markers else _read
    labels = read_parts(sheets, read, book.name, "a sheet each", [])
    lists = labels.groups
    if any(
        one.numeric or one.statistics is not None or set(one.values) != {name} for name, one in lists.items()
    ):
        return replace(labels, notes=(*labels.notes, *book.notes))
    return Labels(
        pd.concat([one.genes for one in lists.values()], ignore_index=True),
        pd.concat([one.values for one in lists.values()], ignore_index=True),
        labels.source,
        wants_background=True,
        notes=(Note(f"Read as a gene list on each sheet: {some(lists, 12)}."), *book.notes),
        left_out=tuple(row for one in lists.values() for row in one.left_out),
        are_lists=True,
    )


def _checked(table: Table, annotations: Annotations, options: LabelOptions) -> LabelTable:
    _require_one_organism(table, frozenset() if options.gene_column else annotations.taxa)
    outcome = table.find(options.outcome) if options.outcome else None
    if options.say_result and (outcome or options.one_list):
        raise InputError(
            f"The effect, the FDR and their thresholds apply to a result, and {table.name} is being read as "
            f"{f'its column {outcome}' if outcome else 'one list'}."
        )
    return LabelTable(table, annotations, options._replace(outcome=outcome))


def _require_one_organism(table: Table, taxa: frozenset[str]) -> None:
    """Refuse a table whose symbols would be matched to the genes of another species, one of `taxa`."""
    annotated = [organism.species for organism in ORGANISMS.values() if organism.taxon in taxa]
    others = {organism.species for organism in ORGANISMS.values()} - set(annotated)
    for column in headers.named(table.columns, headers.ORGANISM):
        species = unify_spellings(table.text(column))
        if len(sizes := species[species != ""].value_counts()) > 1:
            raise InputError(
                f"{table.name} has genes of several organisms: {some(sizes.index, 6)}. Keep one with a row filter.",
                "where",
                example=f"{column}={sizes.index[0]}",
            )
        if annotated and others & set(sizes.index):
            raise InputError(
                f"The genes of {table.name} are from {sizes.index[0]}, but the annotations are for {annotated[0]}. "
                "Choose annotations for your species or, for orthologues, their column.",
                "organism",
                "gene_column",
            )
