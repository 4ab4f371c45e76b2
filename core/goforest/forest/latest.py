"""What is known of the forest that was last fitted or measured, so that the next measure need not work it out again.

It is handed out only for data with the very same values, so changing X or y in place never gives a stale result. Only
one forest's is kept, and only while that forest exists.
"""

import weakref
from dataclasses import dataclass
from typing import Any

import numpy as np

from goforest.forest.matrix import Matrix, MatrixLike, holds
from goforest.forest.trees import Trees


@dataclass(eq=False)
class Training:
    """A forest's trees with the data that they grew on."""

    trees: Trees
    matrix: Matrix
    codes: np.ndarray
    tally: Any = None  # once a measure has needed it


_latest: "weakref.WeakKeyDictionary[Any, Training]" = weakref.WeakKeyDictionary()


def remember(forest: Any, matrix: Matrix, codes: np.ndarray) -> None:
    """Note that this is what `forest.trees_` grew on."""
    global _latest
    _latest = weakref.WeakKeyDictionary({forest: Training(forest.trees_, matrix, codes)})


def recall(forest: Any) -> Training | None:
    known = _latest.get(forest)
    return known if known and known.trees is forest.trees_ else None


def packed_before(forest: Any, X: MatrixLike, codes: np.ndarray) -> Matrix | None:
    """X as a Matrix, if it and these codes are what the forest is remembered to have grown on."""
    known = recall(forest)
    return known.matrix if known and np.array_equal(known.codes, codes) and holds(known.matrix, X) else None
