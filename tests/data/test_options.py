import inspect
import re

import click
import pytest

from goforest.cli.data_options import data_options
from goforest.data import load_dataset
from goforest.data.builtin import builtin_annotations
from goforest.data.labels import tables
from goforest.errors import Question
from goforest.io.files import InputFile
from goforest.io.tables import read_table

KEYWORDS = list(inspect.signature(load_dataset).parameters)


def test_the_flags_and_the_documented_parameters_are_the_keywords():
    command = click.command()(data_options(lambda load_data: None))
    assert {option.name for option in command.params} == set(KEYWORDS)
    documented = ", ".join(re.findall(r"^([\w, ]+) : ", inspect.getdoc(load_dataset), re.MULTILINE))
    assert documented.split(", ") == KEYWORDS


@pytest.mark.parametrize(
    ("header", "row", "option"),
    [
        ("gene,beta,FDR", "0.5,0.01", "de_scale"),
        ("gene,logFC,FDR,qvalue", "2,0.01,0.02", "de_fdr_column"),
        ("gene,width,depth", "0.5,7.5", "outcome"),
    ],
)
def test_a_question_carries_the_keyword_that_answers_it(header, row, option):
    text = "\n".join([header, *(f"{gene},{row}" for gene in ("TP53", "EGFR", "MYC", "ATM"))])
    with pytest.raises(Question) as asked:
        load_dataset(labels=InputFile("result.csv", text.encode()))
    assert asked.value.options[0] == option
    assert set(asked.value.options) <= set(KEYWORDS)
    assert "--" not in str(asked.value)


def test_a_label_format_is_one_function(monkeypatch):
    def read_initials(given):
        return given.labels(given.genes.str[0], [], ["Classed by initial."])

    monkeypatch.setattr(tables, "FORMATS", [read_initials, *tables.FORMATS])
    table = read_table(InputFile("genes.csv", b"gene,size\nTP53,1\n,2\nEGFR,3\n"))
    labels = tables.labels_from_table(table, builtin_annotations())
    assert dict(zip(labels.genes, labels.values, strict=True)) == {"TP53": "T", "EGFR": "E"}
    assert [row.text for row in labels.left_out] == ["row 3"]
