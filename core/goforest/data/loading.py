"""From file names and options to a dataset: the command line's DATA options, as one function."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import pandas as pd

from goforest.data.annotations.choosing import choose_annotations
from goforest.data.annotations.records import Annotations
from goforest.data.build import build_dataset
from goforest.data.dataset import Dataset
from goforest.data.examples import credited, example_table, load_example, titled
from goforest.data.features import TermFilters
from goforest.data.identifiers.species import identifier_columns, recognise_species
from goforest.data.labels.differential import Scale
from goforest.data.labels.gene_lists import labels_from_lists, read_gene_list
from goforest.data.labels.groups import ListsAs
from goforest.data.labels.label_table import LabelOptions
from goforest.data.labels.sources import open_labels
from goforest.data.labels.tables import labels_from_table
from goforest.data.labels.universe import BACKGROUNDS
from goforest.data.matrix.features import MissingRule
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.data.ontology.obo import read_ontology
from goforest.data.outcomes import OutcomeKind
from goforest.errors import InputError
from goforest.io.files import FileLike
from goforest.io.tables import Table, read_table

_FILTERS = tuple(field.name for field in fields(TermFilters))
_ANNOTATIONS = ("annotations", "organism", "pathways", "identifiers")
_ANNOTATION_FILE = ("taxon", "annotation_gene_column", "annotation_sheet")
_GROUPS = ("lists_as", "group", "rename_group")
_GENES = (
    *_ANNOTATIONS,
    "ontology",
    "background",
    "min_class_size",
    *_GROUPS,
    *_FILTERS,
    *_ANNOTATION_FILE,
)
_OUTCOME = tuple(name for name in LabelOptions._fields if name != "gene_column")
_MATRIX = ("outcome", "event", "task", "gene_column", "drop", "missing", "min_class_size")
# The options that go with each source of genes.
_OPTIONS = {
    "example": (*_GENES, *_OUTCOME),
    "matrix": (*_MATRIX, "ontology", "sheet", "where"),
    "labels": (*_GENES, *_OUTCOME, "gene_column", "sheet", "where"),
    "lists": (*_GENES, "sheet", "gene_column"),
}


def load_dataset(
    *,
    example: str | None = None,
    labels: Any = None,
    lists: Mapping[str, FileLike | Iterable[str]] | None = None,
    matrix: FileLike | None = None,
    background: FileLike | Iterable[str] | None = None,
    sheet: str | None = None,
    gene_column: str | None = None,
    outcome: str | None = None,
    event: str | None = None,
    task: OutcomeKind | None = None,
    where: Sequence[str] | None = None,
    drop: Sequence[str] | None = None,
    missing: MissingRule | None = None,
    de_effect_column: str | None = None,
    de_fdr_column: str | None = None,
    de_scale: Scale | None = None,
    de_fdr: float | None = None,
    de_log_fold: float | None = None,
    lists_as: ListsAs | None = None,
    group: Sequence[str] | None = None,
    rename_group: Mapping[str, str] | None = None,
    annotations: FileLike | Sequence[FileLike] | None = None,
    organism: str | None = None,
    pathways: Sequence[str] | None = None,
    identifiers: FileLike | None = None,
    taxon: str | int | None = None,
    annotation_gene_column: str | None = None,
    annotation_sheet: str | None = None,
    ontology: FileLike | None = None,
    relations: Sequence[str] | None = None,
    evidence: Sequence[str] | None = None,
    without_evidence: Sequence[str] | None = None,
    without_qualifiers: Sequence[str] | None = None,
    aspects: Sequence[str] | None = None,
    min_genes: int | None = None,
    max_genes: int | None = None,
    min_class_size: int | None = None,
) -> Dataset:
    """Build a dataset from one of `example`, `labels`, `lists` or `matrix`.

    A column is a name, in any case, or a number from 1. What is left out is recognised or has a default.

    Parameters
    ----------
    example : {"pbmc3k", "mammary", "androgen", "paper"}, optional
        An example. All but "paper" take further options.
    labels : path, DataFrame, Series or AnnData, optional
        A gene and class table, the result of a test such as DESeq2's, markers, or a ranked or plain list.
    lists : mapping, optional
        For each class, a file or its identifiers.
    matrix : path, optional
        A ready matrix: ARFF, CSV, TSV, Excel or Parquet.
    background : path, identifiers or {"annotated", "protein-coding", "none"}, optional
        Its unlabelled genes are one more class. By default only lists and tables of one class get one.
    sheet : str, optional
        The sheet of a workbook.
    gene_column : str, optional
        The column that names the genes or rows.
    outcome : str, optional
        The column of classes, numbers or survival times.
    event : str, optional
        For survival in a matrix, the column that marks observed events, or ``"COLUMN=VALUE"``.
    task : {"classes", "numbers"}, optional
        How to read a numeric outcome. For a result, "numbers" takes the log2 fold change.
    where : sequence of str, optional
        Conditions that rows must meet, such as ``"organism=Mus musculus"`` or ``"padj<0.1"``.
    drop : sequence of str, optional
        Columns of a matrix to leave out.
    missing : {"fill", "drop-rows", "refuse"}, default "fill"
        What to do about the empty cells of a matrix.
    de_effect_column, de_fdr_column : str, optional
        A result's fold change and its FDR, or "none" to do without.
    de_scale : {"log2", "ln", "log10", "linear"}, optional
        The scale of the fold change.
    de_fdr : float, default 0.05
        Up and down have an FDR below this.
    de_log_fold : float, default 1
        Up and down have a log2 fold change of at least this size. For markers, the default is 0.25.
    lists_as : {"groups", "classes"}, optional
        Whether each list is compared with the background, or with the others. Lists that overlap are groups.
    group : sequence of str, optional
        The groups to keep, of an input with several comparisons.
    rename_group : mapping, optional
        For a group's name, the one to show in its place.
    annotations : path or sequence of paths, optional
        GAF, GPAD, gene2go, GMT, or a table with GO IDs; or the built-in "go", "reactome" or "hallmark". Several
        are mixed. By default, the built-in GO annotations of the species that the identifiers show.
    organism : str, optional
        A model organism, such as "mouse", whose current annotations and GO are downloaded.
    pathways : sequence of {"reactome", "hallmark"}, optional
        Built-in pathways to add, for human or mouse.
    identifiers : path, optional
        Further names for the annotated genes: NCBI's gene_info, GPI, or a table such as BioMart's.
    taxon : str or int, optional
        The species to take from gene2go or a GAF: an NCBI number, a model organism, or "all".
    annotation_gene_column, annotation_sheet : str, optional
        The gene column and the sheet of an annotation table.
    ontology : path, optional
        An OBO file. By default, the built-in GO.
    relations : sequence of str, default ("is_a", "part_of")
        The edges that annotations are propagated over.
    evidence, without_evidence : sequence of str, optional
        The evidence codes or groups to use, and to leave out. By default, all but ND are used.
    without_qualifiers : sequence of str, optional
        Of acts_upstream_of, contributes_to and colocalizes_with, those to leave out; "weak" is all three.
    aspects : sequence of str, default ("BP", "MF", "CC")
        The aspects of GO to use.
    min_genes : int, default 10
        Terms with fewer of the dataset's genes are dropped.
    max_genes : int, optional
        Terms with more are dropped.
    min_class_size : int, optional
        Smaller classes are left out. By default 10 to 30, by the size of the others.

    Returns
    -------
    Dataset
        Its `report` says what became of every gene and term. Of several comparisons this is the first, and its
        `groups` holds them all.

    Raises
    ------
    InputError
        If the input cannot be used, or an option does not apply to it. A `Question` if it is ambiguous.

    Examples
    --------
    >>> repair = ["BRCA1", "BRCA2", "RAD51", "ATM", "XRCC1"]
    >>> glycolysis = ["HK1", "PFKM", "ALDOA", "GAPDH", "PKM"]
    >>> dataset = load_dataset(lists={"repair": repair, "glycolysis": glycolysis}, background="none", min_genes=3)
    >>> dataset.X.shape[0], dataset.task
    (10, 'classes')
    """
    given = {name: value for name, value in locals().items() if value is not None}
    _require_fitting(given)
    if example is not None and len(given) == 1:
        return load_example(example)
    graph = None if ontology is None else read_ontology(ontology)
    if matrix is not None:
        columns = open_matrix(matrix, sheet=sheet)
        if isinstance(columns, Table):
            columns = columns.where(where or ())
        elif stray := _part(given, ("where", "sheet")):
            raise InputError("An ARFF file has no sheets, and takes no row filter.", *stray)
        return matrix_dataset(columns, graph, **_part(given, _MATRIX))

    # These come first, so that a slip in them does not wait for a download.
    filters = TermFilters(**_part(given, _FILTERS))
    table = None if labels is None else open_labels(labels, sheet).where(where or ())
    if example is not None:
        table = example_table(example)
    if lists is not None:
        lists = {name: part if isinstance(part, FileLike) else list(part) for name, part in lists.items()}
    known, current = choose_annotations(
        lambda: _species(table, lists or {}, sheet, gene_column),
        **_part(given, _ANNOTATIONS),
        taxon=None if taxon is None else str(taxon),
        gene_column=annotation_gene_column,
        sheet=annotation_sheet,
    )
    graph = graph or current
    is_keyword = isinstance(background, str) and background in BACKGROUNDS
    rest = (
        given.get("background")
        if background is None or is_keyword
        else _genes(background, known, any_table=True)
    )
    if lists is not None:
        genes = {
            name: _genes(part, known, sheet=sheet, gene_column=gene_column) for name, part in lists.items()
        }
        classes = labels_from_lists(genes, " and ".join(genes) if len(genes) < 3 else "Gene lists")
    else:
        options = LabelOptions(**_part(given, LabelOptions._fields))
        assert table is not None
        classes = labels_from_table(table, known, options)
        if example is not None:
            classes = credited(classes, example)
    dataset = build_dataset(
        classes,
        known,
        graph,
        background=rest,
        filters=filters,
        min_class_size=min_class_size,
        **_part(given, _GROUPS),
    )
    return dataset if example is None else titled(dataset, example)


def _require_fitting(given: dict[str, Any]) -> None:
    """Refuse an option that does not apply, so that none is silently ignored."""
    sources = [source for source in _OPTIONS if source in given]
    if len(sources) != 1:
        text = "Give one of an example, a table of labels, gene lists or a matrix."
        raise InputError(text, *_OPTIONS, example="androgen")
    allowed = _OPTIONS[sources[0]] if given.get("example") != "paper" else ()
    if stray := [name for name in given if name not in (*sources, *allowed)]:
        raise InputError(
            "An option does not go with this kind of input. Leave out one of the two.", stray[0], *sources
        )
    if "annotations" not in given and (stray := list(_part(given, _ANNOTATION_FILE))):
        raise InputError("An option is for an annotation file, and none was given.", stray[0], "annotations")


def _part(options: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _species(
    table: Table | None,
    lists: Mapping[str, FileLike | Iterable[str]],
    sheet: str | None,
    gene_column: str | None,
) -> str:
    columns = [] if table is None else identifier_columns(table, gene_column)
    for part in lists.values():
        if isinstance(part, FileLike):
            columns += identifier_columns(read_table(part, sheet=sheet), gene_column)
        else:
            columns.append(pd.Series([str(gene) for gene in part], dtype="str"))
    return recognise_species(columns)


def _genes(given: FileLike | Iterable[str], annotations: Annotations, **reading: Any) -> Sequence[str]:
    """The identifiers of a list or a file. See `read_gene_list` for the options."""
    if isinstance(given, FileLike):
        return read_gene_list(given, annotations, **reading)
    return [str(gene) for gene in given]
