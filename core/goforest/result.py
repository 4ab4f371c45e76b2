"""The shape in which an analysis keeps anything that is costly to compute again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

Reporter = Callable[[str, float, float], None]
"""Told what is being done, how much of it is done, and of how much. It stops the work by raising."""

STARTING = "Starting the engine (the very first run compiles it, which takes some seconds)"


class Result(NamedTuple):
    """An evaluation, an importance measure or a significance test."""

    meta: dict[str, Any]  # its settings and single figures; anything that JSON holds
    tables: dict[str, pd.DataFrame]  # their indexes carry nothing


@dataclass(frozen=True)
class Kind:
    """A kind of result of which an analysis has several, each with a key: a measure's key, or a test's method."""

    prefix: str

    def name(self, key: str) -> str:
        """The name of this result in an analysis and its file, and of the job that computes it."""
        return self.prefix + key

    def among(self, results: Mapping[str, Result]) -> dict[str, Result]:
        """The results of this kind, by their keys."""
        names = [name for name in results if name.startswith(self.prefix)]
        return {name.removeprefix(self.prefix): results[name] for name in names}


# Saved analyses hold these names, so changing one needs a new file format.
EVALUATION, UNFINISHED_EVALUATION, CALIBRATION = "evaluation", "evaluation-unfinished", "calibration"
MEASURE, TEST = Kind("measure-"), Kind("test-")
FROM_THE_FOREST = [MEASURE]  # the kinds that are dropped when the forest changes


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
