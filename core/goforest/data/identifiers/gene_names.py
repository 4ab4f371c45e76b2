"""Files that name genes without annotating them: NCBI's gene_info, GPI, and tables such as BioMart's."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from goforest.data.annotations.go_tables import genes_from_table
from goforest.data.annotations.organisms import describe_taxon, usual_taxon
from goforest.data.annotations.records import ID, SYNONYM, Annotations, alias_table, gene_table, link_table
from goforest.data.dataset import Source
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.files import FileLike, InputFile
from goforest.io.kinds import TABLES, require_kind
from goforest.io.tables import Table, read_table
from goforest.io.text import split_cells
from goforest.phrases import some

_GENE_INFO = {"taxid", "geneid", "symbol", "locustag", "synonyms", "dbxrefs"}
_OPTIONAL = ("description", "typeofgene", "symbolfromnomenclatureauthority")
_GPI_1 = ("db", "id", "symbol", "name", "synonyms", "kind", "taxon", "parent", "xrefs")
_GPI_2 = ("id", "symbol", "name", "synonyms", "type", "taxon", "parent", "protein", "members", "xrefs")
_MAIN_TAXON = 0.9  # of the rows; a species' file also has a few for its subspecies


def read_gene_names(file: FileLike, taxa: Collection[str] = ()) -> Annotations:
    """Genes and their identifiers, with no links. Of a file with several species, those of `taxa`."""
    file = InputFile.of(file)
    wanted = "a table of identifiers (NCBI's gene_info, GPI, or a table such as BioMart's)"
    if require_kind(file, ("gpi", *TABLES), wanted) == "gpi":
        genes, aliases = _gpi(file, taxa)
    elif set(map(headers.key, (table := read_table(file)).columns)) >= _GENE_INFO:
        genes, aliases = _gene_info(table, taxa)
    else:
        genes, aliases = genes_from_table(table)
    return Annotations(genes, aliases, link_table(np.zeros(0, int), []), Source("Identifiers", file.name))


def _gene_info(table: Table, taxa: Collection[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = pd.DataFrame({headers.key(column): table.text(column) for column in table.columns})
    rows = rows.reindex(columns=[*_GENE_INFO, *_OPTIONAL], fill_value="").replace("-", "")
    rows = rows.rename(columns={"taxid": "taxon", "geneid": "id"})
    # NEWENTRY is NCBI's placeholder for genes that it has yet to list.
    rows = _of_taxa(
        rows[(rows["symbol"] != "NEWENTRY") & (rows["typeofgene"] != "biological-region")], taxa, table.name
    )
    official = rows["symbolfromnomenclatureauthority"]
    symbols = official.where(official != "", rows["symbol"])
    aliases = alias_table(
        (_references(rows["dbxrefs"]), ID),
        (rows["locustag"], ID),
        (rows["locustag"].str.replace("^(?:CELE|Dmel)_", "", regex=True), SYNONYM),
        (rows["symbol"], SYNONYM),
        (split_cells(rows["synonyms"], r"\|"), SYNONYM),
    )
    return gene_table(rows["id"], symbol=symbols, name=rows["description"], kind=rows["typeofgene"]), aliases


def _gpi(file: InputFile, taxa: Collection[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    fields = _GPI_2 if any(re.match(r"!\s*gpi-version:\s*2", line) for line in file.head) else _GPI_1
    lines = [line.split("\t") for line in file.lines() if line.strip() and not line.startswith("!")]
    if not lines or any(len(cells) <= fields.index("taxon") for cells in lines):
        raise InputError(
            f"{file.name} lacks rows with the tab-separated columns of a GPI file. Is it cut off?"
        )
    rows = pd.DataFrame(lines).reindex(columns=range(len(fields)), fill_value="").set_axis(fields, axis=1)
    rows = rows.fillna("").astype("str").apply(lambda cells: cells.str.strip(' "'))
    if "db" in rows:
        rows["id"] = rows["db"] + ":" + rows["id"]
    rows = _of_taxa(rows.assign(taxon=rows["taxon"].str.replace(r"\D", "", regex=True)), taxa, file.name)
    # A transcript or protein that names its gene is one more name of that gene.
    is_product = rows["parent"].isin(rows["id"][rows["parent"] == ""])
    genes = rows[~is_product].reset_index(drop=True)
    rows.index = pd.Index(genes["id"]).get_indexer(rows["parent"].where(is_product, rows["id"]))
    aliases = alias_table(
        (_references(pd.concat([rows["id"], rows["xrefs"]])), ID),
        (split_cells(rows["synonyms"], r"\|"), SYNONYM),
    )
    return gene_table(
        genes["id"], symbol=genes["symbol"], name=genes["name"], kind=genes.get("kind", "")
    ), aliases


def _references(cells: pd.Series) -> pd.Series:
    """Each DATABASE:ID, and the ID alone unless it is a number, which could be any database's."""
    whole = split_cells(cells, r"\|")
    bare = whole.str.replace(r"^[^:]*:", "", regex=True)
    return pd.concat([whole, bare[~bare.str.isdigit()]])


def _of_taxa(rows: pd.DataFrame, taxa: Collection[str], name: str) -> pd.DataFrame:
    rows = rows[rows["id"] != ""]
    own = rows["taxon"].map(usual_taxon)
    sizes = own.value_counts()
    if not taxa and len(rows) and sizes.iloc[0] >= _MAIN_TAXON * len(rows):
        taxa = sizes.index[:1]
    if not own.isin(list(taxa)).any():
        wanted = f"taxon {some(map(describe_taxon, sorted(taxa)))}" if len(taxa) else "one species"
        raise InputError(
            f"{name} has genes of {some(map(describe_taxon, sizes.index), 6) or 'no taxon'}. Give one for {wanted}.",
            "identifiers",
        )
    return rows[own.isin(list(taxa))].drop_duplicates("id", ignore_index=True)
