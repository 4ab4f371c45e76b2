import io
import json

import numpy as np
import pandas as pd
import pytest

from goforest.data import load_dataset
from goforest.data.storage import dataset_from_parts, dataset_to_parts
from goforest.errors import InputError


def saved(dataset):
    meta, tables = dataset_to_parts(dataset)
    stored = {
        name: pd.read_parquet(io.BytesIO(table.to_parquet(index=False))) for name, table in tables.items()
    }
    return json.loads(json.dumps(meta)), stored


@pytest.mark.parametrize("options", [None, {"outcome": "t"}, {"outcome": "t", "event": "e"}])
def test_round_trip(study, options):
    study.labels.append("nope,a")
    matrix = study.write("m.csv", "x,t,e\n" + "".join(f"{i},{i / 3},{i % 2}\n" for i in range(20)))
    dataset = load_dataset(matrix=matrix, **options) if options else study.load()
    back = dataset_from_parts(*saved(dataset))
    assert (back.X != dataset.X).nnz == 0
    assert back.y.dtype == dataset.y.dtype
    assert np.array_equal(back.y, dataset.y)
    assert (back.name, back.sources, back.outcome) == (dataset.name, dataset.sources, dataset.outcome)
    assert back.report.notes == dataset.report.notes
    pairs = [(back, dataset, "genes features"), (back.report, dataset.report, "genes terms")]
    if not options:
        pairs.append((back.ontology, dataset.ontology, "terms edges"))
    for new, old, names in pairs:
        for name in names.split():
            pd.testing.assert_frame_equal(getattr(new, name), getattr(old, name))


@pytest.mark.parametrize(
    ("table", "column", "value"),
    [
        ("entries", "feature", 99),
        ("entries", "feature", -1),
        ("entries", "feature", 3),
        ("entries", "value", np.nan),
        ("entries", "value", 0),
        ("rows", "entries", 2),
        ("genes", "gene", "G1"),
        ("classes", "class", None),
        ("ontology_edges", "parent", "GO:9"),
        ("report_genes", "status", "odd"),
    ],
)
def test_a_changed_cell_is_refused(study, table, column, value):
    meta, tables = saved(study.load())
    tables[table].loc[0, column] = value
    with pytest.raises(InputError, match="damaged"):
        dataset_from_parts(meta, tables)


def test_a_missing_part_is_refused(study):
    meta, tables = saved(study.load())
    broken = [(meta, {name: table for name, table in tables.items() if name != gone}) for gone in tables]
    broken += [(meta | {key: 3}, tables) for key in meta]
    broken += [(meta, tables | {name: tables[name][1:]}) for name in ("rows", "entries", "classes", "genes")]
    for parts in broken:
        with pytest.raises(InputError, match="damaged"):
            dataset_from_parts(*parts)
