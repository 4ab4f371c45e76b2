"""Labels from bare lists of genes, pasted or in a file."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.dataset import Source
from goforest.data.identifiers.matching import BY_SYNONYM, matcher_for
from goforest.data.labels.columns import column_identifiers, gene_columns, sample_matches, sample_of
from goforest.data.labels.list_layout import is_all_genes
from goforest.data.labels.list_text import GeneList, genes_in, look_up, read_lines
from goforest.data.labels.records import Labels
from goforest.data.labels.statistics import has_test_statistics
from goforest.errors import InputError, Question
from goforest.io import headers
from goforest.io.files import FileLike, InputFile
from goforest.io.notes import no_identifier
from goforest.io.tables import Table, joined_rows, read_table
from goforest.phrases import some

_SAMPLE = 500  # lines that decide how a file is laid out
_GENE_NAMED = 1 / 3  # so many classes may be called after a gene, such as the one knocked out


def read_gene_list(
    file: FileLike,
    annotations: Annotations,
    *,
    sheet: str | None = None,
    gene_column: str | None = None,
    any_table: bool = False,
) -> GeneList:
    """The identifiers in a list, or in a table's gene column.

    any_table: take every row even of a test result, as for a background. So does naming `gene_column`.
    """
    table = read_table(file, sheet=sheet)
    if gene_column:
        return _column_list(table, [table.find(gene_column)], annotations)
    if lists := lists_in(table, annotations):
        return GeneList.joined(lists.values())
    candidates = gene_columns(table, annotations)
    if has_test_statistics(table) and not any_table:
        raise Question(
            f"Which genes are the hits? {table.name} has test statistics, so it may hold every gene that was "
            "tested. To choose the hits by thresholds, give it as a table. If all are hits, name its gene column.",
            "gene_column",
            "labels",
            example=candidates[0],
        )
    return _column_list(table, candidates, annotations)


def _column_list(table: Table, candidates: list[str], annotations: Annotations) -> GeneList:
    genes = with_first_row(
        column_identifiers(table, candidates, annotations)[0], table, candidates[0], annotations
    )
    empty = (no_identifier(f"row {row}", "no gene ID") for row in table.rows[genes.index[genes == ""]])
    return GeneList(tuple(genes[genes != ""]), (*table.left_out, *empty))


def with_first_row(genes: pd.Series, table: Table, column: str, annotations: Annotations) -> pd.Series:
    """A table of nothing but words cannot show that it has no header. A gene as its column's name does."""
    if not table.has_header or any(map(headers.is_column_name, table.columns)):
        return genes
    name = pd.Series([column], [-1], dtype="str")
    match = matcher_for(annotations).match(name)[0].iloc[0]
    return pd.concat([name, genes]) if match["gene"] >= 0 and match["detail"] != BY_SYNONYM else genes


def labels_from_lists(lists: Mapping[str, Sequence[str]], name: str = "Gene lists") -> Labels:
    """One class for each list of identifiers. By default the remaining annotated genes become one more."""
    for label, genes in lists.items():
        if not label.strip() or not genes:
            raise InputError(
                f"The list {label} has no genes." if label.strip() else "A gene list has no name."
            )
    every = GeneList.joined(lists.values())
    genes = pd.Series(every.genes, dtype="str").str.strip()
    classes = pd.Series([label.strip()[:200] for label, part in lists.items() for _ in part], dtype="str")
    return Labels(
        genes[genes != ""],
        classes[genes != ""],
        Source("Classes", name),
        wants_background=True,
        are_lists=True,
        left_out=every.left_out,
    )


def lists_in(table: Table, annotations: Annotations) -> dict[str, GeneList]:
    """The table as gene lists, if it is all genes: running text, or a column for each class.

    Between them the lists account for the whole file, `table.left_out` included.
    """
    texts = table.lines() if table.lines else joined_rows(table.codes, table.pool)
    if names := _column_names(table, texts, annotations):
        called = headers.named(names, headers.CLASS, headers.SYMBOL, headers.IDENTIFIER)
        symbols = {name for name, match in look_up(called, annotations).items() if not match.detail}
        if set(called) - symbols:  # IDS is a gene
            return {}
        codes = table.codes[:_SAMPLE, [table.columns.index(name) for name in names]]
        if not is_all_genes(read_lines(joined_rows(codes, table.pool), annotations), annotations):
            _require_one_gene_column(table, names, annotations)
            return {}
        if _are_class_names(names, table, annotations):
            return _column_lists(table, names, annotations)
    if not is_all_genes(read_lines(texts[:_SAMPLE], annotations), annotations):
        return {}
    genes = genes_in(read_lines(texts, annotations), annotations)
    filtered = GeneList(left_out=() if table.lines else table.left_out)
    return {list_name(table): GeneList.joined([genes, filtered])}


def _column_names(table: Table, texts: list[str], annotations: Annotations) -> list[str]:
    """The names in a header of several cells. A title, or a labelled line of genes, is no such header."""
    names = [column for column in table.columns if not re.fullmatch(r"column \d+", column)]
    if not table.has_header or len(names) < 2 or any(name.endswith((",", ";", "|")) for name in names):
        return []
    line = next(
        (text for text in texts[:_SAMPLE] if all(name in text for name in names[:5])), "\t".join(names)
    )
    has_marks = any(part.left_out for part in read_lines([line.lstrip("# ")], annotations))
    is_running_text = has_marks or line.lstrip().startswith(("[", "(", "{"))
    return names if re.search(r'[\t,;|"]', line) and not is_running_text else []


def _require_one_gene_column(table: Table, names: list[str], annotations: Annotations) -> None:
    """Refuse lists in columns beside a column of something else, since all but one list would be lost."""
    genes = {}
    for name in (column for column in gene_columns(table, annotations) if column in names):
        rows = sample_matches(table, name, annotations)
        if len(found := set(rows[rows >= 0])) > max(3, (sample_of(table, name) != "").sum() / 2):
            genes[name] = found
    if any(
        len(one & other) < min(len(one), len(other)) / 2 for one, other in combinations(genes.values(), 2)
    ):
        raise Question(
            f"Which column of {table.name} holds the genes? {some(genes)} hold different ones. Choose one "
            "or, if each is a list, delete the other columns.",
            "gene_column",
        )


def _are_class_names(names: list[str], table: Table, annotations: Annotations) -> bool:
    """Whether the first line of a file of genes names its columns, or is just more genes."""
    if any(
        table.text(column).str.contains("[A-Za-z]").any() for column in table.columns if column not in names
    ):
        return False
    first_genes = [table.cell(0, name) for name in names]
    stems, first_stems = ({re.sub(r"\d+$", "", word) for word in words} for words in (names, first_genes))
    numbers = [re.sub(r"^\D*", "", name) for name in names]
    if len(stems) == 1 and numbers[0] in ("0", "1") and (stems != first_stems or stems == {""}):
        return True  # numbered, as C1, C2 and C3 are, though C2 is also a gene
    known = look_up(names, annotations)
    if all(match.detail == BY_SYNONYM for match in known.values()):
        known = {}  # plain words are often some gene's old name
    # Names that match no gene may be genes all the same, which the annotations lack.
    unknown = [name for name in names if name not in known]
    like_symbols = [name for name in unknown if re.fullmatch(r"(?=.*\d)[A-Z][A-Z\d.-]{2,}|\d{3,}", name)]
    return len(known) <= _GENE_NAMED * len(names) and len(like_symbols) <= len(unknown) / 2


def _column_lists(table: Table, names: list[str], annotations: Annotations) -> dict[str, GeneList]:
    lists = {}
    for name in names:
        cells = table.text(name)[~table.missing(name)].tolist()  # R pads the shorter columns with NA
        lists[name] = genes_in(read_lines(cells, annotations), annotations)
    empty = tuple(no_identifier(name, "a column without genes") for name in names if not lists[name])
    rest = [GeneList(left_out=table.left_out + empty), *(genes for genes in lists.values() if not genes)]
    lists = {name: genes for name, genes in lists.items() if genes}
    for name in list(lists)[:1]:
        lists[name] = GeneList.joined([lists[name], *rest])
    return lists


def list_name(table: Table) -> str:
    sheet = re.fullmatch(r".*\.\w+ \((.*)\)", table.name)
    return sheet[1] if sheet else InputFile(table.name, b"").stem
