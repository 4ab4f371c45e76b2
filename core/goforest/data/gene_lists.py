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
    class_columns,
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
    cells = cells.str.replace(
        r"([A-Za-z]\w*\d);(\d\d?)\b", "\\1\x01\\2", regex=True
    )  # one plant gene: PIP1;2
    tokens = split_cells(cells.str.replace(r"""^(?:[-*•]|\d+[.)]) |^c\(["']""", "", regex=True), r"[\s,;|]+")
    tokens = (
        tokens.str.replace(r"^([^(]*)\)$", r"\1", regex=True).str.replace("\x01", ";").str.strip("\"'“”‘’[]")
    )
    return tokens[tokens != ""].tolist()


def read_gene_list(file: FileLike, annotations: Annotations, *, sheet: str | None = None) -> list[str]:
    """The identifiers in a list, or in a table's gene column."""
    table = read_table(file, sheet=sheet)
    lists = lists_in(table, annotations)
    if lists:
        return [gene for genes in lists.values() for gene in genes]
    candidates = gene_columns(table, annotations)
    genes = with_first_row(column_identifiers(table, candidates)[0], table, candidates[0], annotations)
    return genes[genes != ""].tolist()


def with_first_row(genes: pd.Series, table: Table, column: str, annotations: Annotations) -> pd.Series:
    """A table of nothing but words cannot show that it has no header. A gene as its column's name does."""
    if not table.has_header or any(map(headers.is_column_name, table.columns)):
        return genes
    name = pd.Series([column], [-1], dtype="str")
    match = matcher_for(annotations).match(name)[0].iloc[0]
    return pd.concat([name, genes]) if match["gene"] >= 0 and not match["detail"] else genes


def read_pasted_list(text: str, annotations: Annotations) -> list[str]:
    """The identifiers in pasted text. Of several pasted columns only the genes are taken, since a rank or a
    count would pass for an Entrez ID."""
    identifiers, lines = split_identifiers(text), sum(bool(line.strip()) for line in text.splitlines())
    if lines < 4 or len(identifiers) < 1.8 * lines:
        return identifiers
    file = InputFile("The pasted text", text.encode(errors="replace"))
    table = read_table(file)
    if not lists_in(table, annotations):
        for column in class_columns(table, gene_columns(table, annotations)):
            if np.isnan(table.loose_numbers(column)).all() and table.text(column).nunique() > 1:
                raise InputError(
                    "The pasted text has a column of classes. Give it as a table, not as one list."
                )
    return read_gene_list(file, annotations)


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
