"""A table on its way to labels: what every label format is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.dataset import Source
from goforest.data.labels.columns import column_identifiers, column_wording, gene_columns
from goforest.data.labels.differential import NONE, Scale
from goforest.data.labels.probes import single_genes
from goforest.data.labels.records import Labels
from goforest.data.outcomes import OutcomeKind
from goforest.errors import InputError
from goforest.io.notes import LeftOut, Note, no_identifier
from goforest.io.tables import Table
from goforest.phrases import count


class LabelOptions(NamedTuple):
    """What the user said about a table; see `load_dataset`. What is left out is recognised, or asked about.

    one_list: take every row's gene as one class, whatever else the table holds.
    """

    gene_column: str | None = None
    outcome: str | None = None
    task: OutcomeKind | None = None
    one_list: bool = False
    de_effect_column: str | None = None
    de_fdr_column: str | None = None
    de_scale: Scale | None = None
    de_fdr: float | None = None
    de_log_fold: float | None = None

    @property
    def say_result(self) -> bool:
        """Whether any option is one that only a test's result takes."""
        return any(value is not None for name, value in self._asdict().items() if name.startswith("de_"))

    @property
    def want_calls(self) -> bool:
        """Whether a result's genes are to be called by their statistics."""
        return not (self.outcome or self.one_list or self.task == "numbers")


@dataclass(frozen=True, eq=False)
class LabelTable:
    """The annotations are needed to tell which column holds the genes."""

    table: Table
    annotations: Annotations
    options: LabelOptions

    @cached_property
    def gene_columns(self) -> list[str]:
        """The columns that may name the genes, best first."""
        table, named = self.table, self.options.gene_column
        columns = [table.find(named)] if named else gene_columns(table, self.annotations)
        if not (columns := [column for column in columns if column != self.options.outcome]):
            raise InputError(f"The genes and the outcome of {table.name} must be different columns.")
        return columns

    @property
    def genes(self) -> pd.Series:
        """Each row's identifier, as written."""
        return self._identifiers[0]

    @cached_property
    def _identifiers(self) -> tuple[pd.Series, list[Note]]:
        genes, notes = column_identifiers(self.table, self.gene_columns, self.annotations)
        if not (genes != "").any():
            raise InputError(f"The gene column {self.gene_columns[0]} of {self.table.name} is empty.")
        return genes, notes

    def part(self, rows: np.ndarray, without: Sequence[str] = (), **options: Any) -> "LabelTable":
        """Some rows as a table of their own, whose genes are read as those of the whole are."""
        # A column's number means its place in the whole table.
        given = {name: getattr(self.options, name) for name in ("de_effect_column", "de_fdr_column")}
        named: dict[str, Any] = {
            name: self.table.find(str(column)) for name, column in given.items() if column not in (None, NONE)
        }
        part = LabelTable(
            self.table.take(rows, without), self.annotations, self.options._replace(**named | options)
        )
        identifiers = self.genes.iloc[rows].reset_index(drop=True), self._identifiers[1]
        vars(part).update(gene_columns=self.gene_columns, _identifiers=identifiers)
        return part

    def labels(
        self,
        values: pd.Series,
        notes: Sequence[Note],
        methods: Sequence[str],
        *,
        outcome: str = "class",
        genes: pd.Series | None = None,
        statistics: pd.DataFrame | None = None,
        wants_background: bool = False,
    ) -> Labels:
        """Labels from a value for each row. Rows that name no gene, or several, are left out and reported."""
        table, genes = self.table, self.genes if genes is None else genes
        genes, several, has_groups = single_genes(table, genes, self.annotations)
        unnamed, remarks = genes == "", []
        if not (keep := ~unnamed & ~several).any():
            example = genes[several].iloc[0]
            raise InputError(f"Every row of {table.name} names several genes, such as {example:.60}.")
        if unnamed.any():
            remarks.append(f"Skipped {count(int(unnamed.sum()), 'row')} of {table.name} without a gene ID.")
        if several.any():
            remarks.append(f"Skipped {count(int(several.sum()), 'row')} naming several genes.")
        if has_groups:
            remarks.append("Each protein group was represented by its leading protein.")
        empty = (no_identifier(f"row {row}", "its gene is empty") for row in table.rows[genes.index[unnamed]])
        origin = f"Genes were read from {column_wording(self.gene_columns[0])} of {table.name}."
        return Labels(
            genes[keep],
            values[keep],
            Source("Classes", table.name),
            outcome,
            wants_background,
            notes=(*table.notes, *self._identifiers[1], *notes, *map(Note, remarks)),
            left_out=(*table.left_out, *empty, *(LeftOut(cell, "several genes") for cell in genes[several])),
            methods=(origin, *(note.text for note in table.notes), *methods, *remarks),
            statistics=None if statistics is None else statistics[keep],
        )
