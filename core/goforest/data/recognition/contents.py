"""Which reader a file is for. Each reader's own tests decide, and where they disagree the answer is UNKNOWN."""

import io
import re
import zipfile
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum

import numpy as np
import pandas as pd

from goforest.data.annotations.go_tables import annotations_from_table
from goforest.data.annotations.records import Annotations
from goforest.data.builtin import SPECIES, builtin_annotations
from goforest.data.identifiers.matching import BY_SYNONYM, TRANSCRIPT
from goforest.data.identifiers.species import SPECIES_IDS
from goforest.data.labels.columns import gene_columns, measured_columns, sample_of, stated_class_column
from goforest.data.labels.gene_lists import lists_in
from goforest.data.labels.list_text import look_up
from goforest.data.labels.sources import open_labels
from goforest.data.labels.statistics import has_test_statistics, holds_numbers, signed_columns
from goforest.data.matrix.roles import guess_names, guess_outcome
from goforest.data.outcomes import numbered_outcome_kind
from goforest.data.recognition.columns import usual_reading
from goforest.errors import InputError, Question
from goforest.io import headers
from goforest.io.files import FileLike, InputFile
from goforest.io.kinds import TABLES, kind_of, looks_like_gmt, require_kind
from goforest.io.tables import ENTREZ_SHARE, NEARLY_ALL, Table
from goforest.io.text import GO_ID


class Content(Enum):
    """Each value is how it is put to the user."""

    LIST = "a gene list"
    LISTS = "several gene lists"
    RESULT = "a test's result"
    MARKERS = "markers of clusters"
    RANKED = "a ranked list"
    CLASSES = "a table of classes"
    MATRIX = "a table of measurements"
    ANNOTATIONS = "annotations"
    ONTOLOGY = "an ontology"
    IDENTIFIERS = "a table of identifiers"
    ANALYSIS = "a saved analysis"
    UNKNOWN = "not recognised"


_BY_KIND = {
    "obo": Content.ONTOLOGY,
    "arff": Content.MATRIX,
    "gpi": Content.IDENTIFIERS,
    **dict.fromkeys(("gaf", "gpad", "gene2go", "gmt"), Content.ANNOTATIONS),
}
_DATABASE_ID = "|".join([*SPECIES_IDS.values(), TRANSCRIPT])
_ROWS = 2000  # that are searched for GO IDs
_FEW_COLUMNS = 3  # a name and two values are too few to show that a table is a matrix
_GENOME = 5000  # rows; a shorter table of identifiers may as well be a list of hits


def recognise(file: FileLike, sheet: str | None = None, annotations: Annotations | None = None) -> Content:
    """What a file holds. Raises InputError for one that no reader takes, such as a PDF.

    annotations: those by which genes are known. By default, the built-in ones of each species in turn.

    >>> recognise(InputFile("hits.txt", b"TP53 EGFR BRCA1")).value
    'a gene list'
    >>> recognise(InputFile("clinic.csv", b"sbp,age,ill\\n160,52,1\\n144,63,0\\n118,46,0")).value
    'a table of measurements'
    """
    file = InputFile.of(file)
    if _is_analysis(file):
        return Content.ANALYSIS
    if (kind := kind_of(file)) in _BY_KIND:
        return _BY_KIND[kind]
    # A printed list looks like JSON, and the reader of tables tells them apart.
    require_kind(file, (*TABLES, "json"), "genes, a table, annotations, an OBO ontology or a saved analysis")
    table = open_labels(file, sheet)
    for known in [annotations] if annotations else map(builtin_annotations, SPECIES):
        if kind == "table" and _is_gene_sets(file, known):
            return Content.ANNOTATIONS
        if (content := _table_content(table, known)) is not Content.UNKNOWN:
            return content
    return Content.UNKNOWN


def _is_analysis(file: InputFile) -> bool:
    source = io.BytesIO(file.content) if isinstance(file.content, bytes) else file.content
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(source) as archive:
        return "manifest.json" in archive.namelist()
    return False


def _is_gene_sets(file: InputFile, annotations: Annotations) -> bool:
    """A GMT under another name. Unlike a table's, its rows differ in length; unlike a list's, they are named."""
    rows = [line.rstrip().split("\t") for line in file.head[1:200]]
    is_ragged = len(set(map(len, rows))) > min(3, len(rows) / 2)
    return is_ragged and looks_like_gmt(file) and not _are_genes([row[0] for row in rows], annotations)


def _table_content(table: Table, annotations: Annotations) -> Content:
    if sum(bool(re.match(GO_ID, column)) for column in table.columns) > len(table.columns) / 2:
        return Content.MATRIX if len(table.columns) > _FEW_COLUMNS else Content.UNKNOWN
    if not len(table):  # a short list on one line is all header
        return _as_lists(table, annotations) or Content.UNKNOWN
    genes, has_statistics = gene_columns(table, annotations)[0], has_test_statistics(table)
    # Effects and p-values beside names are a result, even if no annotations know the names.
    is_named = not (holds_numbers(table, genes) or _has_subjects(table))
    if has_statistics and is_named and usual_reading(table, annotations).tool:
        return _gene_table(table, annotations)
    if _has_terms(table):
        # With classes too, it may be the genes to study. With p-values, it may be an enrichment's result.
        has_more = stated_class_column(table) or headers.named(table.columns, headers.ADJUSTED_P)
        return Content.UNKNOWN if has_more or len(table.columns) == 1 else Content.ANNOTATIONS
    if not has_statistics and (lists := _as_lists(table, annotations)):
        return lists
    if _holds_genes(table, genes, annotations):
        return _gene_table(table, annotations)
    return Content.MATRIX if _has_measurements(table) else Content.UNKNOWN


def _has_terms(table: Table) -> bool:
    try:
        annotations_from_table(table.take(np.arange(0, len(table), 1 + len(table) // _ROWS)))
    except InputError as error:
        return bool(error.options)  # it has GO IDs, and only its gene column is in doubt
    return True


def _as_lists(table: Table, annotations: Annotations) -> Content | None:
    """The reader of lists goes by the layout alone, so the words have yet to prove to be genes."""
    try:
        lists = lists_in(table, annotations)
    except Question:
        return None
    genes = [gene for part in lists.values() for gene in part]
    if not _are_genes(genes[:: 1 + len(genes) // _ROWS], annotations, by_synonym=True):
        return None
    if len(genes) > 1 and all(map(str.isdecimal, genes[1:])) and _heading(table, table.columns[0]):
        return None  # it says what these numbers are
    return Content.LISTS if len(lists) > 1 or table.sheets else Content.LIST


def _are_genes(words: Sequence[str], annotations: Annotations, by_synonym: bool = False) -> bool:
    """Whether most words are genes. Any small number is some gene's ID, and many a code some gene's old name."""
    cells = pd.Series(words, dtype="str")
    if cells.empty:
        return False
    known = look_up(cells, annotations)
    if (is_number := cells.str.fullmatch(r"[\d.]+")).mean() > NEARLY_ALL:
        is_large = cells.str.fullmatch(r"\d{4,}(\.0)?")
        return bool(min(is_large.mean(), cells.isin(list(known)).mean()) >= ENTREZ_SHARE)
    current = [
        word
        for word, match in known.items()
        if by_synonym or (match.gene >= 0 and match.detail != BY_SYNONYM)
    ]
    is_gene = cells.isin(current) | cells.str.contains(_DATABASE_ID)
    return bool(is_gene[~is_number].mean() >= 0.5)


def _heading(table: Table, column: str) -> str:
    """The word above a column of numbers, though the reader of tables may have taken it for one more gene."""
    first = column if table.has_header else table.cell(0, column)
    return first if re.search("[A-Za-z]", first) and not re.fullmatch(r"column \d+", first) else ""


def _is_called_genes(column: str) -> bool:
    """A bare "id" or "protein" may as well head patients or grams."""
    says_gene = re.search("gene|symbol|entrez|ncbi|uniprot|ens[eg]|orf|locus", headers.key(column))
    return bool(says_gene and headers.named([column], headers.SYMBOL, headers.IDENTIFIER))


def _has_subjects(table: Table) -> bool:
    """Whether a column is called patient, sample or the like. Tables of genes have names and row numbers too."""
    called = headers.named(table.columns, headers.SAMPLE)
    return any(not headers.key(column).startswith(("name", "index", "row")) for column in called)


def _holds_genes(table: Table, column: str, annotations: Annotations) -> bool:
    if _is_called_genes(column):
        return True
    if holds_numbers(table, column):
        # Numbers need more than a match to be genes: a score beside them, and no heading that says otherwise.
        heading = _heading(table, column)
        is_result = has_test_statistics(table) and signed_columns(table)
        is_ranking = not heading and len(table.columns) <= 2
        if not (is_result or is_ranking) or (heading and not headers.named([heading], headers.IDENTIFIER)):
            return False
    cells = sample_of(table, column)
    return _are_genes(cells[cells != ""].unique().tolist(), annotations)


def _gene_table(table: Table, annotations: Annotations) -> Content:
    reading = usual_reading(table, annotations)
    named = headers.named(table.columns, headers.SYMBOL, headers.IDENTIFIER, headers.SYNONYM)
    measured = measured_columns(table, reading.genes)
    if reading.by_statistics:
        return Content.MARKERS if reading.has_markers else Content.RESULT
    if headers.named(named, headers.SYNONYM) and headers.named(table.columns, headers.ORGANISM):
        return Content.IDENTIFIERS  # NCBI's gene_info
    if len(measured) > 1 or _has_subjects(table):
        return Content.UNKNOWN  # genes to annotate, or the rows of a matrix
    if len(named) > 1 and not (measured or reading.classes) and len(table) >= _GENOME:
        return Content.IDENTIFIERS
    if reading.classes and reading.classes[0] not in measured:
        return Content.CLASSES
    if not measured:
        return Content.LISTS if table.sheets else Content.LIST
    with suppress(Question):  # the reader asks it again
        if numbered_outcome_kind(table.loose_numbers(measured[0]), measured[0]) == "numbers":
            return Content.RANKED
    return Content.CLASSES


def _has_measurements(table: Table) -> bool:
    """Whether it has an outcome and features. Names with one or two values each may be unknown genes."""
    if not table.has_header or len(table.columns) < 2:
        return False
    if not (guess_outcome(table) or any(holds_numbers(table, column) for column in table.columns)):
        return False
    names = guess_names(table)
    if names is None or headers.named([names], headers.SAMPLE):
        return len(table.columns) > (2 if names else 1)
    return len(table.columns) > _FEW_COLUMNS and not has_test_statistics(table)
