import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from goforest.io.export import to_tsv

TEXT = st.text("aé'\" \t\n\r;,1", max_size=6)
ROW = st.tuples(
    TEXT | st.none(), st.floats(), st.integers(-(2**62), 2**62), st.booleans(), st.integers(0, 9) | st.none()
)


def read(data):
    return pd.read_csv(io.BytesIO(data), sep="\t", dtype={'a "text"': "str"})


@settings(max_examples=60)
@given(st.lists(ROW, max_size=8))
def test_a_table_reads_back_as_from_the_writer_of_pandas(rows):
    kinds = {'a "text"': "str", "number": float, "whole": np.int64, "flag": bool, "rank": "Int64"}
    table = pd.DataFrame(rows, columns=list(kinds), dtype=object).astype(kinds)
    table = table.assign(ones=1.0, category=table['a "text"'].astype("category"))
    expected = table.to_csv(sep="\t", index=False, lineterminator="\r\n").encode()
    pd.testing.assert_frame_equal(read(to_tsv(table)), read(expected), check_exact=True)


def test_a_formula_stays_text_and_a_negative_number_stays_a_number():
    table = pd.DataFrame({"=name": ["=A1", "+Dox", "-1.5", '@"x"'], "fold": [-1.0, 0.5, np.nan, 1e-300]})
    assert to_tsv(table) == b'\'=name\tfold\n\'=A1\t-1.0\n\'+Dox\t0.5\n-1.5\t\n"\'@""x"""\t1e-300\n'
