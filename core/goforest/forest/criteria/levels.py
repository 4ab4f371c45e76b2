"""A node's draws in the order of their outcome, for the rules that work on ranks and on survival times."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from goforest.forest._kernels.bags import Bag
from goforest.forest._kernels.bits import at
from goforest.forest._kernels.compiling import step
from goforest.forest._kernels.sets import Sets
from goforest.forest._kernels.sorting import Sorter, list_rows, make_sorter, sort_rows

SIZE, ROWS, STEPS = range(3)
NO_TIMES = np.empty(0)


class Levels(NamedTuple):
    """A *level* is a distinct number or time of the outcome. The levels that the open node has are its *steps*."""

    survival: bool
    level: np.ndarray  # (n,) each row's level, from the lowest up
    event: np.ndarray  # (n,) 1 where the time is an event's, and for every number
    order: np.ndarray  # (n,) the rows, sorted by level
    place: np.ndarray  # (n,) each row's position in `order`
    worth: np.ndarray  # (levels,) the number, or how many distinct event times are not before the time
    marks: np.ndarray  # for each time at which leaves give their hazard, the number of levels up to it
    sorter: Sorter  # its rows are the open node's, sorted by level
    sizes: np.ndarray  # the open node's SIZE in draws, and its numbers of ROWS and STEPS
    step_of: np.ndarray  # (n,) the step of each row in the node
    step_level: np.ndarray  # (steps,)
    draws: np.ndarray  # (steps,)
    events: np.ndarray  # (steps,)


def level_maker(y: np.ndarray, times: np.ndarray = NO_TIMES) -> Callable[[], Levels]:
    """A source of fresh `Levels` for numbers, or for records of a `time` and an `event`."""
    n_rows, survival = len(y), bool(y.dtype.names)
    values, level = np.unique(np.asarray(y["time"] if survival else y, np.float64), return_inverse=True)
    event = (y["event"] if survival else np.ones(n_rows)).astype(np.uint8)
    order = np.argsort(level, kind="stable").astype(np.uint32)
    later_events = np.cumsum((np.bincount(level, weights=event) > 0)[::-1], dtype=np.float64)[::-1].copy()
    fixed = (
        survival,
        level.astype(np.uint32),
        event,
        order,
        np.argsort(order).astype(np.uint32),
        later_events if survival else values,
        np.searchsorted(values, times, side="right"),
    )

    def make_levels() -> Levels:
        return Levels(*fixed, make_sorter(n_rows), np.empty(3, np.int64), *np.empty((4, n_rows), np.int64))

    return make_levels


@step
def open_levels(levels: Levels, bag: Bag, sets: Sets, start: int, end: int) -> int:
    """Count the node's draws and events at each step. Returns its size."""
    size = list_rows(bag, sets, start, end, levels.sorter)
    n_rows = sort_rows(levels.place, levels.order, levels.sorter, size)
    current, level, draws, events = -1, -1, 0, 0
    for i in range(n_rows):
        row = levels.sorter.rows[i]
        copies, same = np.int64(bag.copies[row]), levels.level[row] == level
        current, level = current + (not same), np.int64(levels.level[row])  # type: ignore[assignment]
        draws, events = draws * same + copies, events * same + copies * levels.event[row]
        levels.step_of[row], levels.step_level[at(current)] = current, level
        levels.draws[at(current)], levels.events[at(current)] = draws, events
    levels.sizes[SIZE], levels.sizes[ROWS], levels.sizes[STEPS] = size, n_rows, current + 1
    return size


@step
def describe_leaf(levels: Levels, value: np.ndarray) -> None:
    """Write the mean of numbers. For times, write the risk, then the Nelson-Aalen hazard up to each mark.

    The risk is that cumulative hazard summed over the distinct event times of all rows.
    """
    at_risk, hazard, total, mark = levels.sizes[SIZE], 0.0, 0.0, 0
    for k in range(levels.sizes[STEPS]):
        while mark < len(levels.marks) and levels.marks[mark] <= levels.step_level[k]:
            mark += 1
            value[mark] = hazard
        share = levels.events[k] / at_risk
        hazard += share
        total += share * levels.worth[levels.step_level[k]]
        at_risk -= levels.draws[k] * levels.survival
    value[0] = total
    for later in range(mark, len(levels.marks)):
        value[later + 1] = hazard
