"""Reading an outcome column: classes, numbers, or survival times with their events."""

from typing import Literal

import numpy as np
import pandas as pd

from goforest.data.classes import MAX_CLASSES
from goforest.errors import InputError
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.numbers import MISSING
from goforest.phrases import some

OutcomeKind = Literal["classes", "numbers"]
MAX_NUMBERED_CLASSES = 10
_MAX_NAME = 200
YES = ("1", "true", "t", "yes", "y", "present", "x")
NO = ("0", "false", "f", "no", "n", "absent")


def unify_spellings(values: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each value in the commonest spelling among those that differ only in case, a final full stop or
    `.0`; missing values are empty. Also the groups that were merged, as text."""
    codes, spellings = pd.factorize(values)
    counts = pd.Series(np.bincount(codes, minlength=len(spellings)))
    names = pd.Series(spellings, dtype="str").str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    is_sign = (names == "-") & (names == "+").any()
    names = names.mask(names.str.fullmatch(MISSING) & ~is_sign, "").str.slice(0, _MAX_NAME)
    keys = names.str.lower().str.rstrip(".")
    ordered = names[counts.sort_values(ascending=False, kind="stable").index]
    chosen = ordered.groupby(keys).transform("first").sort_index()
    changed = pd.DataFrame({"old": names, "new": chosen})[names != chosen].drop_duplicates()
    merged = [f'"{old}" as "{new}"' for old, new in changed.to_numpy().tolist()]
    return pd.Series(chosen.array[codes], index=values.index), merged


def class_labels(values: pd.Series) -> tuple[pd.Series, list[Note]]:
    """Tidy class names, empty where missing."""
    classes, merged = unify_spellings(values)
    note = Note(f"Class names that differ only in spelling are one class: read {some(merged)}.")
    return classes, [note] if merged else []


def are_numbered_classes(numbers: np.ndarray) -> bool:
    """Whether a numeric outcome is by default a set of classes: a few whole numbers, each repeated."""
    present = numbers[~np.isnan(numbers)]
    distinct = np.unique(present)
    return len(distinct) <= min(MAX_NUMBERED_CLASSES, len(present) / 2) and bool(
        (distinct == distinct.round()).all()
    )


def numbered_outcome_kind(numbers: np.ndarray, column: str) -> OutcomeKind:
    """How to read an outcome of numbers. Many numbered clusters look like counts, so the name decides or the user."""
    distinct, sizes = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if are_numbered_classes(numbers):
        return "classes"
    if (distinct != distinct.round()).any() or sizes.sum() < 2 * len(distinct):
        return "numbers"
    if headers.named([column], headers.NUMBERED_CLASS):
        return "classes"
    if (
        0 < len(distinct) <= MAX_CLASSES
        and distinct[0] in (0, 1)
        and (np.diff(distinct) == 1).all()
        and sizes.min() >= 5
    ):
        raise InputError(
            f"Which does the column {column} hold: {len(distinct)} numbered classes, or amounts from "
            f"{distinct[0]:g} to {distinct[-1]:g}? Choose classes or numbers (--task)."
        )
    return "numbers"


def read_events(values: pd.Series, column: str, event: str | None) -> np.ndarray:
    """1 where the event was seen, 0 where the time is censored, NaN where that is not known."""
    values = unify_spellings(values)[0].str.lower()
    found = sorted(set(values) - {""})
    seen = [event.lower()] if event else [*YES, "dead", "died", "deceased", "event"]
    known = [*seen, *NO, "alive", "living", "censored"]
    if not set(found) & set(seen) or (not event and set(found) - set(known)):
        raise InputError(
            f"The event column {column} holds {some(found, 8)}. Name the value that means an observed event, "
            f"as in --event {column}={found[-1] if found else 1}."
        )
    return np.where(values == "", np.nan, values.isin(seen))
