"""A wide matrix is read by a short cut, which must give what the reader of any table gives."""

import csv

import numpy as np
import pandas as pd
import pytest

from goforest.data.matrix.reading import matrix_dataset, open_matrix
from goforest.data.matrix.wide import EDGE, WideTable
from goforest.errors import InputError
from goforest.io.files import InputFile
from goforest.io.tables import read_table

MIDDLE = f"f{EDGE + 5}"


def frame(kind):
    random = np.random.default_rng(0)
    numbers = random.normal(size=(24, 2 * EDGE + 20))
    values = {"bits": (numbers > 0).astype(int), "counts": (numbers * 3).astype(int), "floats": numbers}[kind]
    table = pd.DataFrame(values, [f"sample{row}" for row in range(24)]).add_prefix("f")
    return table.assign(**{"class": ["a", "b"] * 12})


def with_cell(table, cell):
    table = table.astype({MIDDLE: object})
    table.loc["sample3", MIDDLE] = cell
    return table


# Each way of saving, and whether the short cut takes it.
FORMS = {
    "pandas": (lambda t: t.to_csv(), True),
    "no row names": (lambda t: t.to_csv(index=False, sep="\t", lineterminator="\r\n"), True),
    "write.csv": (lambda t: t.to_csv(quoting=csv.QUOTE_NONNUMERIC), True),
    "write.table": (lambda t: t.to_csv(sep="\t", index_label=False), True),
    "gap": (lambda t: with_cell(t, None).to_csv(), True),
    "NA": (lambda t: with_cell(t, "NA").to_csv(), True),
    "repeated name": (lambda t: t.rename(columns={MIDDLE: "f1"}).to_csv(), True),
    "copied row": (lambda t: pd.concat([t, t[:1]]).to_csv(index=False), True),
    "word": (lambda t: with_cell(t, "low").to_csv(), False),
    "infinity": (lambda t: with_cell(t, np.inf).to_csv(), False),
    "decimal commas": (lambda t: (with_cell(t, "1,5")).to_csv(sep=";"), False),
    "separator in a name": (lambda t: t.rename(index={"sample3": "Smith, J"}).to_csv(), False),
    "separator in every name": (lambda t: t.rename(index="{}, J".format).to_csv(), False),
    "separator in every class": (lambda t: t.replace({"a": "a, x", "b": "b, x"}).to_csv(), False),
    "closing separator": (lambda t: t.to_csv().replace("\n", ",\n"), False),
    "title": (lambda t: f"My matrix\n\n{t.to_csv()}", False),
    "comment": (lambda t: t.rename(index={"sample3": "# redo"}).to_csv(), False),
    "total": (lambda t: t.rename(index={"sample23": "Total"}).to_csv(), False),
}


def outcome_of(table, **options):
    try:
        dataset = matrix_dataset(table, **options)
    except InputError as error:
        return str(error)
    tables = dataset.genes, dataset.features, dataset.report.genes, dataset.report.terms
    arrays = dataset.X.toarray().tolist(), dataset.y.tolist()
    return *arrays, [part.to_csv() for part in tables], dataset.report.notes, dataset.methods


def both_ways(text):
    file = InputFile("wide.csv", text.encode())
    return open_matrix(file), read_table(file, header=True)


@pytest.mark.parametrize("kind", ["bits", "floats"])
@pytest.mark.parametrize("form", FORMS)
def test_the_short_cut_changes_no_cell(form, kind):
    save, is_taken = FORMS[form]
    quick, usual = both_ways(save(frame(kind)))
    assert isinstance(quick, WideTable) == is_taken
    assert (quick.columns, quick.rows.tolist()) == (usual.columns, usual.rows.tolist())
    for column in usual.columns:
        assert quick.text(column).tolist() == usual.text(column).tolist()
        np.testing.assert_array_equal(quick.loose_numbers(column), usual.loose_numbers(column))
    if is_taken and kind == "floats":
        assert outcome_of(quick) == outcome_of(usual)


@pytest.mark.parametrize(
    "options", [{"outcome": MIDDLE}, {"outcome": MIDDLE, "task": "classes"}, {"drop": [MIDDLE]}]
)
def test_a_middle_column_can_be_named(options):
    quick, usual = (table.where([f"f{EDGE + 1}!=0"]) for table in both_ways(frame("counts").to_csv()))
    assert isinstance(quick, WideTable) and 10 < len(quick) < 24
    assert outcome_of(quick, **options) == outcome_of(usual, **options)
