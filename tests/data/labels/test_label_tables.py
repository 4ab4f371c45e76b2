"""Label tables as people save them, and differential-expression results."""

import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from scipy.stats import false_discovery_control

from goforest.errors import InputError

PAIRS = [(f"G{i}", "é" if i % 2 else "a") for i in range(40)]
FRAME = pd.DataFrame(PAIRS, columns=["gene", "class"])


def text(head, row, end="\n"):
    return head + "".join(row.format(gene, label, i + 1) + end for i, (gene, label) in enumerate(PAIRS))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def workbook(**sheets):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, index=False, startrow=2, startcol=1)
    return buffer.getvalue()


PLAIN = text("gene,class\n", "{},{}")
FORMS = {
    "no header": text("", "{}\t{}"),
    "unknown names, reversed": text("Effect seen;My locus\n", "{1};{0}"),
    "title and details": text("Table S1. Genes,\nExported,2020\n,\ngene,class\n", "{},{}") + ",\nTotal,40\n",
    "comments": text("# made by me, today\n#gene\tclass\n", "{}\t{}") + "## 40 rows\n",
    "R write.table": text('"gene" "class"\n', '"{2}" "{0}" "{1}"'),
    "R write.csv": text('"","x"\n', '"{}","{}"'),
    "pandas index": FRAME.to_csv(),
    "more columns": text("rank,gene,about,group\n", '{2},{0},"gene {2}, so ""called""",{1}'),
    "stray quotes": text("gene\tclass\tnote\n", '{}\t{}\t"five prime {}'),
    "two files joined": PLAIN.replace("G20,", "gene,class\nG20,"),
    "old Mac line ends": text("gene,class\r", "{},{}", "\r"),
    "UTF-8 with mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": text("gene\tclass\r\n", "{}\t{}", "\r\n").encode("utf-16"),
    "Windows": PLAIN.encode("cp1252"),
    "gzip": gzip.compress(PLAIN.encode()),
    "zip from a Mac": zipped({"a.csv": PLAIN, "__MACOSX/._a.csv": "x"}),
    "Excel": workbook(about=FRAME[:1], data=FRAME),
    "Parquet": FRAME.to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_labels_without_options(study, form):
    dataset = study.load(labels=study.write("labels.dat", FORMS[form]))
    assert study.classes(dataset) == dict(PAIRS)
    assert study.fates(dataset) == {}


@pytest.mark.parametrize("form", ["{}\n", "{}, ", "{} ", "{};\n"])
@pytest.mark.parametrize("head", ["", "Symbol\n"])
def test_a_list_is_one_class_against_the_rest(study, head, form):
    content = head + "".join(form.format(f"G{i}") + ("\n" if i == 5 else "") for i in range(12))
    classes = study.classes(study.load(labels=study.write("hits.txt", content)))
    assert {gene for gene, label in classes.items() if label == "hits"} == {f"G{i}" for i in range(12)}
    assert len(classes) == 40


def test_a_column_for_each_class(study):
    rows = [f"G{i},{f'G{i + 15}' if i < 10 else ''}" for i in range(15)]
    dataset = study.load(labels=study.write("l.csv", "\n".join(["early,late", *rows])))
    assert pd.Series(dataset.y).value_counts().to_dict() == {"early": 15, "late": 10, "background": 15}


def test_unmarked_rows_are_the_background_of_one_marked_class(study):
    study.labels = [f"G{i},{'hit' * (i < 12)}" for i in range(30)]
    assert pd.Series(study.load().y).value_counts().to_dict() == {"hit": 12, "background": 18}


def test_what_cannot_be_told_is_asked(study):
    book = study.write("l.xlsx", workbook(one=FRAME, two=FRAME[:30].assign(note="x")))
    with pytest.raises(InputError, match=r"several sheets.*one, two"):
        study.load(labels=book)
    assert len(study.load(labels=book, sheet="Two").y) == 30
    table = study.write("l.csv", FRAME.set_axis(["gene", "x"], axis=1).assign(z=list("pq") * 20).to_csv())
    with pytest.raises(InputError, match=r"holds the classes.*x, z"):
        study.load(labels=table)
    assert set(study.load(labels=table, outcome="Z").y) == {"p", "q"}
    with pytest.raises(InputError, match="quotation mark that is not closed"):
        study.load(labels=study.write("l.csv", PLAIN.replace("G3,", '"G3,')))


def test_row_filter(study):
    frame = FRAME.assign(organism=["Worm"] * 30 + ["Fly"] * 10, score=np.arange(40) / 8)
    table = study.write("l.csv", frame.to_csv(index=False))
    with pytest.raises(InputError, match="several organisms: Worm, Fly"):
        study.load(labels=table)
    assert list(study.classes(study.load(labels=table, where=["organism = worm", "score>=1"]))) == [
        f"G{i}" for i in range(8, 30)
    ]
    with pytest.raises(InputError, match="That column holds: Worm, Fly"):
        study.load(labels=table, where=["organism=wurm"])


FOLDS = np.repeat([2.5, -2.5, 0.5], [10, 10, 15])
P = np.repeat([0.001, 0.9], [30, 5])


def result(names, **options):
    frame = pd.DataFrame(np.c_[np.ones(35), FOLDS, P, P], [f"G{i}" for i in range(35)], names.split())
    frame.iloc[33, 3] = frame.iloc[34] = np.nan
    return frame.to_csv(na_rep="NA", **options)


@pytest.mark.parametrize(
    ("tool", "content"),
    [
        ("DESeq2", result("baseMean log2FoldChange pvalue padj")),
        ("edgeR", result("logCPM logFC PValue FDR", sep="\t", index_label=False)),
        ("limma", result("AveExpr logFC P.Value adj.P.Val", sep=";", decimal=",", index_label="ID")),
    ],
    ids=lambda value: value[:6],
)
def test_differential_expression(study, tool, content):
    file = study.write("de.txt", content)
    dataset = study.load(labels=file)
    assert dataset.y.tolist() == ["up"] * 10 + ["down"] * 10 + ["unchanged"] * 14  # not G35 to G39: untested
    assert study.fates(dataset) == {"G34": "no outcome"}
    assert f"a result of {tool}" in study.notes(dataset)
    assert (study.load(labels=file, de_log_fold=0.2).y == "up").sum() == 20
    numeric = study.load(labels=file, task="numbers")
    assert numeric.task == "numbers"
    assert numeric.y.tolist() == FOLDS[:34].tolist()


def test_raw_p_values_are_adjusted(study):
    p = np.linspace(0.0001, 0.4, 40) ** 2
    frame = pd.DataFrame({"gene": FRAME["gene"], "logFC": 3.0, "PValue": p})
    dataset = study.load(labels=study.write("de.csv", frame.to_csv(index=False)))
    assert (dataset.y == "up").sum() == (false_discovery_control(p) < 0.05).sum() < (p < 0.05).sum()


def test_a_gene_with_several_numbers_gets_their_mean(study):
    study.labels = [*(f"G{i},{i / 2}" for i in range(40)), "symG0,3"]
    assert study.classes(study.load())["G0"] == 1.5


def test_a_class_written_once_in_a_merged_cell(study):
    path = study.folder / "merged.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        FRAME[["gene"]].assign(group=None).to_excel(writer, index=False)
        writer.sheets["Sheet1"].merge_range("B2:B16", "early")
        writer.sheets["Sheet1"].merge_range("B17:B41", "late")
    assert study.load(labels=path).y.tolist() == ["early"] * 15 + ["late"] * 25


def test_a_short_first_line_of_genes_is_no_title(study):
    content = "G0 G1\n" + "\n".join(f"G{i}" for i in range(2, 12))
    assert (study.load(labels=study.write("hits.txt", content)).y == "hits").sum() == 12
    assert (study.load(labels=study.write("hits.txt", f"My best hits\n{content}")).y == "hits").sum() == 12


def test_fold_changes_are_never_taken_for_a_plain_list(study):
    one = result("mean A_vs_B.logFC A_vs_B.p A_vs_B.FDR")
    assert set(study.load(labels=study.write("de.csv", one)).y) == {"up", "down", "unchanged"}
    both = study.load(labels=study.write("de.csv", result("logFC_A logFC_B FDR_A FDR_B")))
    assert (both.group, set(both.y)) == ("B", {"up", "down", "unchanged"})


def test_a_far_stray_cell_is_refused_before_it_fills_the_memory(study):
    path = study.folder / "stray.xlsx"
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        FRAME.to_excel(writer)
        writer.sheets["Sheet1"].write("ZZ40000", "x")
    with pytest.raises(InputError, match="40,000 rows and 702 columns"):
        study.load(labels=path)


@pytest.mark.parametrize(
    "content",
    [
        "".join(f"{i + 1}. G{i}\n" for i in range(12)),
        "".join(f"G{i}\tthe gene called {chr(97 + i)}\n" for i in range(12)),
        "c(" + ", ".join(f'"G{i}"' for i in range(12)) + ")",
    ],
    ids=["numbered", "described", "from R"],
)
def test_a_decorated_list_loses_no_gene(study, content):
    dataset = study.load(labels=study.write("hits.txt", content))
    assert sorted(dataset.genes["gene"][dataset.y == "hits"]) == sorted(f"G{i}" for i in range(12))


def test_numbers_are_gene_ids_only_where_nothing_else_names_the_genes(study):
    study.gaf = [study.row(str(100 + i), 2 + i % 2) for i in range(40)]
    alone = "".join(f"{100 + i},{i % 2}\n" for i in range(40))
    assert study.classes(study.load(labels=study.write("l.csv", alone)))["101"] == "1"
    beside = "id,gene,class\n" + "".join(f"{139 - i},sym{95 + i},{i % 2}\n" for i in range(40))
    assert study.classes(study.load(labels=study.write("l.csv", beside)))["sym100"] == "1"


def test_a_class_that_starts_like_a_comment(study):
    content = "class,gene\n" + "".join(f"{['# one', 'two'][i % 2]},G{i}\n" for i in range(40))
    assert study.load(labels=study.write("l.csv", content)).y.tolist() == ["# one", "two"] * 20
