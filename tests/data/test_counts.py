import numpy as np
import pytest
from scipy import sparse

from goforest.data.counts import annotation_counts, is_go_data

WIDE = (np.random.default_rng(0).random((30, 120)) < 0.2).astype(np.float32)
NARROW = WIDE[:, :5]
ONES, FEW = WIDE.sum(axis=1), NARROW.sum(axis=1)
LETTERS, GO_IDS = list("abcde"), [f"GO:000000{i}" for i in range(5)]


@pytest.mark.parametrize(
    ("columns", "names", "is_go", "counts"),
    [
        ([WIDE], None, True, ONES),
        ([WIDE, ONES + 3], None, True, ONES + 3),
        ([WIDE, ONES / 2], None, False, None),
        ([WIDE, ONES, ONES], None, False, None),
        ([NARROW], None, False, FEW),
        ([NARROW, ONES], None, False, None),
        ([NARROW], LETTERS, False, FEW),
        ([NARROW], GO_IDS, True, FEW),
        ([NARROW, ONES], [*LETTERS, "total"], True, ONES),
        ([NARROW, ONES], [*LETTERS, "age"], False, None),
        ([NARROW, ONES], range(6), False, None),
    ],
)
def test_go_data_and_its_counts_are_told_with_or_without_names(columns, names, is_go, counts):
    X = sparse.csr_array(np.column_stack(columns))
    assert is_go_data(X, names) is is_go
    np.testing.assert_equal(annotation_counts(X, names), counts)
