"""The faults that users report of other GO tools, one test each."""

import gzip

import pytest

from goforest.errors import InputError


@pytest.mark.parametrize("columns", [15, 16, 17])
@pytest.mark.parametrize("header", ["", "!a remark\n!gaf-version: 2.1\n"])
def test_gaf_with_fewer_columns_or_no_header(study, columns, header):
    rows = ("\t".join(row.split("\t")[:columns]) for row in study.gaf)
    terms = study.terms(study.load(annotations=study.write("a.txt", header + "\n".join(rows))))
    assert (len(terms), terms["G0"], terms["G39"]) == (40, {1, 2}, {1, 3})


def test_rows_without_an_id_are_skipped_and_counted(study):
    study.gaf += [study.row("", 5), study.row("", 4)]
    study.labels += [",a"]
    dataset = study.load()
    assert len(dataset.y) == 40
    assert "Skipped 2 rows of small.gaf without a gene ID" in study.notes(dataset)
    assert "Skipped 1 row of small.csv without a gene ID" in study.notes(dataset)


@pytest.mark.parametrize(
    ("qualifier", "counts"),
    [
        ("", True),
        ("contributes_to", True),
        ("acts_upstream_of,_positive_effect", True),
        ("annotated_notably", True),
        ("NOT", False),
        ("NOT|enables", False),
        ("contributes_to|not", False),
        ("does_NOT_enable", False),
    ],
)
def test_only_not_drops_a_row(study, qualifier, counts):
    study.gaf.append(study.row("G0", 5, qualifier=qualifier))
    assert (5 in study.terms(study.load())["G0"]) == counts


def test_a_term_that_the_ontology_lacks(study):
    study.gaf.append(study.row("G0", 999))
    dataset = study.load()
    assert study.terms(dataset)["G0"] == {1, 2}
    assert dataset.report.term_counts()["not in ontology"] == 1
    assert "(release 2020-01-01) lacks 1 term of the annotations (release 2021-02-03)" in study.notes(dataset)


def test_empty_tokens_and_blank_lines_match_nothing(study):
    study.gaf += ["", study.row("G40", 5, symbol="", synonyms="||")]
    listed = study.write("hits.txt", "\n" + "\n \n".join(f"G{i},," for i in range(12)) + "\n\n")
    dataset = study.load(labels=listed)
    assert study.fates(dataset) == {}
    assert (dataset.y == "hits").sum() == 12
    assert study.classes(dataset)["G40"] == "background"


def test_gene2go_without_the_taxon_lists_its_taxa(study):
    rows = [f"{taxon}\t{i}\tGO:0000002\tIDA\t-\tgrowth\t-\tProcess" for taxon in (7227, 42) for i in range(9)]
    file = study.write("gene2go", "\n".join(rows))
    with pytest.raises(InputError, match=r"no rows for taxon 6239. It has 7227 \(fly\): 9 rows, 42: 9 rows"):
        study.load(annotations=file, taxon="worm")
    with pytest.raises(InputError, match=r"several species, among them 7227"):
        study.load(annotations=file)


@pytest.mark.parametrize("role", ["ontology", "annotations", "labels"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"format-version: 1.2\n" * 999)[:-30], "gzip file that is cut off"),
        (b"\n<!DOCTYPE html>\n<html><body>403</body></html>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 3\n", "Git LFS pointer"),
        (b"", "is empty"),
        (b"PK\x03\x04 and no more", "zip or Excel file that is cut off"),
        (bytes(range(256)) * 9, "binary file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_download_is_named(study, role, content, cause):
    with pytest.raises(InputError, match=cause):
        study.load(**{role: study.write("go-basic.obo", content)})


def test_identifiers_are_text(study):
    names = ["nan", "NA", "007", "7", "1e3", "TRUE", "null"]
    study.gaf += [study.row(f"X{i}", 4 + i % 2, symbol=name) for i, name in enumerate(names)]
    study.labels += [f"{name},a" for name in names]
    terms = study.terms(study.load())
    assert [terms[name] for name in names] == [{5} if i % 2 else {1, 2, 4} for i in range(len(names))]


def test_gmt_saved_as_txt_with_a_repeated_set(study):
    lines = [["wnt", "na", *range(20)], ["notch", "na", *range(15, 40)], ["wnt", "na", 19, 39]]
    text = "\n".join(
        "\t".join(f"G{cell}" if isinstance(cell, int) else cell for cell in row) for row in lines
    )
    dataset = study.load(annotations=study.write("sets.txt", text))
    assert dict(zip(dataset.features["term"], dataset.X.sum(axis=0), strict=True)) == {
        "notch": 25,
        "wnt": 21,
        "total": 46,
    }
    assert dataset.ontology is None
    assert "Merged the repeated lines of 1 set in sets.txt: wnt" in study.notes(dataset)


def test_symbols_turned_into_dates_are_named_and_not_guessed(study):
    study.gaf += [study.row("S2", 5, symbol="SEPT2", synonyms="2-Sep"), study.row("W", 5, symbol="mar-11")]
    study.labels += ["2-Sep,a", "01/03/2021,a", "mar-11,b"]
    dataset = study.load()
    assert study.fates(dataset) == {"2-Sep": "unmatched", "01/03/2021": "unmatched"}
    assert "turned into a date: 2-Sep, 01/03/2021" in study.notes(dataset)


def test_another_id_column_stands_in_for_a_date(study):
    rows = [f"symG{i},G{i},{'ab'[i % 2]}" for i in range(1, 40)]
    dataset = study.load(
        labels=study.write("l.csv", "\n".join(["symbol,gene id,class", "2-Sep,G0,a", *rows]))
    )
    assert len(dataset.y) == 40
    assert study.classes(dataset)["G0"] == "a"
    assert "2-Sep" in study.notes(dataset)


def test_one_gene_under_several_identifiers_counts_once(study):
    study.gaf.append(study.row("P0", 5, symbol="symG0", db="UniProtKB", kind="protein", synonyms="old0"))
    study.labels += ["symG0,a", "old0,a", "P0,a", "DB:G0,a"]
    dataset = study.load()
    assert len(dataset.y) == 40
    assert study.terms(dataset)["G0"] == {1, 2, 5}
    assert study.fates(dataset) == dict.fromkeys(["symG0", "old0", "P0", "DB:G0"], "duplicate")


def test_no_match_shows_identifiers_from_both_sides(study):
    study.labels = [f"YAL{i}W,{'ab'[i % 2]}" for i in range(40)]
    with pytest.raises(InputError, match=r"look like YAL0W, YAL1W.*look like symG0.*G0"):
        study.load()
