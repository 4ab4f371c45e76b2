"""How much a server takes on. At a limit it refuses new work; it deletes nothing, and still saves what has run."""

import math
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from goforest.analysis import Analysis
from goforest.errors import InputError

GB = 2**30
VISITORS_SHARE = 0.25  # of the disk, so that no one visitor fills it for the others


class Capacity:
    """The jobs that run at once, and the bytes of analyses in memory and on disk."""

    def __init__(self) -> None:
        self.jobs = math.ceil(_number("GOFOREST_JOBS", 3))
        self.memory = _number("GOFOREST_MEMORY_GB", 6) * GB
        self.disk = _number("GOFOREST_DISK_GB", 40) * GB

    def check_memory(self, used: int) -> None:
        if used > self.memory:
            raise InputError(
                f"The analyses in use fill this server's {self.memory / GB:g} GB for them. Try again when some jobs "
                "have finished or some tabs are closed, or ask its owner to raise GOFOREST_MEMORY_GB."
            )

    def check_disk(self, shelf: Path) -> None:
        advice = "Download and delete some on Save and share, or ask its owner to raise GOFOREST_DISK_GB."
        if _size(shelf) > (share := VISITORS_SHARE * self.disk):
            raise InputError(f"Your analyses fill your {share / GB:g} GB on this server. {advice}")
        if _size(shelf.parent) > self.disk:
            raise InputError(f"Saved analyses fill this server's {self.disk / GB:g} GB. {advice}")


def memory_of(analyses: Iterable[Analysis]) -> int:
    """The bytes of their data, trees and tallies. What copies have in common counts once."""
    arrays: list[Any] = []
    for analysis in (group for whole in analyses for group in whole.groups.values()):
        arrays += [analysis.dataset.X.data, analysis.dataset.X.indices]
        if model := analysis.model:
            arrays += [*model.trees, *model.tally, *analysis.matrix]
    return sum({id(array): getattr(array, "nbytes", 0) for array in arrays}.values())


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # a save has just renamed it
                total += Path(parent, name).stat().st_size
    return total


def _number(variable: str, default: float) -> float:
    text = os.environ.get(variable) or str(default)
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise InputError(f"{variable} must be a number above 0, such as {default}, but is “{text}”.")
