"""What a file is taken for."""

import numpy as np
import pytest

from goforest.data.recognition.contents import Content, recognise
from goforest.errors import InputError
from goforest.io.files import InputFile
from tests.support.gene_lists import GLYCOLYSIS

GENES = GLYCOLYSIS.split()[:12]
NOT_GENES = (Content.MATRIX, Content.UNKNOWN)


def rows(header, row):
    return "\n".join([header, *(row.format(gene=gene, i=i, two=i % 2) for i, gene in enumerate(GENES))])


def found(text):
    return recognise(InputFile("given.txt", text.encode()))


@pytest.mark.parametrize(
    ("text", "content"),
    [
        ("TP53", Content.LIST),
        ('["TP53", "EGFR"]', Content.LIST),
        ("HER2 GRP78 CHOP", Content.LIST),
        ("7157, 1956, 4609, 5290", Content.LIST),
        ("entrez\n7157\n1956\n4609", Content.LIST),
        ("22059\n13649\n12189\n17869", Content.LIST),  # mouse
        ("FBgn0000490\nFBgn0003996", Content.LIST),
        ("liver,lung\nHK1,PKM\nPFKM,LDHA\nALDOA,ENO1\nGAPDH,PGK1", Content.LISTS),
        (rows("", "{gene}\t-{i}.5"), Content.RANKED),
        (rows("gene,class", "{gene},c{two}"), Content.CLASSES),
        (
            "\n".join(f"{gene}, {way}" for gene, way in zip(GENES, ["up", "down"] * 6, strict=True)),
            Content.CLASSES,
        ),
        (rows("gene,class", "contig{i},c{two}"), Content.CLASSES),
        (rows(",logFC,FDR", "contig{i},-{i}.5,0.0{i}"), Content.RESULT),
        (rows(",logFC,FDR", "715{i},-{i}.5,0.0{i}"), Content.RESULT),
        (rows("gene,logFC,FDR,GO", "{gene},-{i}.5,0.0{i},GO:0006096"), Content.RESULT),
        (rows("gene,terms", "{gene},GO:0006096"), Content.ANNOTATIONS),
        ("\n".join(f"set_{i}\tabout\t" + "\t".join(GENES[: i + 3]) for i in range(8)), Content.ANNOTATIONS),
        (rows("gene,GO:0000001,GO:0000002,GO:0000003,class", "{gene},{two},0,1,c{two}"), Content.MATRIX),
        (rows("sbp\tldl\tage\tchd", "1{i}\t{i}.5\t4{i}\t{two}"), Content.MATRIX),
        (rows("#tax_id\tGeneID\tSymbol\tSynonyms", "9606\t10{i}\t{gene}\t-"), Content.IDENTIFIERS),
        (rows("gene,a,b,c", "{gene},{i}.1,{i}.7,{i}.2"), Content.UNKNOWN),
        (rows("gene,class,terms", "{gene},c{two},GO:0006096"), Content.UNKNOWN),
        (rows("patient,gene,ill", "S{i},{gene},{two}"), Content.UNKNOWN),
        (rows("", "contig{i}"), Content.UNKNOWN),
        ("GO:0006096\nGO:0006915", Content.UNKNOWN),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else value.name,
)
def test_each_kind(text, content):
    assert found(text) is content


def test_no_table_of_measurements_is_taken_for_genes():
    """Nearly every whole number here is some gene's Entrez ID, and some headings are a gene's or a statistic's."""
    random = np.random.default_rng(0)
    ranges = {
        "sbp": (100, 180),
        "bwt": (2000, 4000),
        "id": (1000, 9000),
        "protein": (10, 90),
        "ratio": (1, 9),
    }
    ranges |= {"ALB": (30, 50), "p": (0, 2), "class": (0, 2)}
    for _ in range(25):
        names = random.choice(list(ranges), random.integers(1, 5), replace=False)
        if list(names) == ["id"]:  # as well a list of Entrez IDs
            continue
        cells = np.column_stack([[name, *random.integers(*ranges[name], 40)] for name in names])
        assert found("\n".join(map(random.choice([",", "\t", ";"]).join, cells))) in NOT_GENES, names


def test_a_file_that_no_reader_takes_is_named():
    with pytest.raises(InputError, match="is a PDF document"):
        found("%PDF-1.4")


@pytest.mark.parametrize(
    ("pattern", "content"),
    [
        ("tabular/*", Content.MATRIX),
        ("annotations/*", Content.ANNOTATIONS),
        ("ontology/*.obo*", Content.ONTOLOGY),
    ],
)
def test_real_files(shared, pattern, content):
    assert {recognise(file) for file in shared.glob(pattern)} == {content}
