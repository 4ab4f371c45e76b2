"""Numbers as people and programs write them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from goforest.io.text import matches

MISSING = r"(?i:|na|n/a|n\.a\.|<na>|nan|null|-|\.|\?|#n/a|#nv|#(?:div/0|value|num|ref|name|null)[!?])"
_POINT = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|(?i:inf|infinity))"
_COMMA = r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?"
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"


class Readings(NamedTuple):
    """Each cell as a number if the decimal mark is a point, and if it is a comma; NaN where it is none."""

    point: np.ndarray
    comma: np.ndarray
    missing: np.ndarray
    has_comma: np.ndarray
    flag: np.ndarray  # 1 for true or yes, 0 for false or no


def plain_numbers(cells: pa.Array) -> np.ndarray:
    """The cells that are numbers as a program writes them; NaN for the others."""
    return _cast(cells, matches(cells, _POINT))


def read_numbers(cells: pa.Array) -> Readings:
    point = plain_numbers(cells)
    comma, missing, has_comma = point.copy(), np.zeros(len(cells), bool), np.zeros(len(cells), bool)
    rest = np.isnan(point)
    others = cells.filter(rest)
    missing[rest] = matches(others, MISSING)
    flag = np.full(len(cells), np.nan, np.float16)
    flag[rest] = np.select(
        [matches(others, "(?i:true|yes)"), matches(others, "(?i:false|no)")], [1, 0], np.nan
    )
    others = pc.replace_substring_regex(others, r" ?%$", "")
    percent = plain_numbers(others)
    point[rest] = np.fmax(percent, _cast(pc.replace_substring(others, ",", ""), matches(others, _THOUSANDS)))
    comma[rest] = np.fmax(percent, _cast(pc.replace_substring(others, ",", "."), matches(others, _COMMA)))
    has_comma[rest] = matches(others, f"{_COMMA}|{_THOUSANDS}")
    return Readings(point, comma, missing, has_comma, flag)


def _cast(cells: pa.Array, valid: np.ndarray) -> np.ndarray:
    numbers = np.full(len(cells), np.nan)
    numbers[valid] = cells.filter(valid).cast(pa.float64())
    return numbers
