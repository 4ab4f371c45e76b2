"""`goforest check`, and the built-in data."""

import pandas as pd
import pytest
from click.testing import CliRunner

from goforest.cli import main
from goforest.data.builtin import FOLDER, builtin_annotations, builtin_ontology


def check(*arguments, **options):
    flags = [part for name, value in options.items() for part in (f"--{name.replace('_', '-')}", str(value))]
    return CliRunner().invoke(main, ["check", *arguments, *flags])


def read(path):
    return pd.read_csv(path, sep="\t", keep_default_na=False)


def test_the_androgen_example(tmp_path):
    result = check(example="androgen", out=tmp_path)
    assert result.exit_code == 0
    assert f"release {builtin_ontology().release}" in result.stdout
    genes = read(tmp_path / "genes.tsv").set_index("symbol")
    assert genes.columns[:3].tolist() == ["gene", "class", "terms"]
    assert genes.loc[["KLK3", "TMPRSS2"], "class"].tolist() == ["up", "up"]
    assert genes["terms"].str.split(";").explode().value_counts().min() == 10
    lists = [
        read(tmp_path / "input-report" / f"{name}.tsv") for name in ("matched", "unmatched", "ambiguous")
    ]
    assert pd.concat(lists)["class"].value_counts().to_dict() == {"unchanged": 8480, "down": 949, "up": 821}


def test_the_built_in_data_is_small_and_whole():
    assert sum(file.stat().st_size for file in FOLDER.iterdir() if file.is_file()) < 20_000_000
    terms = builtin_ontology().terms
    live = terms[~terms["obsolete"]]
    assert len(live) > 35_000
    assert (live["definition"] != "").mean() > 0.75
    # The annotations are two months newer than the ontology.
    assert builtin_annotations().links["term"].isin(terms.index).mean() > 0.999


def test_lists_and_filters(study):
    up, down = (
        study.write(f"{name}.txt", "\n".join(f"G{i}" for i in ids))
        for name, ids in {"up": range(10), "d": range(10, 22)}.items()
    )
    options = study.options(lists=None, out=study.folder / "out")
    del options["lists"]
    result = check("--list", str(up), "--list", f"down={down}", relations="none", aspects="bp,mf", **options)
    assert result.exit_code == 0
    genes = read(study.folder / "out" / "genes.tsv")
    assert genes["class"].value_counts().to_dict() == {"background": 18, "down": 12, "up": 10}
    assert set(genes["terms"]) == {"GO:0000002", "GO:0000003"}


def test_unusable_input_still_gets_its_report(study):
    study.labels = ["G0,a", "nope,a", *study.labels[1::2]]
    result = check(**study.options(out=study.folder / "out"))
    assert result.exit_code == 2
    assert result.stderr.startswith("Error: Too small to learn from: a (1 gene).")
    assert read(study.folder / "out" / "input-report" / "unmatched.tsv")["gene"].tolist() == ["nope"]


def test_a_failed_check_leaves_the_report_of_an_earlier_one(study):
    out = study.folder / "out"
    assert check(**study.options(out=out)).exit_code == 0
    before = {path: path.read_bytes() for path in out.rglob("*.*")}
    study.labels = ["G0,a", "nope,a", *study.labels[1::2]]
    result = check(**study.options(out=out))
    assert result.exit_code == 2
    assert "Wrote failed-check/" in result.stdout
    assert read(out / "failed-check" / "unmatched.tsv")["gene"].tolist() == ["nope"]
    assert {path: path.read_bytes() for path in before} == before


def test_a_gene_list_of_the_users_own_is_never_overwritten(study):
    own = study.write("genes.tsv", "gene\tclass\nTP53\tmine")
    result = check(**study.options(out=study.folder))
    assert result.exit_code == 2
    assert "would be overwritten" in result.stderr
    assert own.read_text().strip().endswith("mine")


def test_an_input_is_never_overwritten(study):
    labels = study.write("genes.tsv", "\n".join(study.labels))
    result = check(**study.options(labels=labels, out=study.folder))
    assert (result.exit_code, labels.read_text()) == (2, "\n".join(study.labels))


@pytest.mark.parametrize("option", ["ontology", "labels", "min_genes", "out"])
def test_a_second_value_never_replaces_the_first(study, option):
    options = study.options(out=study.folder / "out")
    flag = f"--{option.replace('_', '-')}"
    result = check(flag, str(options[option]), **options)
    assert result.exit_code == 2
    assert f"{flag} takes one value" in result.stderr


def test_the_columns_of_a_result_can_be_named(study):
    rows = (f"G{i},{4 if i < 15 else 1.1},{0.01 if i < 20 else 0.7}" for i in range(40))
    labels = study.write("result.csv", "\n".join(["gene,x,w", *rows]))
    options = study.options(labels=labels, out=study.folder / "out")
    assert check(**options).exit_code == 2
    assert check(de_effect_column="x", de_fdr_column="w", de_scale="linear", **options).exit_code == 0
    assert read(study.folder / "out" / "genes.tsv")["class"].tolist() == ["up"] * 15 + ["unchanged"] * 25
