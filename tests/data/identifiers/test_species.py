"""Recognising the species, and its identifiers against any annotations."""

import gzip

import pandas as pd
import pytest

from goforest.data import load_dataset
from goforest.data.builtin import builtin_annotations
from goforest.data.identifiers.species import DownloadNeededError, recognise_species
from goforest.enrichment.findings import Findings
from goforest.errors import InputError, Question

MOUSE = "Trp53 Cdkn1a Egfr Myc Kras Akt1 Pten Brca1 Esr1 Sox2 Actb Gapdh".split()  # noqa: SIM905
RAT = [*MOUSE[1:], "Tp53", "RT1-Ba", "RT1-Da", "Cyp2c11"]
TRP53 = ["Trp53", "p53", "22059", "ENSMUSG00000059552.13", "MGI:98834", "MGI:MGI:98834"]


def species(*columns):
    return recognise_species([pd.Series(column, dtype="str") for column in columns])


def entrez(name):
    known = builtin_annotations(name)
    return known.genes["id"][known.links["gene"].unique()[::200]].tolist()


def test_each_kind_of_identifier_shows_its_species():
    assert species(MOUSE) == species([", ".join(MOUSE[:3])]) == "mouse"
    assert species(["ENSMUSG00000059552_Trp53"]) == species(["MGI:98834"]) == "mouse"
    assert species([gene.upper() for gene in MOUSE]) == species(["P04637"]) == species([]) == "human"
    for name in ("human", "mouse"):
        assert species([str(row) for row in range(1, 100)], entrez(name), ["up", "down"]) == name
    assert species(["CD4", "CD14", "CD8A"], MOUSE) == "mouse"


@pytest.mark.parametrize(
    ("name", "genes"),
    [("rat", RAT), ("rat", ["ENSRNOG00000017701"]), ("fly", ["FBgn0000490", "FBgn0003996"])],
)
def test_a_species_that_needs_a_download_is_named(name, genes):
    with pytest.raises(DownloadNeededError, match=f"These are {name} genes.*need a download") as refusal:
        load_dataset(lists={"hits": genes})
    assert (refusal.value.options[0], refusal.value.example) == ("organism", name)


def test_orthologues_side_by_side_are_asked_about(study):
    table = study.write("both.csv", "mouse,human\n" + "".join(f"{gene},{gene.upper()}\n" for gene in MOUSE))
    with pytest.raises(Question, match="Which species"):
        load_dataset(labels=table)
    for name in ("mouse", "human"):
        assert f"read as {name}" in study.notes(load_dataset(labels=table, gene_column=name))


@pytest.mark.parametrize("source", ["built in", "gaf", "gmt"])
def test_every_mouse_identifier_finds_its_gene(study, source):
    options = {}
    if source == "gaf":
        genes = {"MGI:98834": "Trp53", "MGI:95294": "Egfr"}
        rows = [study.row(gene, 6915, symbol=name, db="MGI", taxon=10090) for gene, name in genes.items()]
        options["annotations"] = study.write("mouse.gaf", "\n".join(rows))
    elif source == "gmt":
        options["annotations"] = study.write("sets.gmt", "\t".join(["set", "", "22059", *entrez("mouse")]))
    try:
        report = load_dataset(lists={"hits": TRP53}, **options).report
    except InputError as error:  # one gene is too few to learn from
        report = error.report
    assert report.genes["symbol"][: len(TRP53)].tolist() == ["Trp53"] * len(TRP53)
    assert "unannotated" not in report.genes["status"][: len(TRP53)].tolist()


def gene_info(taxon=1):
    header = "#tax_id\tGeneID\tSymbol\tLocusTag\tSynonyms\tdbXrefs\tdescription\ttype_of_gene\n"
    row = "{1}\t{2}\tnew{0}\t-\told{0}|x\tDB:G{0}|Ensembl:ENSXG{0}\ta 5' \"name\tprotein-coding\n"
    return header + "".join(row.format(i, taxon, 500 + 7 * i) for i in range(40))


NAME_FILES = {
    "gene_info": gene_info(),
    "gpi 1.2": "!gpi-version: 1.2\n"
    + "".join(f"DB\tG{i}\tnew{i}\t\told{i}\tgene\ttaxon:1\t\tEnsembl:ENSXG{i}\t\n" for i in range(40)),
    "gpi 2.0": "!gpi-version: 2.0\n"
    + "".join(
        f"DB:G{i}\tnew{i}\t\told{i}\tSO:0000704\tNCBITaxon:1\t\t\t\t\t\n"
        f"Ensembl:ENSXG{i}\tnew{i}\t\t\tSO:0000673\tNCBITaxon:1\tDB:G{i}\t\t\t\t\n"
        for i in range(40)
    ),
    "biomart": "Gene stable ID,Gene name,Gene Synonym,Other DB ID\n"
    + "".join(f"ENSXG{i},new{i},{old}{i},G{i}\n" for i in range(40) for old in ("old", "older")),
}


def relabel(study):
    study.labels = [f"{('ENSXG', 'new', 'old', 'symG')[i % 4]}{i},{'ab'[i % 2]}" for i in range(40)]
    return {label.split(",")[0]: {1, 2 + i % 2} for i, label in enumerate(study.labels)}


@pytest.mark.parametrize("kind", NAME_FILES)
def test_a_users_identifiers_reach_the_annotations(study, kind):
    expected = relabel(study)
    dataset = study.load(identifiers=study.write("names.txt", NAME_FILES[kind]))
    assert study.terms(dataset) == expected
    assert "further identifiers to 40 of the 40" in study.notes(dataset)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (gene_info(7227), r"7227 \(fly\).*taxon 1"),
        ("Gene stable ID,Gene name\nE1,a\nE2,b\n", "names no gene of small.gaf"),
        ("Gene name\na\nb\n", "two or more columns"),
        ("!gpi-version: 2.0\nDB:G1\tnew", "cut off"),
    ],
)
def test_identifiers_that_do_not_fit_are_refused(study, text, cause):
    with pytest.raises(InputError, match=cause):
        study.load(identifiers=study.write("names.txt", text))


def test_a_database_number_is_not_taken_for_an_entrez_id(study):
    """As with RGD: each gene's number in its database is the next gene's Entrez ID."""
    study.gaf = [study.row(str(507 + 7 * i), 2 + i % 2, symbol=f"symG{i}") for i in range(40)]
    names = gene_info()
    for i in range(40):
        names = names.replace(f"DB:G{i}|", f"DB:{507 + 7 * i}|")
    expected = relabel(study)
    assert study.terms(study.load(identifiers=study.write("names.txt", names))) == expected


def test_gene_info_comes_with_the_gaf(site, study):
    expected = relabel(study)
    site.files = {
        "/gaf/DROME-mod.gaf.gz": gzip.compress(study.gaf_text().encode()),
        "/go-basic.obo": study.obo.encode(),
        "/gene_info/Invertebrates/Drosophila_melanogaster.gene_info.gz": gzip.compress(gene_info().encode()),
    }
    for _ in range(2):
        assert study.terms(study.load(organism="fly")) == expected
    assert site.requests == list(site.files)


def test_without_a_network_the_built_in_organism_is_used():
    dataset = load_dataset(lists={"hits": MOUSE}, organism="mouse")
    assert dataset.genes["symbol"][dataset.y == "hits"].tolist() == MOUSE
    assert "Could not download" in dataset.report.warnings[0]
    assert "built-in mouse annotations of 2021 are used" in dataset.report.warnings[0]


def test_the_mammary_gland_by_ensembl_id_alone(shared, tmp_path):
    table = pd.read_csv(shared / "shippable/examples/mouse_mammary_lactating_vs_virgin_deseq2.csv.gz")
    table[["GeneID", "baseMean", "logFC", "pvalue", "FDR"]].to_csv(tmp_path / "result.csv", index=False)
    dataset = load_dataset(labels=tmp_path / "result.csv")
    rows = dataset.report.genes.set_index("gene").loc[table["GeneID"][table["Biotype"] == "protein_coding"]]
    assert (rows["id"] != "").mean() >= 0.98
    leads = Findings(dataset).of_class("up").leads["name"]
    assert leads.str.contains(r"(?:lipid|sterol) biosynthetic").any()
