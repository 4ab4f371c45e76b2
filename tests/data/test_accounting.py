"""Whatever a file gives ends in the report, as used or as left out with a reason."""

import random

import pytest

from goforest.data import load_dataset
from goforest.data.report import GENE_STATUSES

# Each reader's header, and its row for gene number i.
TABLES = {
    "list in a table": ("gene,about,batch", lambda i: f"G{i},about gene {i},b{i % 7 == 6:d}"),
    "classes": ("gene,class,batch", lambda i: f"G{i},{'ab'[i % 2]},b{i % 7 == 6:d}"),
    "result": (
        "gene,logFC,FDR,batch",
        lambda i: f"G{i},{2 + i / 9},{0.9 if i % 2 else 0.01},b{i % 7 == 6:d}",
    ),
    "matrix": ("gene,class,size,batch", lambda i: f"G{i},{'ab'[i % 2]},{i * i / 7},b{i % 7 == 6:d}"),
}


def assert_all_accounted_for(dataset, given, rest=0):
    """`given` counts the pieces of the input; `rest` the genes of a background that was not given."""
    rows, counts = dataset.report.genes, dataset.report.gene_counts()
    assert len(rows) - rest == counts["given"].sum() - rest == given
    assert counts["used"].sum() == len(dataset.y)
    assert set(rows["status"]) <= set(GENE_STATUSES)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("reader", TABLES)
def test_every_row_of_a_table_is_used_or_left_out(study, reader, seed):
    rng, (header, row) = random.Random(seed), TABLES[reader]
    rows = [row(i) for i in range(26 if reader == "list in a table" else 40)]
    odd = ["# a remark", header, row(2), row(98), row(99).replace("G99", ""), row(97).replace("b,", "NA,")]
    for extra in rng.choices(odd, k=6):
        rows.insert(rng.randrange(1, len(rows)), extra)
    above = rng.sample(["Table S1", "# made today"], rng.randint(0, 2))
    below = rng.sample(["Total,40"], rng.randint(0, 1))
    file = study.write("input.csv", "\n".join([*above, header, *rows, *below]))
    where = ["batch=b0"] if seed % 2 else None
    if reader == "matrix":
        dataset = load_dataset(matrix=file, where=where)
    elif reader == "list in a table":
        dataset = study.load(lists={"hits": file})
    else:
        dataset = study.load(labels=file, where=where, outcome="class" if reader == "classes" else None)
    rest = (dataset.y == "background").sum()
    assert_all_accounted_for(dataset, len(above) + len(rows) + len(below), rest)
    if where and reader != "list in a table":
        assert (dataset.report.genes["status"] == "filtered out").sum() == sum(r.endswith("b1") for r in rows)


def untidy_list(genes, rng):
    """The text, and its pieces in any order."""
    lines, pieces = ["My own choice"], ["My own choice"]
    while genes:
        size = rng.randint(1, 5)
        line, genes = [*genes[:size], *rng.sample(["NOVEL1", genes[0]], rng.randint(0, 1))], genes[size:]
        label = rng.sample(["Set A:", "[7]", "-"], rng.randint(0, 1))
        remark = rng.sample(["# checked"], rng.randint(0, 1))
        lines += [" ".join([*label, ", ".join(line)]), *remark]
        pieces += label + line + remark
    return "\n".join(lines), pieces


@pytest.mark.parametrize("seed", range(5))
def test_every_word_of_a_list_and_its_background_is_used_or_left_out(study, seed):
    rng, genes = random.Random(seed), [f"G{i}" for i in range(40)]
    (hits, pieces), (others, more) = untidy_list(genes[:15], rng), untidy_list(genes[15:], rng)
    dataset = study.load(lists={"hits": study.write("a.txt", hits)}, background=study.write("b.txt", others))
    assert sorted(dataset.report.genes["gene"]) == sorted(pieces + more)
    assert_all_accounted_for(dataset, len(pieces + more))
    assert len(dataset.y) == 40
    rows = study.load(labels=study.folder / "a.txt").report.genes
    assert sorted(rows["gene"][rows["class"] != "background"]) == sorted(pieces)


def test_the_methods_name_every_choice_in_building(study):
    study.gaf += [study.row(f"G{i}", 2) for i in range(40, 44)]
    lists = {"hits": [f"G{i}" for i in range(12)], "stray": ["G41"]}
    chosen = {
        "aspects": ("BP",),
        "relations": ("is_a",),
        "min_genes": 2,
        "max_genes": 35,
        "min_class_size": 5,
    }
    text = " ".join(study.load(lists=lists, without_evidence=("electronic",), **chosen).methods)
    for part in (
        *("any evidence code but IEA, ND", "propagated over is_a,", "terms of BP of GO", "annotated 2 to 35"),
        *("remaining protein-coding genes (31)", "at least 5 genes", "too small: stray (1 gene)"),
    ):
        assert part in text
    text = " ".join(study.load(evidence=("IDA", "author"), relations=()).methods)
    for part in ("codes IDA, TAS, NAS", "not propagated", "No background"):
        assert part in text
