"""Which classes are large enough to learn from."""

import pandas as pd

from goforest.data.labels.records import REST
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.phrases import count, some

UNCHANGED = "unchanged"
MIN_CLASS_SIZE = 10
MAX_CLASSES = 50
_SMALLEST_RIVAL = 5  # a second class with fewer is a slip, unless the first is small too
_THIN = 30  # with fewer rows of a class in each tree, rankings change from seed to seed


def judge_classes(classes: pd.Series, minimum: int | None, unit: str) -> tuple[list[str], list[Note], str]:
    """The classes to leave out, notes that explain it, and why there is no dataset (empty if there is one).

    Under-sampling cuts every class down to the smallest, so one stray label would starve every tree.
    Without a stated minimum, a class needs a tenth of the size of the second largest, but at least 10 and
    at most 30. The second largest itself may be smaller, since there is no comparison without it, unless
    it is both under 5 and under half the size of the largest.
    """
    if minimum is not None and minimum < 1:
        raise InputError(f"The smallest class to keep must have at least 1 {unit}, not {minimum}.")
    sizes = classes.value_counts().sort_index().sort_values(ascending=False, kind="stable")

    def listed(part: pd.Series) -> str:
        return some((f"{name} ({count(size, unit)})" for name, size in part.items()), 8)

    if set(sizes.index) == {UNCHANGED, REST}:
        return [], [], f"No hit is left, only {listed(sizes)}. Those two say nothing about what changed."
    if len(sizes) < 2:
        found = (
            f"Only one class is left: {listed(sizes)}" if len(sizes) else f"No {unit} with a class is left"
        )
        return [], [], f"{found}. A forest needs at least two classes to tell apart."
    if minimum is None:
        floor = max(2, min(_SMALLEST_RIVAL, sizes.iloc[0] // 2))
        wanted = max(MIN_CLASS_SIZE, min(_THIN, sizes.iloc[1] // 10))
        minimum = max(floor, min(wanted, sizes.iloc[1]))
    small, kept = sizes[sizes < minimum], sizes[sizes >= minimum]
    why = "Each tree is grown on as many of every class as the smallest class has"
    if len(kept) < 2 or set(kept.index) == {UNCHANGED, REST}:
        needed = f"two classes need at least {minimum} {unit}s each, and {_THIN} or more for steady results"
        return small.index.tolist(), [], f"Too small to learn from: {listed(small)}. {why}, so {needed}."
    if len(kept) > MAX_CLASSES:
        fault = f"There are {len(kept):,} classes; the limit is {MAX_CLASSES}. Is this the right column?"
        return [], [], fault
    notes = []
    if len(small):
        text = f"Left out as too small to learn from (under {minimum} {unit}s): {listed(small)}. {why}."
        notes.append(Note(text, warning=True))
    if kept.iloc[-1] < _THIN:
        text = f"The smallest class is {listed(kept.iloc[-1:])}. {why}, so expect unsteady results."
        notes.append(Note(text, warning=True))
    return small.index.tolist(), notes, ""
