"""Make the built-in ontology and human annotations from Bioconductor's SQLite files.

apt-get download r-bioc-go.db r-bioc-org.hs.eg.db
for deb in r-bioc-*.deb; do dpkg -x "$deb" bioc; done
python scripts/make_builtin_data.py $(find bioc -name GO.sqlite) $(find bioc -name org.Hs.eg.sqlite) hgnc.tsv

hgnc.tsv is HGNC's table of approved symbols, with the columns symbol and ensembl_id or ensembl_gene_id.
"""

import json
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import click
import pandas as pd

from goforest.data.annotations.records import ID, SYMBOL, SYNONYM, alias_table
from goforest.data.builtin import FOLDER

TERMS = """
    SELECT go_id AS term, term AS name, ontology AS aspect, definition, 0 AS obsolete, '' AS replaced_by
        FROM go_term WHERE go_id LIKE 'GO:%'
    UNION ALL SELECT go_id, term, ontology, definition, 1, '' FROM go_obsolete
    UNION ALL SELECT secondary, term, ontology, '', 1, go_id
        FROM go_synonym JOIN go_term USING (_id) WHERE like_go_id
    ORDER BY 1
"""
EDGES = """
    SELECT child.go_id AS child, parent.go_id AS parent,
           CASE relationship_type WHEN 'isa' THEN 'is_a' ELSE 'part_of' END AS relation
    FROM (SELECT * FROM go_bp_parents UNION SELECT * FROM go_mf_parents UNION SELECT * FROM go_cc_parents) e
    JOIN go_term child ON child._id = e._id JOIN go_term parent ON parent._id = e._parent_id
    WHERE relationship_type IN ('isa', 'part of') AND parent.go_id LIKE 'GO:%' ORDER BY 1, 2
"""
# NCBI lists some diseases as genes of unknown type, under the symbol of a real gene such as HBD.
GENES = """
    SELECT _id, gene_id AS id, symbol, gene_name AS name, gene_type AS kind
    FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id)
    WHERE gene_type != 'biological-region' AND NOT (gene_type = 'unknown' AND symbol IN (
        SELECT symbol FROM gene_info JOIN genetype USING (_id) WHERE gene_type != 'unknown'
    )) ORDER BY _id
"""
# NCBI and Ensembl each map their IDs to the other's. A pair that they agree on outranks the other pairs.
ALIASES = f"""
    WITH agreed AS (SELECT * FROM ncbi2ensembl INTERSECT SELECT * FROM ensembl2ncbi)
    SELECT _id, identifier, MIN(rank) AS rank FROM (
        SELECT _id, ensembl_id AS identifier, {ID} AS rank FROM ensembl
            WHERE (_id, ensembl_id) IN agreed OR ensembl_id NOT IN (SELECT ensembl_id FROM agreed)
        UNION SELECT _id, uniprot_id, {ID} FROM uniprot
        UNION SELECT _id, accession, {ID} FROM refseq WHERE accession GLOB 'N[MR]_*'
        UNION SELECT _id, alias_symbol, {SYNONYM} FROM alias JOIN gene_info USING (_id)
            WHERE alias_symbol != symbol
    ) GROUP BY 1, 2 ORDER BY 1, 2
"""
LINKS = """
    SELECT _id, go_id AS term, evidence
    FROM (SELECT * FROM go_bp UNION SELECT * FROM go_mf UNION SELECT * FROM go_cc) ORDER BY 1, 2, 3
"""


def query(database: Path, sql: str) -> pd.DataFrame:
    with closing(sqlite3.connect(database)) as connection:
        return pd.read_sql(sql, connection).fillna("")


def metadata(database: Path, name: str) -> str:
    return str(query(database, "SELECT * FROM metadata").set_index("name").at[name, "value"])


def by_gene_row(table: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """Replace SQLite's gene key with the gene's row number."""
    rows = pd.Index(genes["_id"]).get_indexer(table["_id"]).astype("int32")
    return table.drop(columns="_id").assign(gene=rows)[rows >= 0]


def approved_symbols(hgnc: Path, genes: pd.DataFrame, aliases: pd.DataFrame) -> pd.Series:
    """By row, the approved symbols of the genes that NCBI calls otherwise, such as MT-CO2 for COX2."""
    approved = pd.read_csv(hgnc, sep="\t", dtype=str, keep_default_na=False, comment="#")
    approved = approved.rename(columns={"ensembl_gene_id": "ensembl_id"})
    pairs = approved[~approved["symbol"].isin(genes["symbol"])].merge(
        aliases[aliases["rank"] == ID], left_on="ensembl_id", right_on="identifier"
    )
    pairs = pairs[~genes["symbol"].isin(approved["symbol"]).to_numpy()[pairs["gene"]]]
    pairs = pairs[~pairs.duplicated("symbol", keep=False) & ~pairs.duplicated("gene", keep=False)]
    return pairs.set_index("gene")["symbol"]


@click.command(help=__doc__)
@click.argument("go", type=click.Path(exists=True, path_type=Path))
@click.argument("human", type=click.Path(exists=True, path_type=Path))
@click.argument("hgnc", type=click.Path(exists=True, path_type=Path))
def main(go: Path, human: Path, hgnc: Path) -> None:
    genes = query(human, GENES)
    aliases = by_gene_row(query(human, ALIASES), genes)
    renamed = approved_symbols(hgnc, genes, aliases)
    former = alias_table((genes["symbol"][renamed.index], SYMBOL))
    genes.loc[renamed.index, "symbol"] = renamed
    tables = {
        "go_terms": query(go, TERMS).astype({"obsolete": bool}).drop_duplicates("term"),
        "go_edges": query(go, EDGES),
        "human_genes": genes.drop(columns="_id"),
        "human_aliases": pd.concat([aliases, former]).astype({"rank": "int8"}),
        "human_links": by_gene_row(query(human, LINKS), genes).astype(
            {"term": "category", "evidence": "category"}
        ),
    }
    for name, table in tables.items():
        table.to_parquet(FOLDER / f"{name}.parquet", index=False, compression="zstd", compression_level=19)
    releases = {
        "go": metadata(go, "GOSOURCEDATE"),
        "human": datetime.strptime(metadata(human, "GOEGSOURCEDATE"), "%Y-%b%d").date().isoformat(),
    }
    (FOLDER / "releases.json").write_text(json.dumps(releases) + "\n")


if __name__ == "__main__":
    main()
