"""Reading an outcome column: classes, numbers, or survival times with their events."""

import re
from typing import Literal

import numpy as np
import pandas as pd

from goforest.data.classes import MAX_CLASSES
from goforest.errors import InputError, Question
from goforest.io import headers
from goforest.io.notes import Note
from goforest.io.numbers import MISSING
from goforest.io.text import ALLELES, has_genotypes
from goforest.phrases import some

OutcomeKind = Literal["classes", "numbers"]
MAX_NUMBERED_CLASSES = 10
_FEWEST_IN_CLUSTER = 5  # amounts have rare values at their ends, and clusters do not
_MAX_NAME = 200
YES = ("1", "true", "t", "yes", "y", "present", "x")
NO = ("0", "false", "f", "no", "n", "absent")


def _plain(spellings: pd.Series) -> pd.Series:
    """Without a number's `.0`, and empty where missing. Beside a plus, a minus is a value."""
    names = spellings.str.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
    is_sign = (names == "-") & (names == "+").any()
    return names.mask(names.str.fullmatch(MISSING) & ~is_sign, "").str.slice(0, _MAX_NAME)


def unify_spellings(values: pd.Series) -> pd.Series:
    """Each value in the commonest spelling among those that differ only in case, a final full stop or
    `.0`; missing values are empty."""
    codes, spellings = pd.factorize(values)
    counts = pd.Series(np.bincount(codes, minlength=len(spellings)))
    names = _plain(pd.Series(spellings, dtype="str"))
    keys = names.str.lower().str.rstrip(".")
    ordered = names[counts.sort_values(ascending=False, kind="stable").index]
    chosen = ordered.groupby(keys).transform("first").sort_index()
    return pd.Series(chosen.array[codes], index=values.index)


def categories(cells: pd.Series, column: str, notes: list[Note]) -> pd.Series:
    """Each cell's category, empty where missing. Slips of case are corrected, but a genotype's case is meant."""
    unified = unify_spellings(cells)
    if unified.nunique() == _plain(pd.Series(cells.unique(), dtype="str")).nunique():
        return unified
    spellings = cells[unified != ""].unique().tolist()
    genotypes = [text for text in spellings if re.fullmatch(ALLELES, text, re.IGNORECASE)]
    words = {text.lower() for text in spellings}
    # With nothing but AA and aa, or A and a, case is all that the column can be about.
    only_case = len(words) == 1 and (genotypes or len(spellings[0]) == 1) and not words & {*YES, *NO}
    if only_case or has_genotypes(genotypes):
        unified = unified.mask(cells.isin(spellings if only_case else genotypes), cells)
    changed = (cells != unified) & (unified != "")
    pairs = dict(zip(cells[changed], unified[changed], strict=True))
    if pairs:
        read = some(f'"{old}" as "{new}"' for old, new in pairs.items())
        notes.append(Note(f"In {column}, values that differ only in spelling are one: read {read}."))
    return unified


def numbered_outcome_kind(numbers: np.ndarray, column: str) -> OutcomeKind:
    """How to read an outcome of numbers. Many numbered clusters look like counts, so the name decides or the user."""
    distinct, sizes = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
    if (distinct != distinct.round()).any() or sizes.sum() < 2 * len(distinct):
        return "numbers"
    if len(distinct) <= MAX_NUMBERED_CLASSES or headers.named([column], headers.NUMBERED_CLASS):
        return "classes"
    is_numbering = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    if is_numbering and len(distinct) <= MAX_CLASSES and sizes.min() >= _FEWEST_IN_CLUSTER:
        raise Question(
            f"Which does the column {column} hold: {len(distinct)} numbered classes, or amounts from "
            f"{distinct[0]:g} to {distinct[-1]:g}? Choose classes or numbers.",
            "task",
        )
    return "numbers"


def read_events(values: pd.Series, column: str, event: str | None) -> np.ndarray:
    """1 where the event was seen, 0 where the time is censored, NaN where that is not known."""
    values = unify_spellings(values).str.lower()
    found = sorted(set(values) - {""})
    seen = [event.lower()] if event else [*YES, "dead", "died", "deceased", "event"]
    known = [*seen, *NO, "alive", "living", "censored"]
    if not set(found) & set(seen) or (not event and set(found) - set(known)):
        raise InputError(
            f"The event column {column} holds {some(found, 8)}. Name the value that means an observed event.",
            "event",
            example=f"{column}={found[-1] if found else 1}",
        )
    return np.where(values == "", np.nan, values.isin(seen))
