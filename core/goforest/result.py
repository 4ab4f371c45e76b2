"""The shape in which an analysis keeps anything that is costly to compute again."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

Reporter = Callable[[str, float, float], None]
"""Told what is being done, how much of it is done, and of how much. It stops the work by raising."""

# The names under which an analysis keeps results. MEASURE and TEST go before a measure's key and a test's method.
EVALUATION, CALIBRATION, MEASURE, TEST = "evaluation", "calibration", "measure-", "test-"
DECOY_TEST = TEST + "decoy"

STARTING = "Starting the engine (the very first run compiles it, which takes some seconds)"


class Result(NamedTuple):
    """An evaluation, an importance measure or a significance test."""

    meta: dict[str, Any]  # its settings and single figures; anything that JSON holds
    tables: dict[str, pd.DataFrame]  # their indexes carry nothing


def silent(stage: str, done: float, total: float) -> None:
    """The Reporter that shows nothing."""


def counting(report: Reporter, stage: str, total: float) -> Callable[[int], None]:
    """Report the start of a stage. Returns a forest's `progress`, which adds up what it is told and reports that."""
    done = 0

    def advance(more: int) -> None:
        nonlocal done
        done += more
        report(stage, done, total)

    advance(0)
    return advance
