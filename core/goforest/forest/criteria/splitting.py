"""What a split rule must provide.

A rule is a named tuple of its settings and buffers. It gives these five functions a body with
`compiling.implements`, and the grower is compiled once for each type of rule. A node is the set
[start, end) of the bag's slots. A gain of 0 means that the feature cannot split the node.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bags import Bag
from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import hook, step
from goforest.forest._kernels.sets import Sets

CLEARLY_MORE = 1 + 1e-9  # gains closer than this factor are tied, so rounding never breaks a tie


class SplitRule(NamedTuple):
    """A split rule for one outcome, as the grower takes it."""

    make_rule: Callable[[], Any]  # gives a rule with buffers of its own
    group: np.ndarray  # each row's group (see `Bag`)
    leaf_width: int  # the numbers that describe a leaf
    counts_suffice: bool = False  # whether `score_terms` can score a far node (see `Bag`)


@hook
def open_node(rule: Any, bag: Bag, sets: Sets, start: int, end: int) -> bool:
    """Gather the node's statistics for the calls that follow. Returns whether it may be split."""
    raise NotImplementedError


@hook
def score_terms(
    rule: Any, bag: Bag, sets: Sets, start: int, end: int, terms: np.ndarray, gains: np.ndarray
) -> None:
    """Write the gain of splitting on each of `terms`."""
    raise NotImplementedError


@hook
def score_cuts(rule: Any, bag: Bag, rows: np.ndarray, values: np.ndarray) -> tuple[float, int]:
    """The best gain, and the i for which it comes from cutting between rows[i] and rows[i + 1].

    `rows` are the node's distinct rows, sorted by values[row].
    """
    raise NotImplementedError


@hook
def settle(rule: Any, best: float) -> float:
    """What the split with the best gain adds to its feature's importance, or 0 to make the node a leaf."""
    raise NotImplementedError


@hook
def write_leaf(rule: Any, value: np.ndarray) -> None:
    """Describe the open node as a leaf."""
    raise NotImplementedError


@step
def keep_best(
    best: float, best_cut: int, bar: float, gain: float, i: int, rows: np.ndarray, values: np.ndarray
) -> tuple[float, int, float]:
    """Take cut i if it parts two values and its gain passes `bar`, which stays clearly above all gains so far.

    The bar is a plain running maximum, so the processor need not wait for one cut's comparison to start the next.
    """
    gain = gain if values[rows[at(i)]] < values[rows[at(i + 1)]] else 0.0
    better, raised = gain > bar, gain * CLEARLY_MORE
    return gain if better else best, i if better else best_cut, raised if raised > bar else bar
