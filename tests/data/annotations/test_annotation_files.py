"""Every kind of annotation file, and the limits on size."""

import gzip
import zipfile

import pytest

from goforest.data.annotations.reading import read_annotations
from goforest.data.builtin import builtin_annotations
from goforest.errors import InputError
from goforest.io import files
from goforest.io.tables import read_table

# A header, a row for gene {0} with terms {1} and {2}, and a row that must not annotate it with term {3}.
KINDS = {
    "GPAD 1.1": (
        "!gpa-version: 1.1",
        "DB\t{0}\tenables\t{1}\tP:1\tECO:0000314\t\t\t2020\tDB\t\t\nDB\t{0}\t\t{2}\tP:1\tECO:0007669",
        "DB\t{0}\tNOT|enables\t{3}\tP:1\tECO:0000314\t\t\t2020\tDB\t\t",
    ),
    "GPAD 2.0": (
        "!gpad-version: 2.0",
        "DB:{0}\t\tRO:0002327\t{1}\tP:1\tECO:0000314\t\t\t2020\tDB\t\t\nDB:{0}\t\tRO:1\t{2}\tP:1\tECO:0000501",
        "DB:{0}\tNOT\tRO:0002327\t{3}\tP:1\tECO:0000314\t\t\t2020\tDB\t\t",
    ),
    "gene2go": (
        "#tax_id\tGeneID\tGO_ID\tEvidence\tQualifier\tGO_term\tPubMed\tCategory",
        "5\t{0}\t{1}\tIDA\tenables\tx\t-\tProcess\n5\t{0}\t{2}\tIEA\t-\tx\t-\tFunction",
        "5\t{0}\t{3}\tIDA\tNOT enables\tx\t-\tProcess",
    ),
    "QuickGO": (
        "GENE PRODUCT ID\tQUALIFIER\tGO TERM\tGO EVIDENCE CODE\tWITH/FROM",
        "{0}\tenables\t{1}\tIDA\t{3}\n{0}\tenables\t{2}\tIEA\t",
        "{0}\tNOT|enables\t{3}\tIDA\t",
    ),
    "BioMart": ("Gene start (bp),Gene stable ID,GO term accession", "1,{0},{1}\n1,{0},{2}", "1,{0},"),
    "UniProt": ("Entry\tGene Names\tGene Ontology (GO)", "P{0}\tx{0} {0}\tone, two [{1}]; not it [{2}]", ""),
    "eggNOG": ("## emapper\n#query\tCOG_category\tGOs", "{0}\tNOT\t{1},{2}", "{0}\tS\t-"),
    "InterProScan": ("", "{0}\tab12\t99\tPfam\tIPR1\t{1}(InterPro)|{2}(PANTHER)", "{0}\tab12\t99\tCoils"),
    "topGO": ("", "{0}\t{1}, {2}", ""),
    "a column for each term": ("", "{0}\t{1}\t{2}", ""),
    "term to gene": ("", "{1}\t{0}\n{2}\t{0}", ""),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_gives_the_same_terms(study, kind):
    head, row, decoy = KINDS[kind]
    rows = [
        f"{row}\n{decoy}".format(f"G{i}", f"GO:000000{2 + i % 2}", "GO:0000005", "GO:0000004")
        for i in range(40)
    ]
    file = study.write("annotations.txt", "\n".join([head, *rows]))
    assert study.terms(study.load(annotations=file)) == {f"G{i}": {1, 2 + i % 2, 5} for i in range(40)}
    if kind in ("GPAD 1.1", "GPAD 2.0", "gene2go", "QuickGO"):
        assert study.terms(study.load(annotations=file, without_evidence=("IEA",)))["G0"] == {1, 2}
    else:
        with pytest.raises(InputError, match="no evidence codes"):
            study.load(annotations=file, without_evidence=("IEA",))


def test_a_gmt_may_mix_go_terms_with_other_sets(study):
    genes = "\t".join(f"G{i}" for i in range(40))
    file = study.write(
        "a.gmt", f"A Step (GO:0000004)\t\t{genes}\nWnt; canonical%WP_20200102%WP1%Hs\turl\tG1\n"
    )
    dataset = study.load(annotations=file)
    names = dict(zip(dataset.features["term"], dataset.features["name"], strict=True))
    assert (names["GO:0000002"], names["WP1"]) == ("growth", "Wnt; canonical")


def test_human_symbols_find_a_gmt_of_entrez_ids(study):
    genes = builtin_annotations().genes[100:6100:100]
    sets = [f"set{i}\tna\t" + "\t".join(genes["id"][i::2]) for i in range(2)]
    study.labels = [f"{symbol},{'ab'[i % 2]}" for i, symbol in enumerate(genes["symbol"])]
    table = study.load(annotations=study.write("a.gmt", "\n".join(sets))).gene_table()
    assert table["terms"].tolist() == ["set0", "set1"] * 30


def test_a_gaf_of_several_species_needs_a_taxon(study):
    study.gaf += [study.row(f"H{i}", 5, symbol=f"symG{i}", taxon=2) for i in range(40)]
    with pytest.raises(InputError, match="several species"):
        study.load()
    assert study.terms(study.load(taxon=1))["G0"] == {1, 2}


def test_blocks_do_not_change_what_is_read(study, monkeypatch):
    whole = study.terms(study.load())
    monkeypatch.setattr(files, "_BLOCK", 500)
    assert study.terms(study.load()) == whole


def test_a_file_in_the_wrong_place_is_named(study):
    options = study.options()
    with pytest.raises(InputError, match=r"small\.gaf is a GAF annotation file"):
        study.load(labels=options["annotations"])
    with pytest.raises(InputError, match=r"small\.obo is an OBO ontology"):
        study.load(annotations=options["ontology"])
    with pytest.raises(InputError, match=r"small\.csv has no GO IDs"):
        study.load(annotations=options["labels"])
    with pytest.raises(InputError, match="cannot be read"):
        study.load(labels=study.folder / "absent.csv")


def test_limits_count_the_unpacked_size(study, monkeypatch):
    monkeypatch.setattr(files, "MAX_WHOLE", files.MB)
    content = b"a,b\n" * files.MB
    with zipfile.ZipFile(study.folder / "big.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("big.csv", content)
    for file in (study.folder / "big.zip", study.write("big.gz", gzip.compress(content, 1))):
        with pytest.raises(InputError, match=r"too large.* 1 MB, unpacked"):
            read_table(file)


def test_a_stream_that_unpacks_too_far_is_refused(study, monkeypatch):
    monkeypatch.setattr(files, "_BLOCK", files.MB // 10)
    packed = gzip.compress(study.gaf_text().encode() + b"!\n" * 30 * files.MB, 6)
    with pytest.raises(InputError, match="unpacks to over 200 times"):
        read_annotations(study.write("big.gaf.gz", packed))


def test_one_long_row_cannot_blow_a_table_up(study):
    with pytest.raises(InputError, match="limits for a table"):
        read_table(study.write("wide.csv", "a,b\n" * 5000 + "," * 90_000))
