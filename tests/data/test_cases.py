"""The made-up inputs in ../shared/cases, each with the result that its README states."""

import pytest

from goforest.data import load_dataset
from goforest.errors import InputError

USUAL = {"up": 60, "down": 40, "unchanged": 300}
OTHER = {"up": 30, "down": 90, "unchanged": 280}
# The file, its options, and either the size of each class (by group, if there are several) or
# what the refusal must say.
CASES = [
    ("list_uneven_lines.txt", {}, {"list_uneven_lines": 60}),
    ("list_ten_a_line.txt", {}, {"list_ten_a_line": 60}),
    ("list_r_console.txt", {}, {"list_r_console": 60}),
    ("approved_symbols.txt", {}, {"approved_symbols": 47}),
    ("mageck_gene_summary.txt", {}, {"enriched": 60, "depleted": 40, "unchanged": 300}),
    ("cuffdiff_gene_exp.diff", {}, {"up": 60, "down": 40, "unchanged": 200}),
    ("geo2r_probes.tsv", {}, {"up": 57, "down": 38, "unchanged": 285}),
    ("protein_groups.tsv", {}, USUAL),
    ("id_and_symbol_joined.csv", {}, USUAL),
    ("transcripts.csv", {}, "transcripts.* gene"),
    ("mouse_symbols.csv", {}, {"up": 58, "down": 39, "unchanged": 292}),  # 11 have no mouse namesake
    ("pannzer_labels.csv", {"annotations": "pannzer_GO.out"}, USUAL),
    ("phytozome_labels.csv", {"annotations": "phytozome_annotation_info.txt"}, USUAL),
    ("twelve_clusters.csv", {}, {str(cluster): 40 for cluster in range(12)}),
    ("clusters_in_columns.csv", {}, {str(cluster): 50 for cluster in range(4)}),
    ("seurat_all_markers.csv", {}, {"0": {"up": 70}, "1": {"up": 70}, "2": {"up": 60}, "3": {"up": 60}}),
    ("seurat_all_markers.csv", {"where": ["cluster=0"]}, {"up": 70}),
    ("scanpy_groups.csv", {}, dict.fromkeys(["B cell", "T cell", "NK"], USUAL)),
    ("scanpy_groups.csv", {"where": ["group=NK"]}, USUAL),
    ("contrasts_stacked.csv", {}, {"A": USUAL, "B": OTHER}),
    ("contrasts_stacked.csv", {"where": ["contrast=B"]}, OTHER),
    ("contrasts_side_by_side.csv", {}, {"A-ctl": USUAL, "B-ctl": OTHER}),
    ("contrasts_side_by_side.csv", {"de_effect_column": "A-ctl_log2FC"}, USUAL),
]
LEFT_OUT = {"cuffdiff_gene_exp.diff": ("no outcome", 100), "geo2r_probes.tsv": ("several genes", 20)}


@pytest.fixture
def cases(shared):
    return shared.parent / "cases"


def matched_rows(dataset):
    rows = dataset.report.genes
    return rows[rows["status"].isin(["used", "unannotated"]) & (rows["class"] != "background")]


@pytest.mark.parametrize(("name", "options", "expected"), CASES, ids=[case[0] for case in CASES])
def test_each_case_gives_its_stated_result(cases, name, options, expected):
    if "annotations" in options:
        options = {"annotations": cases / options["annotations"]}
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            load_dataset(labels=cases / name, **options)
        return
    dataset = load_dataset(labels=cases / name, **options)
    rows, matched = dataset.report.genes, matched_rows(dataset)
    sizes = {
        name: matched_rows(one)["class"].value_counts().to_dict() for name, one in dataset.groups.items()
    }
    assert (sizes or matched["class"].value_counts().to_dict()) == expected
    if name in LEFT_OUT:
        status, number = LEFT_OUT[name]
        assert (rows["status"] == status).sum() == number
    if name == "approved_symbols.txt":
        assert matched["symbol"].tolist() == matched["gene"].tolist()


def test_each_sheet_of_the_palmer_workbook_keeps_all_its_genes(shared):
    book = shared / "labels/palmer_TablesS3-S6_Overexpressed.xlsx"
    groups = load_dataset(labels=book).groups
    assert [name.rpartition(".")[2] for name in groups] == ["All", "Brain", "Heart", "Muscle"]
    for sheet, group in groups.items():
        alone = load_dataset(labels=book, sheet=sheet)
        assert set(matched_rows(group)["gene"]) == set(matched_rows(alone)["gene"])
    assert sum("C1QA" in set(matched_rows(group)["gene"]) for group in groups.values()) >= 2


def test_genotypes_are_three_categories(cases):
    features = load_dataset(matrix=cases / "genotypes.csv").features
    assert sorted(term[-2:] for term in features["term"] if term.startswith("genotype")) == ["AA", "Aa", "aa"]
