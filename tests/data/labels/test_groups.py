"""Inputs with several comparisons."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from goforest.cli import main
from goforest.data import load_example
from goforest.data.labels import markers
from goforest.data.labels.groups import natural_order
from goforest.data.storage import dataset_from_parts, dataset_to_parts
from goforest.enrichment.findings import Findings
from goforest.errors import InputError

GENES = [f"G{i}" for i in range(40)]
HITS = {"2": GENES[:12], "10": GENES[6:20]}
EXPECTED = {name: set(genes) for name, genes in HITS.items()}


def seurat(hits=HITS):
    rows = [(0.5, 0.9, 1e-9, name, gene) for name in reversed(hits) for gene in hits[name]]
    return pd.DataFrame(rows, columns=["avg_log2FC", "pct.1", "p_val_adj", "cluster", "gene"])


def scanpy(name):
    is_hit = np.isin(GENES, HITS[name])
    statistics = {"scores": np.where(is_hit, 7.5, -0.5), "logfoldchanges": np.where(is_hit, 0.5, -0.1)}
    return pd.DataFrame({"names": GENES, **statistics, "pvals_adj": np.where(is_hit, 1e-9, 0.9)})


def result(name):
    table = scanpy(name)
    return pd.DataFrame({"gene": GENES, "logFC": 4 * table["logfoldchanges"], "FDR": table["pvals_adj"]})


def stacked(make, column="group"):
    return pd.concat(make(name).assign(**{column: name}) for name in HITS)


def anndata():
    wide = {
        field: pd.DataFrame({name: scanpy(name)[field] for name in HITS}).to_records(index=False)
        for field in scanpy("2")
    }
    return SimpleNamespace(uns={"rank_genes_groups": wide | {"params": {"groupby": "leiden"}}})


def hits(dataset):
    return {
        name: set(group.genes["gene"][np.isin(group.y, group.foreground)])
        for name, group in dataset.groups.items()
    }


def workbook(study, sheets):
    with pd.ExcelWriter(path := study.folder / "book.xlsx") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False)
    return path


FORMS = {
    "Seurat": seurat,
    "Seurat, with its row names": lambda: seurat().set_index("gene", drop=False),
    "Seurat's ROC test": lambda: seurat().drop(columns="p_val_adj").assign(myAUC=0.8),
    "scanpy": lambda: stacked(scanpy),
    "no fold change": lambda: stacked(scanpy).drop(columns="logfoldchanges"),
    "only scores": lambda: stacked(scanpy)[["group", "names", "scores"]],
    "AnnData": anndata,
    "stacked": lambda: stacked(result, "contrast"),
    "stacked hits without an effect": lambda: stacked(result).query("FDR < 0.05").drop(columns="logFC"),
    "side by side": lambda: pd.concat(
        [result(n).set_index("gene").add_prefix(f"{n}_") for n in HITS], axis=1
    ),
    "lists in columns": lambda: pd.DataFrame({f"day {n}": pd.Series(genes) for n, genes in HITS.items()}),
    "lists in rows": lambda: seurat()[["gene", "cluster"]],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_groups_on_one_matrix(study, form):
    dataset = study.load(labels=FORMS[form]())
    assert [(name.removeprefix("day "), genes) for name, genes in hits(dataset).items()] == list(
        EXPECTED.items()
    )
    first, second = dataset.groups.values()
    assert (dataset.group, len(first.y)) == (first.group, 40)
    assert first.X is second.X is dataset.X
    assert first.features is second.features
    assert first.ontology is second.ontology
    for group in (first, second):
        terms = {gene.removeprefix("sym"): own for gene, own in study.terms(group).items()}
        assert terms == {f"G{i}": {1, 2 + i % 2} for i in range(40)}


@pytest.mark.parametrize("make", [result, scanpy, lambda name: pd.DataFrame({"gene": HITS[name]})])
def test_each_sheet_is_a_group(study, make):
    about = pd.DataFrame({"About this file": ["A line of prose."] * 8})
    dataset = study.load(labels=workbook(study, {"Read me": about} | {name: make(name) for name in HITS}))
    assert hits(dataset) == EXPECTED
    assert "were not read: Read me" in study.notes(dataset)


def test_two_columns_may_name_a_comparison(study):
    table = pd.concat(stacked(result, "contrast").assign(tissue=tissue) for tissue in ("liver", "lung"))
    expected = {
        f"{name} / {tissue}": genes for tissue in ("liver", "lung") for name, genes in EXPECTED.items()
    }
    assert hits(study.load(labels=table)) == expected


def test_stacked_ranked_lists_are_not_averaged(study):
    table = stacked(result, "tissue").rename(columns={"logFC": "weight"}).drop(columns="FDR")
    groups = study.load(labels=table.assign(weight=table["weight"] + np.arange(80) / 1000)).groups
    assert [study.classes(group)["G0"] for group in groups.values()] == pytest.approx([2, -0.36])


def test_markers_below_the_thresholds_are_background_and_a_large_table_is_its_own(study, monkeypatch):
    table = seurat(HITS | {"2": GENES[:12] + GENES[20:26]})
    table.loc[table["gene"].isin(GENES[20:26]), "avg_log2FC"] = 0.2
    assert len(study.load(labels=table).y) == 40
    monkeypatch.setattr(markers, "MANY_GENES", 26)
    dataset = study.load(labels=table)
    assert hits(dataset) == EXPECTED
    assert all(set(group.genes["gene"]) == set(GENES[:26]) for group in dataset.groups.values())
    assert "at least 0.25" in study.notes(dataset)
    assert "remaining genes of the table (14)" in " ".join(dataset.methods)
    assert len(hits(study.load(labels=table, de_log_fold=0.1))["2"]) == 18
    assert len(study.load(labels=table, background=GENES[:33]).y) == 33


def test_markers_are_never_pooled_or_left_without_a_background(study):
    assert list(study.load(labels=seurat({"3.1": GENES[:12], "3.2": GENES[12:24]})).groups) == ["3.1", "3.2"]
    mirrored = seurat({"a": GENES[:24], "b": GENES[:24]}).assign(avg_log2FC=np.repeat([1, -1, -1, 1], 12))
    assert (study.load(labels=mirrored).y == "background").sum() == 16
    with pytest.raises(InputError, match="Too small"):
        study.load(labels=seurat({str(n): GENES[3 * n : 3 * n + 3] for n in range(10)}))


def test_lists_are_groups_if_they_overlap_or_the_user_says_so(study):
    stray = {"a": GENES[:14], "b": GENES[12:26]}
    assert sorted(study.load(lists=stray).classes) == ["a", "b", "background"]
    assert hits(study.load(lists=stray, lists_as="groups")) == {
        name: set(genes) for name, genes in stray.items()
    }
    assert hits(study.load(lists=HITS)) == EXPECTED
    assert list(study.load(lists=HITS | {"10": [f"sym{gene}" for gene in HITS["10"]]}).groups) == ["2", "10"]
    assert (study.load(lists=HITS, lists_as="classes").report.genes["status"] == "conflicting").sum() == 12


def test_small_groups_are_left_out_and_every_row_is_accounted_for(study):
    table = seurat(
        HITS | {"tiny": GENES[:2], "weak": GENES[20:30], "": GENES[:3], "2": [*HITS["2"], "NOVEL", "G0"]}
    )
    table.loc[table["cluster"] == "weak", "avg_log2FC"] = 0.1
    dataset = study.load(labels=study.write("markers.csv", f"Table S1\n{table.to_csv(index=False)}"))
    assert hits(dataset) == EXPECTED
    assert all(f"The group {name} is left out" in study.notes(dataset) for name in ("tiny", "weak"))
    rows = pd.concat(group.report.genes for group in dataset.groups.values())
    assert sorted(rows["gene"][rows["class"] != "background"]) == sorted(["Table S1", *table["gene"]])
    with pytest.raises(InputError, match="Too small"):
        study.load(labels=seurat({"a": GENES[:3] * 2, "b": GENES[2:5] * 2}))


def test_groups_are_chosen_and_renamed(study):
    dataset = study.load(labels=seurat(), group=["nk"], rename_group={10: "NK"})
    assert hits(dataset) == {"NK": EXPECTED["10"]}
    assert dataset_from_parts(*dataset_to_parts(dataset)).group == "NK"
    for options, fault in [
        ({"group": ["3"]}, "no group 3.*2, 10"),
        ({"rename_group": {"2": "10"}}, "a name of its own"),
        ({"lists_as": "classes"}, "not read as gene lists"),
    ]:
        with pytest.raises(InputError, match=fault):
            study.load(labels=seurat(), **options)
    with pytest.raises(InputError, match="has no groups"):
        study.load(group=["a"])


def test_only_numbers_change_the_order():
    assert natural_order(["T", "day 10", "B", "day 2", "day 0.5"]) == ["T", "day 0.5", "B", "day 2", "day 10"]


def test_check_reports_each_group_and_spares_a_users_file(study):
    options = study.options(
        labels=study.write("m.csv", seurat().to_csv()), out=study.folder, rename_group="2=B"
    )
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    path = study.write("groups.tsv", "sample\tgroup\n")
    assert "would be overwritten" in CliRunner().invoke(main, ["check", *flags]).output
    path.unlink()
    assert "Group 10: 40 genes" in CliRunner().invoke(main, ["check", *flags]).output
    table = pd.read_csv(path, sep="\t", dtype=str)
    assert table.columns.tolist() == ["group", "gene", "class"]
    assert table[table["class"] == "up"].groupby("group")["gene"].agg(set).to_dict() == {
        "B": EXPECTED["2"],
        "10": EXPECTED["10"],
    }


def test_the_themes_of_the_examples_are_the_known_ones():
    def leads(dataset):
        return "; ".join(Findings(dataset).of_class("up").leads["name"])

    groups = load_example("pbmc3k").groups
    assert (len(groups), len({id(group.X) for group in groups.values()})) == (9, 1)
    known = {"Naive CD4 T": "T cell", "B cells": "B cell", "NK cells": "cytolytic", "Platelets": "platelet"}
    for name, word in (known | {"Dendritic cells": "MHC class II"}).items():
        assert word in leads(groups[name])
    assert "sterol biosynthetic" in leads(load_example("mammary"))
