"""Operations on whole columns of text."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

GO_ID = r"GO:\d{7}"
# Pairs of alleles, as in aa, AaBb or Sod1/sod1.
ALLELES = r"(?:([A-Za-z])\1 ?)+|(\w+)[/|]\2"
_TIDYING = (
    (r"\x1b\[[0-9;]*m|[\x00-\x08\x{ad}\x{200b}-\x{200f}\x{2060}\x{feff}]", ""),
    (r"[\x{2010}-\x{2015}\x{2212}]", "-"),
    (r"\s+", " "),
    (r"^ | $", ""),
    (r"""^" ?(.*?) ?"$|^'([^']*)'$""", r"\1\2"),
)


def to_arrow(values: pd.Series | pd.Index) -> pa.LargeStringArray:
    """A text column as one Arrow array."""
    array = pa.array(values, pa.large_string())
    return (array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array).cast(pa.large_string())


def is_among(values: pd.Series, wanted: pd.Series | pd.Index) -> np.ndarray:
    """`values.isin(wanted)` for text, without a Python object for each wanted value."""
    return np.asarray(pc.is_in(to_arrow(values), to_arrow(wanted)))


def matches(values: pa.Array, pattern: str) -> np.ndarray:
    """Which values are, as a whole, of this pattern."""
    return np.asarray(pc.match_substring_regex(values, f"^(?:{pattern})$"))


def tidy(cells: pa.Array) -> pa.Array:
    """Cells as they look: without padding, enclosing quotes, invisible characters or look-alike forms."""
    cells = cells.cast(pa.large_string())
    odd = np.asarray(pc.match_substring_regex(cells, r"""[^ -~]|^[ "']| $|  """))
    plain = pc.utf8_normalize(cells.filter(odd), "NFKC")
    for pattern, replacement in _TIDYING:
        plain = pc.replace_substring_regex(plain, pattern, replacement)
    return pc.replace_with_mask(cells, odd, plain)


def tidy_lines(lines: Sequence[str]) -> list[str]:
    """Whole lines as they look, with single spaces between their words."""
    return tidy(pa.array([line.replace("\t", " ") for line in lines], pa.large_string())).to_pylist()


def has_genotypes(spellings: list[str]) -> bool:
    """Whether a heterozygote such as Aa is among these, so that their case is meant."""
    return any(
        re.fullmatch(ALLELES, text, re.IGNORECASE) and not re.fullmatch(ALLELES, text) for text in spellings
    )


def split_cells(cells: pd.Series, separators: str) -> pd.Series:
    """The non-empty pieces of each cell, under that cell's index."""
    lists = pc.split_pattern_regex(to_arrow(cells), separators)
    index = cells.index[np.asarray(pc.list_parent_indices(lists))]
    pieces = pd.Series(pc.utf8_trim_whitespace(lists.flatten()), index=index, dtype="str")
    return pieces[(pieces != "") & (pieces != "-")]


def made_unique(names: list[str]) -> list[str]:
    """The names, with (2), (3) and so on after the repeats."""
    taken, last, unique = set(names), dict[str, int](), []
    for name in names:
        new = name
        while name in last and new in taken:
            last[name] += 1
            new = f"{name} ({last[name]})"
        last.setdefault(name, 1)
        taken.add(new)
        unique.append(new)
    return unique
