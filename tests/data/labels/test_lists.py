"""Gene lists in any layout, pasted or in a file."""

import json
import pprint
import random

import numpy as np
import pandas as pd
import pytest

from goforest.data import load_dataset
from goforest.data.annotations.reading import read_annotations
from goforest.data.builtin import builtin_annotations
from goforest.data.labels.gene_lists import read_gene_list
from goforest.data.labels.tables import labels_from_table
from goforest.errors import InputError, Question
from goforest.io.files import InputFile
from goforest.io.tables import read_table

GENES = ["TP53", "EGFR", "MYC", "KRAS", "AKT1", "PTEN", "BRCA1", "ESR1"]


def as_file(text):
    return InputFile("The pasted text", text.encode())


def pasted(text):
    return list(read_gene_list(as_file(text), builtin_annotations()))


def human_genes():
    human = builtin_annotations()
    return human.genes.iloc[human.links["gene"].unique()].query("kind == 'protein-coding'")


def in_lines(genes, rng):
    most = rng.choice([1, 2, 3, 5, 10, 100])
    even, lines = rng.random() < 0.5, []
    while genes:
        size = most if even else rng.randint(1, most)
        lines, genes = [*lines, genes[:size]], genes[size:]
    return lines


def typed(genes, rng):
    separator = rng.choice([" ", "  ", "\t", ",", ", ", ";", "; ", " | "])
    quote, end = rng.choice(["", "", "", '"', "'"]), rng.choice(["", "", separator])
    start = rng.choice(["", "", "", "- ", "{}. ", "Set {}: ", "Genes: "])
    title = rng.choice([[], [], ["Gene symbol"], ["My best hits"], ["# from the screen"], ["Hits:"]])
    lines = [
        start.format(number) + separator.join(f"{quote}{gene}{quote}" for gene in line) + end
        for number, line in enumerate(in_lines(genes, rng), 1)
    ]
    return rng.choice(["\n", "\n", "\r\n", "\n\n"]).join(title + lines)


def from_r(genes, rng):
    lines = [[f'"{gene}"' for gene in line] for line in in_lines(genes, rng)]
    if rng.random() < 0.5:
        return rng.choice(["", "genes <- "]) + "c(" + ",\n  ".join(map(", ".join, lines)) + ")"
    starts = np.cumsum([1, *map(len, lines)])
    printed = "\n".join(f"{f'[{at}]':>5} {' '.join(line)}" for at, line in zip(starts, lines, strict=False))
    return rng.choice(["", "> genes\n"]) + (printed if rng.random() < 0.7 else printed.replace('"', ""))


def from_python(genes, rng):
    forms = [
        repr(genes),
        repr(tuple(genes)),
        f"genes = {genes}",
        pprint.pformat(genes, compact=rng.random() < 0.5),
        json.dumps(genes, indent=rng.choice([None, 2])),
        str(np.array(genes)),
        repr(np.array(genes)),
        repr(list(np.array(genes))),
        repr(pd.Index(genes, name="gene")),
    ]
    return rng.choice(forms)


def random_list(seed):
    rng = random.Random(seed)
    genes = rng.sample(human_genes()[rng.choice(["symbol"] * 4 + ["id"])].tolist(), rng.randint(12, 90))
    if rng.random() < 0.3 and not genes[0].isdecimal():
        genes = [f"NOVEL{at}X" if rng.random() < 0.3 else gene for at, gene in enumerate(genes)]
    return genes, rng.choice([typed, typed, typed, from_r, from_python])(genes, rng)


@pytest.mark.parametrize("seed", [*range(37), 90, 333, 354])
def test_any_layout_gives_every_gene_back(seed):
    genes, text = random_list(seed)
    human, file = builtin_annotations(), InputFile("hits.txt", text.encode())
    assert pasted(text) == genes, text
    assert list(read_gene_list(file, human)) == genes, text
    labels = labels_from_table(read_table(file), human)
    assert (labels.genes.tolist(), set(labels.values)) == (genes, {"hits"}), text


@pytest.mark.parametrize(
    ("text", "genes", "left_out"),
    [
        (
            "Gene symbol\n# mine\nTP53, BRCA1;egfr\tMYC\u00a0 KRAS\u200b\n\n- 'AKT1'\n2. PTEN\n",
            "TP53 BRCA1 egfr MYC KRAS AKT1 PTEN",
            ["Gene symbol", "# mine", "-", "2."],
        ),
        ("PIP1;2;CYCD3;1\n7157;1;A1;B2", "PIP1;2 CYCD3;1 7157 1 A1 B2", []),
        ("Up: TP53, EGFR\nDown:MYC,KRAS\nTotal: 4", "TP53 EGFR MYC KRAS", ["Up:", "Down:", "Total: 4"]),
        ("Genes: TP53 EGFR", "TP53 EGFR", ["Genes:"]),
        ("Top 100 hits after MYC knockout\nTP53\nEGFR", "TP53 EGFR", ["Top 100 hits after MYC knockout"]),
        ("Cluster 1\nTP53 (was not checked)\nEGFR\nMYC", "TP53 EGFR MYC", ["Cluster 1", "was not checked"]),
        ("[1] TP53 EGFR\nLevels: EGFR TP53", "TP53 EGFR", ["[1]", "Levels: EGFR TP53"]),
        ("TP53/EGFR|MYC\nKRAS|3845\n01/03/2021", "TP53 EGFR MYC KRAS|3845 01/03/2021", []),
        ("TP53,IDS\nEGFR,MYC\nKRAS,PTEN", "TP53 IDS EGFR MYC KRAS PTEN", []),
        ("Hits\nTP53\nEGFR", "TP53 EGFR", ["Hits"]),
        ("ADE1\nADE5,7\nSu(H)\nADE2", "ADE1 ADE5,7 Su(H) ADE2", []),
    ],
)
def test_what_is_a_gene_and_what_is_set_aside(text, genes, left_out):
    read = read_gene_list(as_file(text), builtin_annotations())
    assert list(read) == genes.split()
    assert [entry.text for entry in read.left_out] == left_out


def test_a_symbol_with_a_comma_stays_whole_among_others_if_it_is_known(study):
    study.gaf += [study.row("A", 2, symbol="ADE5,7"), study.row("I", 2, symbol="IMP2'")]
    yeast = read_annotations(study.write("yeast.gaf", study.gaf_text()))
    assert list(read_gene_list(as_file("G1,ADE5,7,G2 IMP2'"), yeast)) == ["G1", "ADE5,7", "G2", "IMP2'"]


def test_a_shortened_print_is_refused():
    with pytest.raises(InputError, match="shortened when it was printed"):
        pasted(repr(pd.Index(human_genes()["symbol"][:200])))


@pytest.mark.parametrize(
    "row", ["{gene}\t{square}", "{square} {gene}", "{gene},0.{square}", "{gene} the {word}"]
)
def test_of_pasted_columns_only_the_genes_are_taken(row):
    rows = (row.format(gene=gene, square=i * i, word="abcdefgh"[i] * 4) for i, gene in enumerate(GENES))
    assert pasted("\n".join(rows)) == GENES


@pytest.mark.parametrize("kind", ["symbol", "id"])
@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("names", ["0 1 2", "1 2 3", "C1 C2 C3", "NK B early"])
def test_a_column_for_each_cluster(names, index, kind):
    genes = human_genes()[kind][5000:5060].tolist()
    lists = dict(zip(names.split(), (genes[:25], genes[25:45], genes[45:]), strict=True))
    text = pd.DataFrame({name: pd.Series(part) for name, part in lists.items()}).to_csv(
        index=index, na_rep="NA"
    )
    labels = labels_from_table(read_table(InputFile("clusters.csv", text.encode())), builtin_annotations())
    assert labels.genes.groupby(labels.values).agg(list).to_dict() == lists


def test_lists_beside_another_column_are_asked_about():
    text = "early,late,note\n" + "".join(f"{a},{b},seen\n" for a, b in zip(GENES[:4], GENES[4:], strict=True))
    with pytest.raises(InputError, match="early, late hold different ones"):
        pasted(text)


RESULT = "gene,logFC,FDR\n" + "".join(f"G{i},{i / 7},0.0{i}\n" for i in range(30))


def test_a_result_given_as_a_list_is_asked_about(study):
    file = study.write("de.csv", RESULT)
    with pytest.raises(Question, match="Which genes are the hits") as asked:
        study.load(lists={"hits": file})
    assert (asked.value.options[0], asked.value.example) == ("gene_column", "gene")
    with pytest.raises(Question, match="Which genes are the hits"):
        pasted(RESULT)
    assert len(read_gene_list(file, builtin_annotations(), gene_column="gene")) == 30
    assert (study.load(lists={"hits": file}, gene_column="gene").y == "hits").sum() == 30


def test_a_result_may_be_the_background(study):
    dataset = study.load(
        lists={"hits": [f"G{i}" for i in range(12)]}, background=study.write("de.csv", RESULT)
    )
    assert (dataset.y == "background").sum() == 18


@pytest.mark.parametrize("name", ["list_uneven_lines.txt", "list_ten_a_line.txt", "list_r_console.txt"])
def test_real_layouts(shared, name):
    path = shared.parent / "cases" / name
    counts = load_dataset(labels=path).report.gene_counts()
    assert counts.loc[path.stem, ["given", "matched"]].tolist() == [60, 60]
    assert len(set(pasted(path.read_text()))) == 60


def test_genotypes_keep_their_case_as_classes_and_in_a_row_filter(study):
    rows = "".join(f"G{i},{['AA', 'Aa', 'aa'][i % 3]}\n" for i in range(30))
    file = study.write("genotypes.csv", f"gene,class\n{rows}")
    assert set(study.load(labels=file).y) == {"AA", "Aa", "aa"}
    assert set(study.load(labels=file, where=["class!=Aa"]).y) == {"AA", "aa"}
