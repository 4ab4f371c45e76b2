"""Tables that are nothing but genes, and tables whose genes are all one class."""

from dataclasses import replace

import pandas as pd

from goforest.data.labels.gene_lists import labels_from_lists, list_name, lists_in, with_first_row
from goforest.data.labels.label_table import LabelOptions, LabelTable
from goforest.data.labels.records import Labels
from goforest.data.labels.statistics import has_test_statistics
from goforest.io.notes import Note
from goforest.phrases import count, some


def read_lists(given: LabelTable) -> Labels | None:
    """Running text, or a column of genes for each class."""
    table = given.table
    if given.options._replace(one_list=False) != LabelOptions() or has_test_statistics(table):
        return None
    if not (lists := lists_in(table, given.annotations)):
        return None
    note = Note(f"Read as {count(len(lists), 'gene list')}: {some(lists)}.")
    return replace(labels_from_lists(lists, table.name), notes=(*table.notes, note))


def read_one_list(given: LabelTable) -> Labels:
    genes = with_first_row(given.genes, given.table, given.gene_columns[0], given.annotations)
    values = pd.Series(list_name(given.table), index=genes.index, dtype="str")
    note = Note("The table is read as one gene list, with no column of classes.")
    return given.labels(values, [note], ["All were taken as one list."], genes=genes)
