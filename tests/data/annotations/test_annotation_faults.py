"""Annotation files and ontologies that are easy to misread."""

import bz2
import gzip
import lzma
import re

import numpy as np
import pytest

from goforest.data import load_dataset
from goforest.data.annotations.organisms import find_organism
from goforest.data.annotations.reading import read_annotations
from goforest.data.ontology.obo import read_ontology
from goforest.errors import InputError
from goforest.io import files
from goforest.io.files import InputFile

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}


def test_no_edge_crosses_aspects(study):
    study.obo = study.obo.replace("name: binding\n", "name: binding\nrelationship: part_of GO:0000003\n")
    study.gaf += [study.row("G0", 5), study.row("G1", 4)]
    terms = study.terms(study.load())
    assert (terms["G0"], terms["G1"]) == ({1, 2, 5}, {1, 2, 3, 4})


@pytest.mark.parametrize(
    ("header", "tag"), [("ontology: go/subsets/goslim_mine\n", ""), ("", "subset: goslim_mine\n")]
)
def test_a_slim_is_known_without_its_version(study, header, tag):
    study.obo = f"format-version: 1.2\n{header}\n[Term]\nid: GO:0008219\nname: cell death\n{tag}"
    study.gaf = [study.row(f"G{i}", 6915) for i in range(40)]  # apoptosis, a kind of cell death
    assert study.terms(study.load()) == {f"G{i}": {8219} for i in range(40)}
    study.obo = study.obo.replace(header or tag, "")
    assert not read_ontology(study.options()["ontology"]).slim


@pytest.mark.parametrize(("name", "numbers"), [("pombe", (4896, 284812)), ("yeast", (4932, 559292))])
def test_a_species_and_its_reference_strain_are_one(study, name, numbers):
    gaf = "\n".join(study.row(f"G{i}", 2, taxon=numbers[i % 2]) for i in range(40))
    gene2go = "\n".join(f"{numbers[i % 2]}\t{i}\tGO:0000002\tIDA\t-\tx\t-\tProcess" for i in range(40))
    for text in (gaf, gene2go):
        for taxon in (None, name, *map(str, numbers)):
            annotations = read_annotations(study.write("a.txt", text), taxon=taxon)
            assert (len(annotations.genes), len(annotations.taxa)) == (40, 1)
    assert {find_organism(str(number)) for number in numbers} == {name}


def _gaf_rows(row):
    return {
        "used": row("G1", 2),
        "without a gene ID": row("", 2, db=""),
        "with NOT": row("G1", 3, qualifier="NOT"),
        "for another taxon": row("G1", 2, taxon=7),
        "with too few columns": "DB\tG1",
    }


ROWS = {
    "a.gaf": ("!gaf-version: 2.2", "1", _gaf_rows),
    "gene2go": (
        "#tax_id\tGeneID\tGO_ID",
        "1",
        lambda _: {
            "used": "1\t5\tGO:0000002\tIDA\t-",
            "without a gene ID": "1\t-\tGO:0000002\tIDA\t-",
            "for another taxon": "11\t5\tGO:0000002\tIDA\t-",
        },
    ),
    "a.gpad": (
        "!gpad-version: 2.0",
        None,
        lambda _: {
            "used": "DB:G1\t\tRO:1\tGO:0000002\tP:1\tECO:0000314",
            "without a gene ID": "\t\tRO:1\tGO:0000002\tP:1\tECO:0000314",
        },
    ),
    "a.gmt": ("", None, lambda _: {"used": "set\tna\tG1", "without a set's name or genes": "set\tna\t"}),
    "a.tsv": (
        "gene\tqualifier\tGO",
        None,
        lambda _: {
            "used": "G1\tenables\tGO:0000002,GO:0000003",
            "without a gene ID": "\tNOT\tGO:0000002",
            "with NOT": "G1\tNOT\tGO:0000002",
            "without a GO ID": "G2\tenables\t",
        },
    ),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ROWS)
def test_every_row_is_used_or_skipped_for_a_reason(study, name, seed):
    rng, (head, taxon, make) = np.random.default_rng(seed), ROWS[name]
    rows = make(study.row)
    numbers = {fate: int(rng.integers(2, 9)) + (30 if fate == "used" else 0) for fate in rows}
    lines = rng.permutation([rows[fate] for fate in rows for _ in range(numbers[fate])] + [""])
    annotations = read_annotations(study.write(name, "\n".join([head, *lines])), taxon=taxon)
    notes = " ".join(note.text for note in annotations.notes)
    assert f"Used {numbers['used']} of the {sum(numbers.values())} rows" in notes
    for fate in rows.keys() - {"used"}:
        assert f"Skipped {numbers[fate]} rows of {name} {fate}" in notes


def test_annotations_that_fail_the_evidence_filter_are_counted(study):
    study.gaf += [study.row("G0", 5, evidence=code) for code in ("ND", "IEA", "IEA")]
    notes = study.notes(study.load(without_evidence=("IEA",)))
    assert "Left out 3 annotations with the evidence IEA, ND." in notes


@pytest.mark.parametrize("own_rows", [0, 1, 2])
def test_a_row_with_another_genes_symbol_merges_nothing(study, own_rows):
    study.gaf += [study.row("MGI:1", 4, symbol="Abc1", db="MGI", kind="protein_coding_gene")]
    study.gaf += [study.row("MGI:2", 5, symbol="Abc1", db="MGI", kind="protein")]
    study.gaf += [study.row("MGI:2", 3, symbol="Abc2", db="MGI", kind="protein_coding_gene")] * own_rows
    one, two = ("Abc1", "Abc2") if own_rows else ("MGI:1", "MGI:2")
    study.labels += [f"{one},a", f"{two},b"]
    terms = study.terms(study.load())
    assert (terms[one], terms[two]) == ({1, 2, 4}, {1, 3, 5} if own_rows else {5})


@pytest.mark.parametrize("suffix", PACKERS)
def test_packed_files(study, suffix, monkeypatch):
    pack, plain = PACKERS[suffix], study.options()
    packed = {
        role: study.write(f"{role}.{suffix}", pack(plain[role].read_bytes()))
        for role in ("labels", "annotations", "ontology")
    }
    assert study.terms(study.load(**packed)) == study.terms(study.load())
    assert InputFile(f"hits.txt.{suffix}", b"").stem == "hits"

    whole = pack(np.random.default_rng(0).bytes(2000).hex().encode())
    for broken in (whole[:-30], whole[:100] + bytes(50) + whole[150:]):
        with pytest.raises(InputError, match="cut off or damaged"):
            InputFile("upload", broken).read()
    monkeypatch.setattr(files, "MAX_WHOLE", 1000)
    with pytest.raises(InputError, match="too large"):
        InputFile("upload", pack(b"a" * 2000)).read()


def test_content_decides_whether_a_file_is_packed(study):
    assert InputFile.of(study.write("a.gz", "unpacked")).read() == b"unpacked"
    assert InputFile.of(study.write("a.txt", bz2.compress(b"packed"))).read() == b"packed"


@pytest.mark.parametrize("digits", ["07", ""])
def test_go_ids_without_their_prefix(study, digits):
    rows = [f"BP\tG{i}\t{2 + i % 2:{digits}}\tsome words\t0000005" for i in range(40)]
    file = study.write("GO.out", "\n".join(["ontology\tqpid\tgoid\tdesc\trank", *rows]))
    assert study.terms(study.load(annotations=file)) == {f"G{i}": {1, 2 + i % 2} for i in range(40)}


@pytest.mark.parametrize("spelling", ["Sp.G{0}", "Sp.G{0}.{1}", "Sp.G{0}.{1}.p", "77{0:03}{1}", "old{0}"])
def test_labels_match_any_identifier_column_and_transcripts_count_once(study, spelling):
    head = "#pacId\tlocusName\ttranscriptName\tpeptideName\tv1\tPfam\tGO\tBest-hit-arabi-name"
    rows = [
        f"77{i:03}{n}\tSp.G{i}\tSp.G{i}.{n}\tSp.G{i}.{n}.p\told{i}\tPF1\tGO:000000{term}\tAT{i}"
        for i in range(40)
        for n, term in ((1, 2 + i % 2), (2, 5))
    ]
    study.labels = [f"{spelling.format(i, n)},{'ab'[i % 2]}" for i in range(40) for n in (1, 2)] + ["AT1,b"]
    dataset = study.load(annotations=study.write("info.txt", "\n".join([head, *rows])))
    assert list(study.terms(dataset).values()) == [{1, 2 + i % 2, 5} for i in range(40)]
    assert study.fates(dataset)["AT1"] == "unmatched"


@pytest.mark.parametrize("name", ["pannzer_GO.out", "phytozome_annotation_info.txt"])
def test_the_shared_cases(shared, name):
    cases = shared.parent / "cases"
    dataset = load_dataset(labels=cases / re.sub("_.*", "_labels.csv", name), annotations=cases / name)
    matched = dataset.report.gene_counts()["matched"].to_dict()
    assert matched == {"up": 60, "down": 40, "unchanged": 300}
