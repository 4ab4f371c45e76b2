"""Labels from bare lists of genes, pasted or in a file."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from goforest.data import headers
from goforest.data.annotations import Annotations
from goforest.data.dataset import Source
from goforest.data.files import FileLike, InputFile
from goforest.data.label_columns import (
    column_identifiers,
    gene_columns,
    sample_matches,
    sample_of,
)
from goforest.data.labels import Labels
from goforest.data.matching import matcher_for
from goforest.data.tables import Table, read_table
from goforest.data.text import split_cells, tidy
from goforest.errors import InputError


def split_identifiers(text: str) -> list[str]:
    """The identifiers in pasted text, however they are separated; a heading and `#` lines are not ones."""
    lines = [
        line for line in text.splitlines() if line.strip() and not line.lstrip().startswith(("#", "```"))
    ]
    cells = pd.Series(tidy(pa.array(lines, pa.string())), dtype="str")
    if len(cells) and headers.is_column_name(cells[0]):
        cells = cells[1:]
    tokens = split_cells(
        cells.str.replace(r"^(?:[-*•]|\d+[.)]) |^c\((.*)\)$", r"\1", regex=True), r"[\s,;|]+"
    )
    tokens = tokens.str.strip("\"'“”‘’[]")
    return tokens[tokens != ""].tolist()


def read_gene_list(file: FileLike, annotations: Annotations, *, sheet: str | None = None) -> list[str]:
    """The identifiers in a list, or in a table's gene column."""
    table = read_table(file, sheet=sheet)
    lists = lists_in(table, annotations)
    if lists:
        return [gene for genes in lists.values() for gene in genes]
    genes = column_identifiers(table, gene_columns(table, annotations))[0]
    return genes[genes != ""].tolist()


def labels_from_lists(lists: Mapping[str, Sequence[str]], name: str = "Gene lists") -> Labels:
    """One class for each list of identifiers. By default the remaining annotated genes become one more."""
    for label, genes in lists.items():
        if not label.strip() or not genes:
            raise InputError(
                f"The list {label} has no genes." if label.strip() else "A gene list has no name."
            )
    genes = pd.Series([gene for part in lists.values() for gene in part], dtype="str").str.strip()
    classes = pd.Series([label.strip()[:200] for label, part in lists.items() for _ in part], dtype="str")
    return Labels(genes[genes != ""], classes[genes != ""], Source("Classes", name), wants_background=True)


def lists_in(table: Table, annotations: Annotations) -> dict[str, list[str]]:
    """The table as gene lists, if every cell is a gene: one column, a column a class, or running text."""
    columns = table.columns
    if len(columns) > 1 and len(table) > 1:
        if headers.named(columns, headers.CLASS, headers.SYMBOL, headers.IDENTIFIER):
            return {}
        first, second = (sample_matches(table, column, annotations) for column in columns[:2])
        for column, rows in zip(columns, (first, second), strict=False):
            cells = sample_of(table, column)
            cells = cells[cells != ""]
            # Numbers beside genes are scores, unless both columns are of numbers as large as Entrez IDs are.
            if cells.str.fullmatch(r"[-\d.,]+").mean() > 0.9 and not all(
                sample_of(table, other).str.fullmatch(r"\d{4,}|").mean() > 0.7 for other in columns[:2]
            ):
                return {}
            if len(np.unique(rows[rows >= 0])) <= len(cells) / 3:
                return {}
        if ((first == second) & (first >= 0)).sum() > (first >= 0).sum() / 2:  # two IDs of the same genes
            return {}
    lists = {column: split_identifiers("\n".join(table.text(column))) for column in columns}
    titles = matcher_for(annotations).match(pd.Series(columns, dtype="str"))[0]["gene"]
    if table.has_header and len(columns) > 1:
        if (titles >= 0).mean() <= 0.5:
            return {column: genes for column, genes in lists.items() if genes}
        lists = {"": [column for column in columns if not re.fullmatch(r"column \d+", column)], **lists}
    for line in map(
        split_identifiers, table.preamble
    ):  # a first line unlike the others is not always a title
        if (matcher_for(annotations).match(pd.Series(line, dtype="str"))[0]["gene"] >= 0).mean() > 0.5:
            lists[" ".join(line)] = line
    return {list_name(table): [gene for genes in lists.values() for gene in genes]}


def list_name(table: Table) -> str:
    sheet = re.fullmatch(r".*\.\w+ \((.*)\)", table.name)
    return sheet[1] if sheet else InputFile(table.name, b"").stem
