"""Labels from a table of genes, by the first label format that recognises it."""

from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.annotations.records import Annotations
from goforest.data.labels.formats.lists import read_lists, read_one_list
from goforest.data.labels.formats.outcome_column import read_outcome_column
from goforest.data.labels.formats.results import read_result
from goforest.data.labels.label_table import LabelOptions, LabelTable
from goforest.data.labels.records import Labels, check_count
from goforest.data.outcomes import unify_spellings
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.tables import Table
from goforest.phrases import some

# Tried in this order, so a more particular format goes first. What none takes is one list.
FORMATS = [read_lists, read_result, read_outcome_column]


def labels_from_table(table: Table, annotations: Annotations, options: LabelOptions | None = None) -> Labels:
    """Labels from a gene and class table, the result of a test, or a list."""
    options = options or LabelOptions()
    check_count(len(table))
    _require_one_organism(table, frozenset() if options.gene_column else annotations.taxa)
    outcome = table.find(options.outcome) if options.outcome else None
    if options.say_result and (outcome or options.one_list):
        raise InputError(
            f"The effect, the FDR and their thresholds apply to a result, and {table.name} is being read as "
            f"{f'its column {outcome}' if outcome else 'one list'}."
        )
    given = LabelTable(table, annotations, options._replace(outcome=outcome))
    return next((labels for read in FORMATS if (labels := read(given))), None) or read_one_list(given)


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
