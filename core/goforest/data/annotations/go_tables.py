"""Any table with a gene column and GO IDs in its cells: BioMart, UniProt, eggNOG-mapper, PANNZER and the like."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.data.annotations.evidence import EVIDENCE_CODES
from goforest.data.annotations.records import (
    ID,
    NEGATED,
    SYMBOL,
    SYNONYM,
    Annotations,
    alias_table,
    gene_table,
    link_table,
    row_notes,
)
from goforest.data.dataset import Source
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.tables import NEARLY_ALL, Table
from goforest.io.text import matches, split_cells, to_arrow
from goforest.phrases import some

_GO_NUMBER = r"(?i)GO[:_] ?(\d{7})\b"
_NEGATION = r"(?:does_)?(?:NOT|[Nn]ot)(?:[| _][a-z_,|]+)?"
_QUALIFIER = re.compile(r"(go)?(term)?(qualifiers?|relation(ship)?|negat(ion|ed)|not)")
_VAGUE = ("accession", "id")  # InterProScan's bare `accession` is that of a domain
# Columns that mention GO IDs without annotating the gene to them.
_ASIDE = re.compile(r".*(withfrom|extension|definition|comment|parent|ancestor).*|with|notes?|remarks?")
_GO_COLUMN = re.compile(r"go(term)?(id|number|accession)s?")
_LOCUS = re.compile(r"locus(name|identifier)|qpid")  # Phytozome, TAIR and PANNZER
# Columns that name a gene's products, of which it may have several.
_PRODUCT = re.compile(
    r"(ensembl)?((transcript|isoform|mrna|peptide)(stable)?(name|id)?|protein(stable)?id)(version)?|pacid"
)
_GENE_NAMES = (headers.IDENTIFIER, _LOCUS, headers.SYMBOL, _PRODUCT)  # the likeliest gene column first
# BioMart's names for other databases' IDs, such as UniProtKB/Swiss-Prot ID, and for microarray probes.
_OTHER_ID = re.compile(r"(?!go|.*(tax|ortholog|homolog|paralog)).+(id|accession|probe)s?")
# Columns that name another species' gene.
_RELATIVE = re.compile(r".*(hit|ortholog|homolog|arabi|blast).*")


def annotations_from_table(table: Table, gene_column: str | None = None) -> Annotations:
    """Every GO ID in a row annotates that row's gene, unless a cell of the row is a NOT qualifier."""
    table = _with_go_prefix(table)
    has_terms = np.asarray(pc.match_substring_regex(table.pool, _GO_NUMBER))
    places = [i for i in range(len(table.columns)) if has_terms[table.codes[:, i]].any()]
    aside = headers.named(table.columns, _ASIDE)
    go_places = [i for i in places if table.columns[i] not in aside] or places
    if not go_places:
        raise InputError(
            f"{table.name} has no GO IDs (such as GO:0006915) in any cell, so it cannot serve as annotations. "
            "Export it with a column of GO IDs, or give other gene sets as a GMT file."
        )
    others = [column for i, column in enumerate(table.columns) if i not in places]
    gene_column = table.find(gene_column) if gene_column else _gene_column(table, others)
    identifiers = table.text(gene_column)
    named = ~identifiers.isin(["", "-"]).to_numpy()
    gene_of_row, ids = pd.factorize(identifiers.where(named))

    negated = _negated(table)
    rows, terms = _terms_by_row(table, go_places, has_terms, named & ~negated)
    evidence_column = next((column for column in others if _holds_evidence(table, column)), None)
    evidence = pd.Categorical(table.text(evidence_column).str.upper())[rows] if evidence_column else None

    spare = [column for column in others if column != gene_column]
    genes, aliases, name_columns = _named_genes(table, gene_of_row, ids, spare, headers.IDENTIFIER)
    qualifier_columns = headers.named(others, _QUALIFIER)
    qualifiers = pd.Categorical(table.text(qualifier_columns[0]))[rows] if qualifier_columns else None

    used = some(dict.fromkeys([gene_column, *name_columns]), 8)
    text = f"In {table.name}, genes are named by {used}; GO IDs come from {some(table.columns[i] for i in go_places)}."
    annotating = len(np.unique(rows))
    skipped = {
        "without a gene ID": int((~named).sum()),
        NEGATED: int((named & negated).sum()),
        "without a GO ID": int((named & ~negated).sum()) - annotating,
        "outside the table, such as a title or a remark": len(table.left_out),
    }
    notes = [Note(text), *row_notes(table.name, annotating, skipped)]
    return Annotations(
        genes=genes,
        aliases=aliases,
        links=link_table(gene_of_row[rows], terms, evidence, qualifiers),
        source=Source("Annotations", table.name),
        notes=tuple(notes),
    )


def genes_from_table(table: Table) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The genes and aliases of a table that has a column for each kind of identifier."""
    if len(table.columns) < 2 or not headers.named(table.columns, *_GENE_NAMES):
        raise InputError(
            f"{table.name} needs two or more columns of identifiers, under names such as Gene stable ID and Gene name.",
            "identifiers",
        )
    gene_column = _gene_column(table, table.columns)
    gene_of_row, ids = pd.factorize(table.text(gene_column).mask(table.missing(gene_column)))
    spare = [column for column in table.columns if column != gene_column]
    return _named_genes(table, gene_of_row, ids, spare, headers.IDENTIFIER, _OTHER_ID)[:2]


def _named_genes(
    table: Table, gene_of_row: np.ndarray, ids: pd.Index, spare: list[str], *id_names: re.Pattern[str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The genes, their aliases, and those of the `spare` columns that gave any."""
    named = gene_of_row >= 0

    def names_in(column: str) -> pd.Series:
        cells = table.text(column).set_axis(gene_of_row)[named & ~table.missing(column)]
        return split_cells(cells[~cells.reset_index().duplicated().to_numpy()], r"[ ,;|]+")

    spare = [column for column in spare if headers.key(column) not in _VAGUE]
    symbol_columns = headers.named(spare, headers.SYMBOL)
    symbols = names_in(symbol_columns[0]) if symbol_columns else pd.Series([], dtype="str")
    symbols = symbols[~symbols.index.duplicated()]
    ranked = [(column, ID) for column in headers.named(spare, *id_names, _LOCUS, _PRODUCT)]
    ranked += [(column, SYMBOL) for column in symbol_columns[1:]]
    ranked += [(column, SYNONYM) for column in symbol_columns[:1] + headers.named(spare, headers.SYNONYM)]
    passed_over = {*dict(ranked), *headers.named(spare, _ASIDE, _RELATIVE)}
    ranked += [
        (column, SYNONYM)
        for column in spare
        if column not in passed_over and _tells_genes_apart(table.text(column)[named], gene_of_row[named])
    ]
    genes = gene_table(ids, symbol=symbols.reindex(range(len(ids)), fill_value="").array)
    aliases = alias_table(*((names_in(column), rank) for column, rank in ranked))
    return genes, aliases, [column for column, _ in ranked]


def _with_go_prefix(table: Table) -> Table:
    """PANNZER writes GO:0000902 as 0000902, in a column called goid, and a spreadsheet makes that 902."""
    for column in headers.named(table.columns, _GO_COLUMN):
        cells = table.text(column)
        if (bare := cells.str.fullmatch(r"\d{1,7}").to_numpy()).any():
            positions, numbers = pd.factorize(cells[bare])
            codes = table.codes.copy(order="F")
            codes[bare, table.columns.index(column)] = len(table.pool) + positions
            pool = pa.concat_arrays([table.pool, to_arrow("GO:" + numbers.str.zfill(7))])
            table = replace(table, codes=codes, pool=pool)
    return table


def _tells_genes_apart(cells: pd.Series, genes: np.ndarray) -> bool:
    """Whether a column holds identifiers, whatever it is called: every gene has some, and shares none."""
    if not cells[:100].str.fullmatch(r"[A-Za-z]\S*").all():
        return False
    return not pd.DataFrame({"gene": genes, "cell": cells}).drop_duplicates()["cell"].duplicated().any()


def _gene_column(table: Table, others: list[str]) -> str:
    """A column named like a gene ID, else the first of single words that does not merely number the rows.

    A column of genes goes before one of their products, so that a gene's transcripts count once.
    """
    id_columns = headers.named(others, *_GENE_NAMES)
    full = [column for column in (*id_columns, *others) if (table.text(column) != "").mean() > 0.5]
    products = headers.named(full, _PRODUCT)
    patchy = [column for column in headers.named(full, headers.SYMBOL) if table.missing(column).any()]
    full.sort(
        key=lambda column: (
            headers.key(column) in _VAGUE or column not in id_columns,
            column in patchy,
            column in products,
        )
    )
    for column in full:
        cells = table.text(column)
        counts_rows = column not in id_columns and cells[:50].tolist() in (
            [str(row + first) for row in range(min(50, len(cells)))] for first in (0, 1)
        )
        if cells.str.contains(" ").mean() < 0.5 and not (counts_rows and len(full) > 1):
            return column
    raise InputError(
        f"{table.name} has GO IDs, but no column of gene identifiers could be told. Choose one "
        f"from: {some(table.columns, 12)}.",
        "annotation_gene_column",
    )


def _negated(table: Table) -> np.ndarray:
    """The rows with NOT in a column of qualifiers. Elsewhere it may be a word, or three COG categories."""
    is_negation, negated = matches(table.pool, _NEGATION), np.zeros(len(table), bool)
    for place, column in enumerate(table.columns):
        if (found := is_negation[table.codes[:, place]]).any():
            cells = table.text(column)
            only_relations = (
                cells[~found].str.fullmatch("-|[a-z_]*").all() and cells.str.contains("NOT").any()
            )
            if only_relations or headers.named([column], _QUALIFIER):
                negated |= found
    return negated


def _holds_evidence(table: Table, column: str) -> bool:
    cells = table.text(column)[~table.missing(column)]
    return bool(len(cells)) and cells.str.upper().isin(EVIDENCE_CODES).mean() > NEARLY_ALL


def _terms_by_row(
    table: Table, places: list[int], has_terms: np.ndarray, usable: np.ndarray
) -> tuple[np.ndarray, pd.Categorical]:
    """A row number and a term for each GO ID in these columns. Each distinct cell is searched once."""
    rows, columns = np.nonzero(has_terms[table.codes[:, places]] & usable[:, None])
    distinct, cell_of = np.unique(table.codes[rows, np.array(places)[columns]], return_inverse=True)
    pattern = re.compile(_GO_NUMBER)
    found = pa.array(map(pattern.findall, table.pool.take(distinct).to_pylist()), pa.list_(pa.string()))
    codes, numbers = pd.factorize(pd.Series(found.flatten(), dtype="str"))
    of_cells = pa.ListArray.from_arrays(found.offsets, codes).take(cell_of)
    terms = pd.Categorical.from_codes(np.asarray(of_cells.flatten()), "GO:" + numbers)
    return rows[np.asarray(pc.list_parent_indices(of_cells))], terms
