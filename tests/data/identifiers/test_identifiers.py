"""Approved symbols, joined identifiers, transcripts and other species."""

import pandas as pd
import pytest

from goforest.data import load_dataset
from goforest.data.builtin import builtin_annotations
from goforest.data.identifiers.matching import AMBIGUOUS, UNMATCHED, matcher_for
from goforest.errors import InputError

HUMAN = "CDKN1A CDKN2A CYP19A1 COL1A1 EGFR MYC KRAS AKT1 PTEN BRCA1 ESR1 SOX2 ACTB GAPDH STAT3".split()  # noqa: SIM905


def entrez_ids(names):
    human = builtin_annotations()
    rows = matcher_for(human).match(pd.Series(names, dtype="str"))[0]["gene"]
    return [human.genes["id"][row] if row >= 0 else row for row in rows]


def test_an_approved_symbol_is_its_own_gene():
    ids = {"MT-CO2": 4513, "MT-ND1": 4535, "HBD": 3045, "TEC": 7006, "MEMO1": 51072, "MMD2": 221938}
    ids |= {"CRIPTO": 6997, "TDGF1": 6997, "ND1": 4535}
    assert entrez_ids(list(ids)) == [str(number) for number in ids.values()]


def test_joined_identifiers():
    joined = [
        *("ENSG00000141510|TP53", "ENSG00000141510.17_TP53", "TP53_ENSG00000141510", "TP53 (7157)"),
        *("TP53|7157", "?|7157", "sp|P04637|P53_HUMAN", "ENSG00000141510_NA", "ENSG09999999999-TP53"),
    ]
    assert entrez_ids(joined) == ["7157"] * len(joined)
    assert entrez_ids(["HLA-A_ENSG00000206503", "ENSG00000206503_HLA-A"]) == ["3105"] * 2
    others = ["ENSG00000141510|EGFR", "7157_at", "TP53_2", "ENST00000269305|TP53"]
    assert entrez_ids(others) == [AMBIGUOUS, UNMATCHED, UNMATCHED, UNMATCHED]


@pytest.mark.parametrize(
    ("genes", "cause"),
    [
        (
            [f"ENST00000{269305 + i}.4" for i in range(30)],
            "These are transcripts.*gene IDs or symbols instead",
        ),
        ([gene.lower() + ("" if i % 3 else "a") for i, gene in enumerate(HUMAN)], "not seem to be human"),
        (
            ["CDC28", "CLN3", "ACT1", "GAL4", "ADE2", "URA3", "HIS3", "RAD52", "SIR2", "CDC42", "STE12"],
            "not seem",
        ),
    ],
)
def test_what_is_not_a_human_gene_is_named(genes, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        load_dataset(lists={"hits": genes})
    assert refusal.value.options == (() if "transcripts" in cause else ("organism",))


def test_one_mouse_list_among_human_ones_is_refused():
    human = builtin_annotations().genes["symbol"][100:300].tolist()
    with pytest.raises(InputError, match=r"There are mouse genes.* and human genes"):
        load_dataset(lists={"ours": human, "theirs": [gene.capitalize() for gene in HUMAN]})


@pytest.mark.parametrize("recase", [str.lower, str.title])
def test_a_human_list_that_a_spreadsheet_recased_is_read(recase):
    dataset = load_dataset(
        lists={"hits": list(map(recase, HUMAN))},
        background=builtin_annotations().genes["symbol"][100:200].tolist(),
    )
    assert dataset.genes["symbol"][dataset.y == "hits"].tolist() == HUMAN


def test_real_cases(shared):
    cases = shared.parent / "cases"
    rows = load_dataset(labels=cases / "approved_symbols.txt").report.genes.query("`class` != 'background'")
    assert len(rows) == 47
    assert rows["gene"].tolist() == rows["symbol"].tolist()
    counts = load_dataset(labels=cases / "id_and_symbol_joined.csv").report.gene_counts()
    assert counts["matched"].to_dict() == {"up": 60, "down": 40, "unchanged": 300}
    counts = load_dataset(labels=cases / "clusters_in_columns.csv").report.gene_counts()
    assert counts["matched"].drop("background").to_dict() == dict.fromkeys("0123", 50)
    with pytest.raises(InputError, match="are transcripts"):
        load_dataset(labels=cases / "transcripts.csv")
    mouse = load_dataset(labels=cases / "mouse_symbols.csv")
    assert mouse.sources[1].name == "built-in mouse GO annotations"
    assert mouse.report.gene_counts()["matched"].sum() >= 380  # a few have no mouse namesake
