"""Whether a forest's rankings would come out the same again, and how many trees that takes."""

from collections.abc import Sequence
from typing import NamedTuple

from goforest.importance.agreement import TOP

FIRST_LOOK = 300  # trees: the paper's size, which is enough for a rough ranking
SETTLED = 0.7  # the share of their top features that the halves of a settled forest have in common
AIM = 0.73  # a little above the bar, since a forest that just misses it is tallied all over again


class Settling(NamedTuple):
    """The halves of a forest have `shared` features in common among their `top` best by a measure."""

    measure: str
    shared: int
    top: int

    @property
    def is_steady(self) -> bool:
        return self.shared >= SETTLED * self.top


def size_to_settle(n_trees: int, most: int, classes: Sequence[Sequence[Settling]]) -> int:
    """The size at which a forest of `n_trees` should be settled: `n_trees` if it is already.

    classes: for each, its rankings' agreement, the main ranking first.
    """
    if n_trees < FIRST_LOOK:
        return min(FIRST_LOOK, most)
    if any(main.top < TOP for main, *_ in classes):  # among a few features, halves agree by chance
        return most
    rankings = [settling for own in classes for settling in own if settling.top == TOP]
    if all(settling.is_steady for settling in rankings):
        return n_trees
    # Like any sampling error, the halves' disagreement falls with the square root of the number of trees.
    disagreement = 1 - min(settling.shared for settling in rankings) / TOP
    needed = round(n_trees * max(2, (disagreement / (1 - AIM)) ** 2), -2)
    return most if 1.5 * needed > most else int(needed)
