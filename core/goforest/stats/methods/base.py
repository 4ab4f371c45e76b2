"""What every significance test has: its plan, its result, and what it says of itself."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.errors import InputError
from goforest.forest.settings import ForestSettings
from goforest.phrases import Nouns, count, duration
from goforest.result import Reporter, Result
from goforest.stats.options import CRITERION_NAMES, Options
from goforest.stats.subject import Sample


class UnsuitableError(InputError):
    """A test cannot run on these data. `plan_test` names one that can, or else gives the `remedy`."""

    def __init__(self, message: str, remedy: str = "") -> None:
        super().__init__(message)
        self.remedy = remedy


class Quantity(NamedTuple):
    """A column of a test's table."""

    name: str
    heading: str
    help: str
    format: str = ".3g"


class Plan(NamedTuple):
    """A test, sized for some data. The defaults are those of an exact test that grows no forest."""

    method: Method
    n_tested: int
    seconds: float  # of processor time, roughly
    settings: ForestSettings | None = None  # of each forest
    forests: int = 0
    permutations: int = 0
    smallest_p: float = 0.0  # 0 where there is no limit
    cautions: Sequence[str] = ()
    stop_early: bool = False
    pools: np.ndarray | None = None  # see `xforest.pools_of`

    @property
    def fewest_discoveries(self) -> int:
        """How many features must reach the smallest p-value before any passes the FDR level."""
        return max(1, math.ceil(self.smallest_p * self.n_tested / FDR_LEVEL - 1e-9))

    def cost(self) -> str:
        time = f"roughly {duration(self.seconds)} of processor time"
        if self.settings is None:
            return f"Grows no forest, and takes {time}."
        forests = f"{'about ' if self.stop_early else ''}{self.forests:,} forests"
        return (
            f"Grows {'one forest' if self.forests == 1 else forests} of {self.settings.trees:,} trees "
            f"({CRITERION_NAMES[self.settings.criterion]} splits), in {time}."
        )

    def reach(self) -> str:
        if not self.smallest_p:
            return f"Its p-values are {'read off a curve' if self.forests else 'exact'}, so they have no lower limit."
        text = f"The smallest p-value that it can reach is {self.method.smallest_p_text(self)}."
        if self.smallest_p > FDR_LEVEL:
            return f"{text} So nothing can be significant at {FDR_LEVEL:.0%}."
        if (fewest := self.fewest_discoveries) > 1:
            text += f" So features can pass an FDR of {FDR_LEVEL:.0%} only {fewest:,} or more at a time."
        return text


@dataclass(frozen=True, kw_only=True, eq=False)
class Method(ABC):
    """A significance test. The commands, pages, report and calibration know a test only through this class."""

    name: str  # what users type, and its key in saved analyses
    label: str  # its name in the literature
    gist: str
    description: str
    advice: str  # when to take it
    null_hypothesis: str
    statistic: Quantity
    caution: str = ""
    reference: str = ""  # for the methods paragraph
    columns: Mapping[str, Quantity] = field(default_factory=dict)  # those that it adds to the table shown
    table_wording: Mapping[str, Any] = field(default_factory=dict)  # in place of texts that speak of genes

    per_class: ClassVar[bool] = False
    allows_for_counts: ClassVar[bool] = False  # whether it is safe from well-studied genes
    uniform_p: ClassVar[bool] = False  # whether irrelevant features should have evenly spread p-values
    controls: ClassVar[tuple[str, ...]] = ()  # the fields of `Options`, and the seed, that its form offers
    takes_settings: ClassVar[bool] = False  # whether its forests have all of the analysis's settings
    # In a calibration: its usual size, and whether it is so slow that only some features are tried.
    trial_trees: ClassVar[int | None] = None
    trial_permutations: ClassVar[int | None] = None
    tries_some: ClassVar[bool] = False

    @property
    def title(self) -> str:
        """For a list to choose from."""
        return f"{self.gist} · {self.label}"

    @property
    def in_sentence(self) -> str:
        return self.label

    def worded(self, nouns: Nouns) -> Method:
        """The same test, with texts that suit the data."""
        return self if nouns.is_go else replace(self, **self.table_wording)

    def suits(self, sample: Sample) -> bool:
        """Whether to take it by default, if no test before it in `METHODS` suits."""
        return False

    @abstractmethod
    def plan(self, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
        """Size the test without running it, or raise `UnsuitableError`."""

    @abstractmethod
    def run(self, plan: Plan, sample: Sample, n_jobs: int | None, report: Reporter) -> Result:
        """The table `significance` as `run_test` describes it, and whatever else is to be saved."""

    @abstractmethod
    def trial(self, plan: Plan, sample: Sample, tried: np.ndarray, drawn: dict[object, Any]) -> pd.DataFrame:
        """Each feature's p and fdr on a simulated outcome, using one thread.

        tried: the features to keep to, for a test that `tries_some`.
        drawn: null values by `null_key`, for tests to share.
        """

    def null_key(self) -> object:
        """Equal for tests that differ only in how they turn null values into p-values."""
        return self.name

    def smallest_p_text(self, plan: Plan) -> str:
        return f"{plan.smallest_p:.2g}"

    def describe_null(self, test: Significance) -> list[str]:
        """Phrases that say how a run got its null values."""
        return [f"{test.permutations:,} shuffles"] if test.permutations else []


@dataclass(frozen=True)
class Significance:
    """A test's result, as `read_test` gives it. The fields that `Plan` has too mean the same here."""

    method: Method
    table: pd.DataFrame  # see `run_test`
    decoys: pd.DataFrame | None  # see `decoy_test`
    settings: ForestSettings | None
    permutations: int
    forests: int
    smallest_p: float
    cautions: list[str]
    pooled: bool  # whether like features shared their null values
    ends: dict[str, int]  # the sizes of an outcome's two ends, if they were taken as classes
    family: str | None  # of the curves fitted to the null values; "" if none fits

    def named(self, features: pd.DataFrame) -> pd.DataFrame:
        """The table as it is written and downloaded: with a dataset's IDs and names and the method, the best first."""
        table = self.table.join(features[["term", "name"]].reset_index(drop=True), on="feature")
        first = ["class", "term", "statistic", "p", "fdr", "name"]
        table = table.sort_values(
            ["class", "p", "statistic"], ascending=[True, True, False], ignore_index=True
        )
        table = table[first + [name for name in table if name not in (*first, "feature")]]
        return table.assign(method=self.method.name)

    def verdict(self, rows: pd.DataFrame, nouns: Nouns) -> str:
        """How many of one class's rows pass, in words."""
        passing = (rows["fdr"] <= FDR_LEVEL).sum()
        tested = count(rows["p"].count(), nouns.term if self.method.per_class else "feature")
        verb = "pass" if passing > 1 else "passes"
        return f"{f'{passing:,}' if passing else 'None'} of {tested} {verb} an FDR of {FDR_LEVEL:.0%}."
