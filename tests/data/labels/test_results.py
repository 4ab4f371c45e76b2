"""Results of tests on genes: recognised by their meaning, or asked about."""

import numpy as np
import pandas as pd
import pytest

from goforest.errors import InputError

GENES = [f"G{i}" for i in range(40)]
# Twelve rise, ten fall, six are significant but below a doubling, and twelve are not significant.
LOG2 = np.repeat([1.2, -1.2, 0.8, 0.1, -0.1], [12, 10, 6, 6, 6])
FDR = np.repeat([1e-5, 0.9], [28, 12])
P = FDR / 1.1
USUAL = ["up"] * 12 + ["down"] * 10 + ["unchanged"] * 18


def frame(columns, genes=GENES):
    return pd.DataFrame({"gene": genes} | columns)


def load(study, table, **options):
    return study.load(labels=study.write("result.tsv", table.to_csv(sep="\t", index=False)), **options)


PLAIN = frame({"logFC": LOG2, "FDR": FDR})
SHAPES = {
    "scanpy": {"scores": LOG2 * 5, "logfoldchanges": LOG2, "pvals": P, "pvals_adj": FDR},
    "renamed": {"Log2 ratio (KO/WT)": LOG2, "Adj. p": FDR},
    "spelt out": {"Fold change (log2)": LOG2, "False discovery rate": FDR},
    "BH": {"L2FC": LOG2, "p": P, "FDR-adjusted p-value": FDR},
    "natural log": {"ln(fold_change)": LOG2 * np.log(2), "q_value": FDR},
    "log10": {"log10FC": LOG2 * np.log10(2), "q": FDR},
    "Seurat 3": {"p_val": P, "avg_logFC": LOG2 * np.log(2), "pct.1": P, "p_val_adj": FDR},
    "sleuth": {"pval": P, "qval": FDR, "b": LOG2 * np.log(2), "se_b": 0.1},
    "linear": {"Fold Change": 2**LOG2, "padj": FDR},
    "signed linear": {"Fold-Change(A vs. B)": np.sign(LOG2) * 2 ** np.abs(LOG2), "FDR step up": FDR},
    "DESeq": {"foldChange": 2**LOG2, "log2FoldChange": LOG2, "pval": P, "padj": FDR},
    "MSstats": {"Label": "A-B", "log2FC": LOG2, "SE": 0.1, "pvalue": P, "adj.pvalue": FDR},
    "Perseus": {"-Log Student's T-test p-value A_B": -np.log10(P), "Student's T-test Difference A_B": LOG2},
    "Proteome Discoverer": {
        "Abundance Ratio: (A) / (B)": 2**LOG2,
        "Abundance Ratio Adj. P-Value: (A) / (B)": FDR,
    },
    "with its own calls": {"logFC": LOG2, "FDR": FDR, "group": np.where(FDR < 0.05, "Up", "Not sig")},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_effect_and_the_fdr_are_found_by_their_meaning(study, shape):
    table = frame(SHAPES[shape])
    assert load(study, table).y.tolist() == USUAL
    assert load(study, table, task="numbers").y == pytest.approx(LOG2)


def test_mageck_tests_each_direction_apart(study):
    sides = {
        "neg|fdr": np.where(LOG2 < 0, FDR, 1),
        "neg|lfc": LOG2,
        "pos|fdr": np.where(LOG2 > 0, FDR, 1),
        "pos|lfc": LOG2,
    }
    for table in (frame(sides), frame(sides).iloc[:, ::-1]):
        assert load(study, table).y.tolist() == ["enriched"] * 12 + ["depleted"] * 10 + ["unchanged"] * 18


def test_rows_that_cuffdiff_did_not_test_are_left_out(study):
    status = ["OK"] * 37 + ["NOTEST", "LOWDATA", "FAIL"]
    dataset = load(study, frame({"status": status, "log2(fold_change)": [np.inf, *LOG2[1:]], "q_value": FDR}))
    assert dataset.y.tolist() == USUAL[:37]
    assert dataset.report.genes["detail"][37:].tolist() == ["not tested"] * 3


@pytest.mark.parametrize(
    ("columns", "question", "answer"),
    [
        ({"logFC": LOG2, "padj": 1 - FDR, "FDR": FDR}, "holds the FDR.*padj, FDR", {"de_fdr_column": "FDR"}),
        ({"logFC": LOG2, "trust": FDR}, "holds the FDR.*from: trust", {"de_fdr_column": "trust"}),
        ({"logFC": LOG2, "mean": 5.5}, "holds the FDR", {"de_fdr_column": "none"}),
        (
            {"logFC": LOG2, "shrunken logFC": LOG2 / 9, "FDR": FDR},
            "holds the effect",
            {"de_effect_column": "logFC"},
        ),
        ({"beta": LOG2 * np.log(2), "FDR": FDR}, "Which scale", {"de_scale": "ln"}),
        ({"FoldChange": LOG2, "FDR": FDR}, "Which scale", {"de_scale": "log2"}),
        (
            {"shift": LOG2, "FDR": FDR},
            "holds the effect.*shift",
            {"de_effect_column": "shift", "de_scale": "log2"},
        ),
        (
            {"x": 2**LOG2, "w": FDR + 0.01},
            "says how its genes differ.*x, w",
            {"de_effect_column": "x", "de_fdr_column": "w", "de_scale": "linear"},
        ),
        (
            {"logFC": LOG2, "FDR": FDR, "label": GENES[:3] + [""] * 37},
            "a column label",
            {"de_effect_column": "logFC"},
        ),
        ({"logFC": LOG2, "FDR": FDR, "class": list("pq") * 20}, "a column class", {"de_fdr": 0.05}),
    ],
)
def test_what_a_result_leaves_open_is_asked_and_can_be_answered(study, columns, question, answer):
    with pytest.raises(InputError, match=question):
        load(study, frame(columns))
    assert load(study, frame(columns), **answer).y.tolist() == USUAL


def test_a_results_own_classes_can_be_chosen(study):
    assert load(study, PLAIN.assign(label=list("pq") * 20), outcome="label").y.tolist() == list("pq") * 20


def test_a_result_without_an_effect_goes_by_its_fdr(study):
    table = frame({"LR": 9.5, "FDR": FDR})
    with pytest.raises(InputError, match="holds the effect"):
        load(study, table)
    assert load(study, table, de_effect_column="none").y.tolist() == ["significant"] * 28 + ["unchanged"] * 12


def test_directions_in_words_are_not_merged_into_one_class(study):
    table = frame({"trend": ["rises", "falls"] * 20, "FDR": 1e-5})
    with pytest.raises(InputError, match="both a column trend and test statistics"):
        load(study, table)


def test_folds_without_their_signs_are_not_all_up(study):
    table = frame({"FC": 2 ** np.abs(LOG2), "FDR": FDR, "Regulation": np.where(LOG2 > 0, "up", "down")})
    with pytest.raises(InputError, match="Regulation says that some are down"):
        load(study, table)


@pytest.mark.parametrize("column", ["contrast", "cluster", "what was compared"])
def test_stacked_comparisons_are_never_pooled(study, column):
    table = pd.concat([PLAIN.assign(logFC=-LOG2, **{column: "A"}), PLAIN.assign(**{column: "B"})])
    for options in ({}, {"de_effect_column": "logFC"}):
        groups = load(study, table, de_log_fold=1, **options).groups
        assert study.classes(groups["B"]) == dict(zip(GENES, USUAL, strict=True))
        assert study.classes(groups["A"])["G0"] == "down"
    for options in ({"task": "numbers"}, {"outcome": "logFC"}):
        groups = load(study, table, **options).groups
        assert (study.classes(groups["A"])["G0"], study.classes(groups["B"])["G0"]) == (-1.2, 1.2)
    dataset = load(study, table, where=[f"{column}=B"])
    assert dataset.y.tolist() == USUAL
    assert f"{column} = B" in " ".join(dataset.methods)


def test_clusters_of_the_genes_of_one_result_are_not_groups(study):
    with pytest.raises(InputError, match="Its column cluster has 2: 0, 1"):
        load(study, PLAIN.assign(cluster=[0, 1] * 20))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"de_log_fold": 2}, "is 1.2 in size, and the threshold is 2"),
        ({"de_fdr": 1e-6}, "the smallest is 1e-05"),
    ],
)
def test_a_result_without_a_hit_is_refused_with_the_cause(study, options, cause):
    with pytest.raises(InputError, match=cause):
        load(study, PLAIN[:34], **options)


@pytest.mark.parametrize("hit", ["G0", "unknown"])
def test_unchanged_is_never_learnt_against_the_background(study, hit):
    table = frame({"logFC": [3] + [0.1] * 19, "FDR": [1e-5] + [0.9] * 19}, [hit, *GENES[1:20]])
    with pytest.raises(InputError, match=r"Too small to learn from: up|No hit is left"):
        load(study, table, background="annotated")


def test_a_table_of_significant_genes_calls_none_unchanged(study):
    for dataset in (load(study, PLAIN[:28]), load(study, PLAIN, where=["FDR<0.05"])):
        classes = {gene.removeprefix("sym"): label for gene, label in study.classes(dataset).items()}
        assert classes == dict(zip(GENES[:22] + GENES[28:], USUAL[:22] + ["background"] * 12, strict=True))
        assert [study.fates(dataset)[gene] for gene in GENES[22:28]] == ["no outcome"] * 6


def test_a_table_cut_at_a_fold_change_calls_none_unchanged(study):
    study.gaf = [study.row(f"G{i}", 2 + i % 2) for i in range(150)]
    table = frame({"logFC": 1.5, "FDR": [0.01, 0.5] * 50}, [f"G{i}" for i in range(100)])
    assert pd.Series(load(study, table).y).value_counts().to_dict() == {"up": 50, "background": 50}


def test_the_p_values_of_a_filtered_table_are_not_adjusted_as_if_it_were_whole(study):
    table = frame({"logFC": LOG2, "PValue": P})[:22]
    with pytest.raises(InputError, match="filtered to its hits and has no FDR"):
        load(study, table)
    assert load(study, table, de_fdr_column="PValue").y.tolist()[:22] == USUAL[:22]


def test_the_best_probe_stands_for_its_gene_and_every_row_is_reported(study):
    weak = frame({"logFC": -3.0, "FDR": 0.95}, [f"sym{gene}" for gene in GENES])
    others = frame({"logFC": -3.0, "FDR": [1e-9, 1e-9, 1e-9, 1.0]}, ["G0 /// G1", "G2,G3", "", "G4///symG4"])
    table = pd.concat([weak[:20], others, PLAIN, weak[20:]])
    dataset = load(study, table)
    assert study.classes(dataset) == dict(zip(GENES, USUAL, strict=True))
    fates = dataset.report.genes["status"].value_counts().to_dict()
    assert fates == {"used": 40, "duplicate": 41, "several genes": 2, "no identifier": 1}
    assert study.fates(dataset)["row 24"] == "no identifier"


def test_a_protein_group_goes_by_its_leading_protein(study):
    study.gaf = [study.row(f"P{10000 + i}", 2 + i % 2) for i in range(40)]
    groups = [f"P{10000 + i}{'-2' if i == 3 else ''};P{10039 - i}" for i in range(40)]
    dataset = load(study, PLAIN.assign(gene=groups))
    assert study.classes(dataset) == {f"P{10000 + i}": label for i, label in enumerate(USUAL)}


def test_the_methods_are_enough_to_repeat_the_reading(study):
    path = study.folder / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        for sheet in ("Brain", "Liver"):
            frame({"ratio": 2**LOG2, "q": FDR}).to_excel(book, sheet_name=sheet, index=False)
    methods = " ".join(study.load(labels=path, sheet="Liver", de_fdr=0.01, de_log_fold=0.5).methods)
    for part in (
        "column gene",
        "book.xlsx",
        "Liver",
        "below 0.01 (column q)",
        "ratio, converted from linear",
        "at least 0.5",
    ):
        assert part in methods


def test_many_numbered_clusters_are_classes(study):
    study.gaf = [study.row(f"G{i}", 2 + i % 2) for i in range(120)]
    numbers, genes = np.arange(120) % 12, [f"G{i}" for i in range(120)]
    assert load(study, frame({"leiden": numbers}, genes)).y.tolist() == list(map(str, numbers))
    with pytest.raises(InputError, match="12 numbered classes, or amounts"):
        load(study, frame({"k": numbers}, genes))
    assert load(study, frame({"k": numbers}, genes), task="numbers").task == "numbers"
    assert load(study, frame({"partners": numbers**2}, genes)).task == "numbers"
