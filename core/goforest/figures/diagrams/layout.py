"""Placing a graph in layers, roots on top, with few crossings (Sugiyama's method)."""

import functools
import itertools
import random
from collections import Counter, defaultdict
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np

Link = tuple[str, str]  # upper, lower
Spot = str | tuple[Link, int]  # a node, or the place where a long link passes a layer
Neighbours = dict[Spot, list[Spot]]

GAP = 10
RESTARTS = 6


class Layout(NamedTuple):
    layer: dict[Spot, int]
    x: dict[Spot, float]  # centres
    passes: dict[Link, list[Spot]]  # each link's spots, from its upper node to its lower
    crossings: int


@functools.lru_cache(maxsize=64)
def lay_out(
    nodes: tuple[str, ...], links: tuple[Link, ...], width: int, per_layer: int | None = None
) -> Layout:
    """Place the nodes of an acyclic graph, each `width` wide, at most `per_layer` side by side."""
    layer = _assign_layers(nodes, links, per_layer or len(nodes))
    above: Neighbours = defaultdict(list)
    below: Neighbours = defaultdict(list)
    passes: dict[Link, list[Spot]] = {}
    for link in links:
        between: dict[Spot, int] = {
            (link, level): level for level in range(layer[link[0]] + 1, layer[link[1]])
        }
        layer.update(between.items())
        passes[link] = [link[0], *between, link[1]]
        for upper, lower in itertools.pairwise(passes[link]):
            above[lower].append(upper)
            below[upper].append(lower)
    rows, crossings = _order(layer, above, below)
    return Layout(layer, _spread(rows, above, below, width), passes, crossings)


def _assign_layers(nodes: tuple[str, ...], links: tuple[Link, ...], per_layer: int) -> dict[Spot, int]:
    uppers: dict[str, list[str]] = {node: [] for node in nodes}
    sorter = TopologicalSorter(uppers)
    for upper, lower in links:
        uppers[lower].append(upper)
        sorter.add(lower, upper)
    sorter.prepare()
    parents = {upper for upper, _ in links}
    layer: dict[Spot, int] = {}
    filled: Counter[int] = Counter()
    while generation := list(sorter.get_ready()):
        sorter.done(*generation)
        if len(generation) > per_layer:  # some must move down: let those be the ones that have no children
            generation.sort(key=lambda node: (node not in parents, not (node in parents or uppers[node])))
        for node in generation:
            level = max((layer[upper] + 1 for upper in uppers[node]), default=0)
            layer[node] = next(free for free in itertools.count(level) if filled[free] < per_layer)
            filled[layer[node]] += 1
    return layer


def _order(layer: dict[Spot, int], above: Neighbours, below: Neighbours) -> tuple[list[list[Spot]], int]:
    """Sort each layer by its neighbours' mean place, down and up again, from several starts."""
    rows = [[spot for spot in layer if layer[spot] == level] for level in range(max(layer.values()) + 1)]
    is_forest = all(
        len(uppers) < 2 for uppers in above.values()
    )  # one sweep untangles it, and keeps siblings' order
    best, fewest, shuffler = rows, None, random.Random(0)
    for _ in range(RESTARTS):
        place = {spot: i / len(row) for row in rows for i, spot in enumerate(row)}
        for sweep in range(1 if is_forest else 5):
            toward = below if sweep % 2 else above
            for row in reversed(rows) if sweep % 2 else rows:
                row.sort(
                    key=lambda s: sum(place[n] for n in toward[s]) / len(toward[s]) if toward[s] else place[s]
                )
                place.update({spot: i / len(row) for i, spot in enumerate(row)})
        while sum(_untangle(row, place, above, below) for row in rows):
            pass
        crossings = sum(
            _crossings(a, b, place, below) for row in rows for a, b in itertools.combinations(row, 2)
        )
        if fewest is None or crossings < fewest:
            best, fewest = rows, crossings
        if not fewest:
            break
        rows = [shuffler.sample(row, len(row)) for row in rows]
    return best, fewest or 0


def _crossings(left: Spot, right: Spot, place: dict[Spot, float], *sides: Neighbours) -> int:
    return sum(place[a] > place[b] for side in sides for a in side[left] for b in side[right])


def _untangle(row: list[Spot], place: dict[Spot, float], above: Neighbours, below: Neighbours) -> bool:
    """Swap neighbours where that saves crossings. Returns whether it swapped any."""
    swapped = False
    for i in range(len(row) - 1):
        left, right = row[i : i + 2]
        if _crossings(right, left, place, above, below) < _crossings(left, right, place, above, below):
            row[i : i + 2], place[left], place[right], swapped = (
                (right, left),
                place[right],
                place[left],
                True,
            )
    return swapped


def _spread(rows: list[list[Spot]], above: Neighbours, below: Neighbours, width: int) -> dict[Spot, float]:
    """Move each spot as near to its neighbours as order and spacing allow, within the widest layer's span."""
    widths = [np.array([width + GAP if isinstance(spot, str) else GAP for spot in row]) for row in rows]
    packed = [np.cumsum(sizes) - sizes / 2 for sizes in widths]
    span = max(sizes.sum() for sizes in widths)
    x = {
        spot: at + (span - sizes.sum()) / 2
        for row, ats, sizes in zip(rows, packed, widths, strict=True)
        for spot, at in zip(row, ats, strict=True)
    }
    for sweep in range(12):
        for level in range(len(rows))[:: -1 if sweep % 2 else 1]:
            near = [above[spot] + below[spot] or [spot] for spot in rows[level]]
            wanted = np.array([sum(x[n] for n in spots) / len(spots) for spots in near])
            shift = nearest_rising(wanted - packed[level]).clip(0, span - widths[level].sum())
            x.update(zip(rows[level], (packed[level] + shift).tolist(), strict=True))
    return x


def nearest_rising(values: np.ndarray) -> np.ndarray:
    """Isotonic regression, by pooling adjacent violators. SciPy's takes longer to import than a layout takes."""
    means: list[float] = []
    sizes: list[int] = []
    for mean in values.tolist():
        size = 1
        while means and means[-1] > mean:
            mean = (mean * size + means.pop() * sizes[-1]) / (size + sizes[-1])
            size += sizes.pop()
        means.append(mean)
        sizes.append(size)
    return np.repeat(means, sizes)
