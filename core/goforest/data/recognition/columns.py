"""How a table of genes would be read if nothing were said about it."""

from typing import NamedTuple

import numpy as np

from goforest.data.annotations.records import Annotations
from goforest.data.labels.columns import class_columns, gene_columns
from goforest.data.labels.differential import survey
from goforest.data.labels.formats.comparisons import stacking_columns
from goforest.data.labels.formats.results import is_result, rival_class_column
from goforest.data.labels.label_table import LabelOptions, LabelTable
from goforest.data.labels.markers import is_marker_table
from goforest.io.tables import Table


class UsualReading(NamedTuple):
    """genes, classes: the likely columns, best first.
    by_statistics: whether the table is the result of a test.
    outcome: the classes that it gets unasked, in words; None if the user has to choose.
    tool: what wrote it, if it has both effects and p-values.
    has_markers: whether it holds the markers of several clusters.
    """

    genes: list[str]
    classes: list[str]
    by_statistics: bool
    outcome: str | None
    tool: str | None
    has_markers: bool


def usual_reading(table: Table, annotations: Annotations) -> UsualReading:
    genes, (tool, (first, *_)) = gene_columns(table, annotations), survey(table)
    stacking = stacking_columns(LabelTable(table, annotations, LabelOptions()))
    has_markers = bool(stacking or table.sheets) and is_marker_table(table, *stacking[:1])
    one = table.take(np.arange(len(table)), stacking) if stacking else table
    classes, by_statistics = class_columns(one, genes), has_markers or is_result(one, genes)
    if by_statistics:
        outcome = "up, down or unchanged" if has_markers or not rival_class_column(one, genes) else None
    else:
        outcome = classes[0] if len(classes) == 1 else None if classes else "one class"
    is_whole = first.effects and (first.fdrs or first.p_values)
    return UsualReading(genes, classes, by_statistics, outcome, tool if is_whole else None, has_markers)
