"""Make the built-in ontology, genes, annotations and pathways from a folder of source files.

NOTICE.md, beside the built-in data, names each file and its origin. What the sources lack is carried over from the
present tables: human RefSeq accessions, former IDs and symbols, and the last parents of retired terms.
"""

import gzip
import json
import re
from pathlib import Path

import click
import pandas as pd

from goforest.data.annotations.records import ID, SYMBOL, SYNONYM, alias_table
from goforest.data.builtin import FOLDER
from goforest.data.ontology.graph import Ontology
from goforest.data.ontology.obo import read_ontology
from goforest.io.text import is_among, split_cells

FILES = {
    "go": "go-basic_2026-01-23.DERIVED.obo.gz",
    "human": "human_gene2go_2026-03-18.DERIVED.tsv.gz",
    "human genes": "human_ncbi_2026-03-18.DERIVED.tsv.gz",
    "hgnc": "human_hgnc_2026-06-25.DERIVED.tsv.gz",
    "mouse": "mouse_gene2go_2021.DERIVED.tsv.gz",
    "mouse genes": "Mus_musculus.gene_info_2023.gz",
    "mgi": "mouse_mgi_2026-06-25.DERIVED.tsv.gz",
    "rgd": "rat_rgd_2026-06-25.DERIVED.tsv.gz",
    "pathway names": "ReactomePathways.txt.gz",
    "pathway edges": "ReactomePathwaysRelation.txt.gz",
    "human reactome": "ReactomePathways_2025-09-02.gmt.gz",
    "mouse reactome": "m2.cp.reactome.v2026.1.Mm.symbols.gmt.gz",
    "human hallmark": "h.all.v2024.1.Hs.entrez.gmt.gz",
    "mouse hallmark": "mh.all.v2026.1.Mm.symbols.gmt.gz",
}
RELEASED = ("go", "human", "mouse", "human reactome", "mouse reactome", "human hallmark", "mouse hallmark")
CAPITALS = r"(?i)\b(dna|e2f|g2m|il2|il6|jak|stat\d|kras|mtorc1|myc|pi3k|akt|mtor|tgf|tnfa|nfkb|uv|wnt|v\d)\b"
Tables = dict[str, pd.DataFrame]


def read(path: Path, names: list[str] | None = None) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False, quoting=3, names=names)
    return table.replace("-", "")


def present(name: str) -> pd.DataFrame:
    return pd.read_parquet(FOLDER / f"{name}.parquet")


def rows_of(keys: pd.Series, column: pd.Series) -> pd.Series:
    """For each key, the index of the one row of `column` that holds it, or -1."""
    column = column[(column != "") & ~column.duplicated(keep=False)]
    return keys.map(pd.Series(column.index, column.array)).fillna(-1).astype("int32")


def go_tables(files: dict[str, Path]) -> Tables:
    go = read_ontology(files["go"])
    terms = go.terms
    former = present("go_edges")
    former = former[former["child"].isin(terms.index[terms["obsolete"]]) & former["parent"].isin(terms.index)]
    synonyms = []
    with gzip.open(files["go"], "rt", encoding="utf-8") as lines:
        for line in lines:
            if line.startswith("id: "):
                term = line[4:].strip()
            elif found := re.match(r'synonym: "(.*)" [A-Z]+ \[', line):
                synonyms.append((term, found[1].replace("\\", "")))
    return {
        "go_terms": terms.reset_index(),
        "go_edges": pd.concat([go.edges, former]).sort_values(["child", "parent"]),
        "go_synonyms": pd.DataFrame(synonyms, columns=["term", "synonym"]),
    }


def name_genes(
    ncbi: pd.DataFrame, official: pd.DataFrame, rows: pd.Series
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Genes and aliases from NCBI's genes and the nomenclature committee's, which are at `rows` of them or new.

    The committee's symbols and Ensembl IDs go before NCBI's, and a previous symbol before another gene's alias.
    """
    rows = rows.mask(rows.duplicated(keep=False), -1)
    is_new = rows < 0
    official = official.set_axis(rows.mask(is_new, len(ncbi) - 1 + is_new.cumsum()).to_numpy())
    new = official[is_new.to_numpy()]
    kinds = new["canonical_biotype"].replace("protein_coding", "protein-coding")
    added = pd.DataFrame({"id": new["source_id"], "symbol": new["symbol"], "name": "", "kind": kinds})
    genes = pd.concat([ncbi[added.columns], added])
    genes.loc[official.index, "symbol"] = official["symbol"]
    # NCBI lists some diseases and withdrawn genes under the symbol of a real gene, such as HBD.
    is_taken = genes["symbol"].isin(official["symbol"]) & ~genes.index.isin(official.index)
    genes.loc[is_taken, "symbol"] = "LOC" + genes["id"]

    renamed = ncbi["symbol"][~ncbi["symbol"].isin(genes["symbol"])]
    previous = split_cells(official["prev_symbols"], r"\|")
    others = split_cells(pd.concat([ncbi["aliases"], official["alias_symbols"]]), r"\|")
    accessions = split_cells(ncbi["accessions"], r"\|")
    aliases = alias_table(
        (official["source_id"][~is_new.to_numpy()], ID),
        (official["ensembl_id"], ID),
        (accessions[~accessions.isin(official["ensembl_id"])], ID),
        (renamed, SYMBOL),
        (previous, SYNONYM),
        (others[~others.isin(previous)], SYNONYM),
    )
    return genes, aliases.drop_duplicates(["gene", "identifier"]).sort_values(["gene", "rank", "identifier"])


def former_names(genes: pd.DataFrame, aliases: pd.DataFrame) -> pd.DataFrame:
    """The IDs and symbols of the present human tables that no gene has now, such as NCBI's ND1 for MT-ND1."""
    old = present("human_genes")
    names = pd.concat(
        [alias_table((old["symbol"], SYMBOL)), present("human_aliases").query(f"rank < {SYNONYM}")]
    )
    names["gene"] = rows_of(old["id"], genes["id"]).to_numpy()[names["gene"]]
    current = pd.concat([genes["symbol"], aliases["identifier"][aliases["rank"] == ID]])
    return names[~is_among(names["identifier"], current)]


def human_tables(files: dict[str, Path]) -> Tables:
    ncbi = read(files["human genes"]).rename(columns={"entrez": "id", "gene_type": "kind"})
    real = ncbi["symbol"][ncbi["kind"] != "unknown"]
    ncbi = ncbi[(ncbi["kind"] != "unknown") | ~ncbi["symbol"].isin(real)].reset_index(drop=True)
    ncbi["accessions"] = ncbi["ensembl"] + "|" + ncbi["uniprot"]
    hgnc = read(files["hgnc"])
    rows = rows_of(hgnc["symbol"], ncbi["symbol"])
    free = split_cells(ncbi["ensembl"][~ncbi.index.isin(rows)], r"\|")
    genes, aliases = name_genes(ncbi, hgnc, rows.mask(rows < 0, rows_of(hgnc["ensembl_id"], free)))
    aliases = pd.concat([former_names(genes, aliases), aliases]).drop_duplicates(["gene", "identifier"])
    aliases = aliases.sort_values(["gene", "rank", "identifier"])
    go = read(files["human"])
    links = pd.DataFrame(
        {"gene": rows_of(go["entrez"], genes["id"]), "term": go["go_id"], "evidence": go["evidence"]}
    )
    return {"human_genes": genes, "human_aliases": aliases, "human_links": links.assign(qualifier="")}


def mouse_tables(files: dict[str, Path]) -> Tables:
    info = read(files["mouse genes"])
    info = info[(info["#tax_id"] == "10090") & (info["type_of_gene"] != "biological-region")]
    info = info.reset_index(drop=True)
    columns = {"GeneID": "id", "Symbol": "symbol", "description": "name", "type_of_gene": "kind"}
    ncbi = info.rename(columns=columns | {"Synonyms": "aliases"})
    ncbi["accessions"] = info["dbXrefs"].str.findall(r"ENSMUSG\d+").str.join("|")
    mgi = read(files["mgi"]).query("gene_type != 'transgene'")
    rows = rows_of(mgi["source_id"], info["dbXrefs"].str.extract(r"(MGI:\d+)")[0].fillna(""))
    free = ncbi["symbol"][~ncbi.index.isin(rows)]
    genes, aliases = name_genes(ncbi, mgi, rows.mask(rows < 0, rows_of(mgi["symbol"], free)))
    go = read(files["mouse"]).query("~Qualifier.str.startswith('NOT')")
    links = go.rename(columns={"GO_ID": "term", "Evidence": "evidence", "Qualifier": "qualifier"})
    links["gene"] = rows_of(go["GeneID"], genes["id"])
    return {
        "mouse_genes": genes,
        "mouse_aliases": aliases,
        "mouse_links": links[["gene", "term", "evidence", "qualifier"]],
    }


def read_sets(path: Path, genes: pd.DataFrame, aliases: pd.DataFrame) -> pd.DataFrame:
    """A row for each member of a GMT: title, description and gene. Reactome's viral genes match none."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        cells = [line.rstrip("\n").split("\t") for line in lines]
    members = [(title, description, member) for title, description, *rest in cells for member in rest]
    sets = pd.DataFrame(members, columns=["title", "description", "member"])
    names = pd.concat([genes["id"], genes["symbol"]])
    renamed = aliases[(aliases["rank"] == SYMBOL)].set_index("gene")["identifier"]
    sets["gene"] = rows_of(sets["member"], pd.concat([names, renamed]))
    click.echo(f"{path.name}: {(sets['gene'] >= 0).mean():.1%} of the members are known genes")
    return sets[sets["gene"] >= 0]


def letters(names: pd.Series) -> pd.Series:
    return names.str.upper().str.replace(r"[^A-Z\d]", "", regex=True)


def pathway_tables(files: dict[str, Path], tables: Tables) -> Tables:
    names = read(files["pathway names"], ["term", "name", "species"]).query("term.str.match('R-(HSA|MMU)')")
    names = names.set_index("term")["name"].str.strip()
    edges = read(files["pathway edges"], ["parent", "child"]).assign(relation="part_of")
    edges = edges[edges["child"].isin(names.index) & edges["parent"].isin(names.index)]
    hierarchy = Ontology(names.to_frame().assign(obsolete=False, replaced_by=""), edges, "")
    made, titles = {}, [names]
    for species in ("human", "mouse"):
        genes, aliases = tables[f"{species}_genes"], tables[f"{species}_aliases"]
        sets = read_sets(files[f"{species} reactome"], genes, aliases)
        if species == "human":
            sets["term"] = sets["description"]
        else:  # MSigDB gives no IDs, and writes the names in capitals
            theirs = letters(names[names.index.str.startswith("R-MMU")]).drop_duplicates(keep=False)
            ids = pd.Series(theirs.index, theirs.array)
            sets["term"] = letters(sets["title"].str.removeprefix("REACTOME_")).map(ids).fillna("")
        is_known = sets["term"].isin(names.index)
        click.echo(f"{species}: {sets['title'][~is_known].nunique()} pathways are not in the hierarchy")
        sets = sets[is_known]
        # MSigDB leaves out the largest pathways, so these get the genes of their parts.
        members, above = hierarchy.closure(sets["term"].tolist()).nonzero()
        reactome = pd.DataFrame({"gene": sets["gene"].to_numpy()[members], "term": names.index[above]})
        hallmark = read_sets(files[f"{species} hallmark"], genes, aliases).rename(columns={"title": "term"})
        made[f"{species}_reactome"], made[f"{species}_hallmark"] = reactome, hallmark[["gene", "term"]]
        titles.append(hallmark_names(hallmark["term"].drop_duplicates()))
    terms = pd.concat(titles).rename_axis("term").reset_index(name="name").drop_duplicates()
    return made | {"pathway_terms": terms, "pathway_edges": edges[["child", "parent", "relation"]]}


def hallmark_names(terms: pd.Series) -> pd.Series:
    words = terms.str.removeprefix("HALLMARK_").str.replace("_DN", "_DOWN").str.replace("_", " ")
    names = words.str.capitalize().str.replace(CAPITALS, lambda word: word[0].upper(), regex=True)
    return names.set_axis(terms.array)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    files = {part: folder / name for part, name in FILES.items()}
    if missing := [path.name for path in files.values() if not path.is_file()]:
        raise click.UsageError(f"{folder} lacks {', '.join(missing)}.")
    tables = go_tables(files) | human_tables(files) | mouse_tables(files)
    tables |= pathway_tables(files, tables)
    tables["rat_genes"] = read(files["rgd"])[["symbol"]].sort_values("symbol")
    for name, table in tables.items():
        if "gene" in table:
            table = table[table["gene"] >= 0].drop_duplicates().astype({"gene": "int32"})
        if "rank" in table:
            table = table.astype({"rank": "int8"})
        elif "gene" in table:
            table = table.sort_values(["gene", "term"]).astype(dict.fromkeys(table.columns[1:], "category"))
        table.to_parquet(FOLDER / f"{name}.parquet", index=False, compression="zstd", compression_level=15)
    releases = {part: re.findall(r"20\d\d(?:-\d\d-\d\d|\.\d)?", FILES[part])[0] for part in RELEASED}
    (FOLDER / "releases.json").write_text(json.dumps(releases, indent=2) + "\n")


if __name__ == "__main__":
    main()
