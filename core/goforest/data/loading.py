"""From file names and options to a dataset: the command line's DATA options, as one function."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from goforest.data.annotations.current import current_annotations
from goforest.data.annotations.reading import read_annotations
from goforest.data.annotations.records import Annotations
from goforest.data.build import build_dataset
from goforest.data.builtin import builtin_annotations
from goforest.data.dataset import Dataset
from goforest.data.examples import EXAMPLES, androgen_labels, load_example
from goforest.data.features import TermFilters
from goforest.data.labels.gene_lists import labels_from_lists, read_gene_list
from goforest.data.labels.records import Labels
from goforest.data.labels.tables import ResultOptions, labels_from_table
from goforest.data.labels.universe import BACKGROUNDS
from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.data.ontology.graph import Ontology
from goforest.data.ontology.obo import read_ontology
from goforest.errors import InputError
from goforest.io.files import FileLike
from goforest.io.tables import Table, read_table

_FILTERS = tuple(field.name for field in fields(TermFilters))
_ANNOTATION_FILE = ("taxon", "annotation_gene_column", "annotation_sheet")
_GENES = ("annotations", "organism", "ontology", "background", "min_class_size", *_FILTERS, *_ANNOTATION_FILE)
_RESULT = tuple(f"de_{name}" for name in ResultOptions._fields)
_OUTCOME = ("outcome", "task", *_RESULT)
_MATRIX = ("outcome", "event", "task", "gene_column", "drop", "missing", "min_class_size")
# The options that go with each source of genes.
_OPTIONS = {
    "example": (*_GENES, *_OUTCOME),
    "matrix": (*_MATRIX, "ontology", "sheet", "where"),
    "labels": (*_GENES, *_OUTCOME, "gene_column", "sheet", "where"),
    "lists": (*_GENES, "sheet", "gene_column"),
}


def load_dataset(**options: Any) -> Dataset:
    """A dataset from one of `example`, `matrix`, `labels` (a file) or `lists` (class name to file or list).

    The other keywords are the command line's DATA options, with `_` for `-`:

        load_dataset(labels="genage.csv", where=["organism=Mus musculus"], organism="mouse")
        load_dataset(lists={"hits": ["TP53", "BRCA1", ...]}, without_evidence=["IEA"])

    An option that does not apply is an error, so that none is silently ignored.
    """
    options = {name: value for name, value in options.items() if value is not None}
    chosen = [source for source in _OPTIONS if source in options]
    if len(chosen) != 1:
        raise InputError(
            "Give one of --example, --labels, --list or --matrix. To try it out: --example androgen."
        )
    source, given = chosen[0], options.pop(chosen[0])
    allowed = () if source == "example" and given != "androgen" else _OPTIONS[source]
    if stray := [name for name in options if name not in allowed]:
        raise InputError(
            f"{_flag(stray[0])} does not go with {_flag(source)}{'' if allowed else f' {given}'}."
        )
    if source == "example" and not options:
        return load_example(given)
    if source == "matrix":
        return _from_matrix(given, options)

    filters = TermFilters(**_part(options, _FILTERS))
    table = None
    if source == "labels":  # read first: a slip here should not wait for a download
        table = read_table(given, sheet=options.get("sheet")).where(options.get("where", ()))
    annotations, ontology = _annotations(options)
    background = options.get("background")
    if background is not None and background not in BACKGROUNDS:
        background = _genes(background, annotations)
    return build_dataset(
        _labels(table, given, options, annotations),
        annotations,
        ontology,
        background=background,
        filters=filters,
        min_class_size=options.get("min_class_size"),
        name=EXAMPLES[given].title if source == "example" else None,
    )


def _flag(name: str) -> str:
    return "--list" if name == "lists" else f"--{name.replace('_', '-')}"


def _part(options: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}


def _from_matrix(file: FileLike, options: dict[str, Any]) -> Dataset:
    matrix = open_matrix(file, sheet=options.get("sheet"))
    if isinstance(matrix, Table):
        matrix = matrix.where(options.get("where", ()))
    elif "where" in options or "sheet" in options:
        raise InputError("--where and --sheet do not go with an ARFF file.")
    ontology = read_ontology(options["ontology"]) if "ontology" in options else None
    return matrix_dataset(matrix, ontology, **_part(options, _MATRIX))


def _annotations(options: dict[str, Any]) -> tuple[Annotations, Ontology | None]:
    if "organism" in options and "annotations" in options:
        raise InputError("Give --organism or --annotations, not both.")
    if "annotations" not in options and (stray := list(_part(options, _ANNOTATION_FILE))):
        raise InputError(f"{_flag(stray[0])} goes with --annotations.")
    ontology = read_ontology(options["ontology"]) if "ontology" in options else None
    if "organism" in options:
        annotations, current = current_annotations(options["organism"])
        return annotations, ontology or current
    if "annotations" not in options:
        return builtin_annotations(), ontology
    taxon, gene_column, sheet = map(options.get, _ANNOTATION_FILE)
    taxon = None if taxon is None else str(taxon)
    return read_annotations(
        options["annotations"], taxon=taxon, gene_column=gene_column, sheet=sheet
    ), ontology


def _genes(
    given: FileLike | Sequence[str], annotations: Annotations, *, any_table: bool = True, **reading: Any
) -> Sequence[str]:
    """The identifiers of a list or a file. See `read_gene_list` for the options."""
    if isinstance(given, str | Path) or not hasattr(given, "__iter__"):
        return read_gene_list(given, annotations, any_table=any_table, **reading)
    return [str(gene) for gene in given]


def _labels(table: Table | None, given: Any, options: dict[str, Any], annotations: Annotations) -> Labels:
    if isinstance(given, Mapping):
        columns = _part(options, ("sheet", "gene_column"))
        lists = {
            name: _genes(genes, annotations, any_table=False, **columns) for name, genes in given.items()
        }
        return labels_from_lists(lists, " and ".join(lists) if len(lists) < 3 else "Gene lists")
    reading = _part(options, ("gene_column", "outcome", "task"))
    reading |= {name.removeprefix("de_"): value for name, value in _part(options, _RESULT).items()}
    return androgen_labels(**reading) if table is None else labels_from_table(table, annotations, **reading)
