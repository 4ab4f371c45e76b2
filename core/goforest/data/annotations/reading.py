"""Reading annotations from a file of any supported kind."""

from goforest.data.annotations.associations import EVERY_TAXON, read_associations
from goforest.data.annotations.gmt import read_gmt
from goforest.data.annotations.go_tables import annotations_from_table
from goforest.data.annotations.organisms import ORGANISMS, find_organism
from goforest.data.annotations.records import Annotations
from goforest.data.identifiers.lending import with_builtin_names
from goforest.errors import InputError
from goforest.io.files import FileLike, InputFile
from goforest.io.kinds import TABLES, looks_like_gmt, require_kind
from goforest.io.tables import read_table

_STREAMED = ("gaf", "gpad", "gene2go")


def read_annotations(
    file: FileLike, *, taxon: str | None = None, gene_column: str | None = None, sheet: str | None = None
) -> Annotations:
    """Read GAF, GPAD, gene2go, GMT, or any table with a gene column and GO IDs in its cells.

    taxon: for GAF and gene2go, an NCBI taxon number, a model organism's name, or `all`.
    gene_column, sheet: for a table, where these cannot be told.
    """
    file = InputFile.of(file)
    wanted = "an annotation file (GAF, GPAD, gene2go, GMT, or a table with GO IDs)"
    kind = require_kind(file, (*_STREAMED, "gmt", *TABLES), wanted)
    kind = "gmt" if kind == "table" and not gene_column and looks_like_gmt(file) else kind
    if kind not in TABLES and (gene_column or sheet):
        raise InputError(
            f"{file.name} is a {kind.upper()} file, which has no sheet or gene column to choose."
        )
    if kind in _STREAMED:
        if taxon and not taxon.isdecimal() and taxon != EVERY_TAXON:
            taxon = ORGANISMS[find_organism(taxon)].taxon
        annotations = read_associations(file, kind, taxon)
    elif taxon:
        raise InputError(f"{file.name} is neither GAF nor gene2go, so it names no taxon to filter by.")
    elif kind == "gmt":
        annotations = read_gmt(file)
    else:
        annotations = annotations_from_table(read_table(file, sheet=sheet), gene_column)
    return with_builtin_names(annotations)
