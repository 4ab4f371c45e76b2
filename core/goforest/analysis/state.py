"""One analysis: a dataset, settings, a forest and whatever else has been computed."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from importlib.metadata import version
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

import goforest
from goforest.analysis.model import EncodedDataset, Model, encode_groups
from goforest.analysis.settling import size_to_settle
from goforest.data import Dataset
from goforest.enrichment.findings import Findings
from goforest.errors import InputError
from goforest.evaluation.result import Evaluation
from goforest.explain.fitted import Fitted
from goforest.forest.matrix import Matrix
from goforest.forest.settings import DEFAULT_TREES, ForestSettings
from goforest.forest.trees import Trees
from goforest.phrases import some
from goforest.prediction.predictions import Predictions, predict
from goforest.result import CALIBRATION, EVALUATION, FROM_THE_FOREST, MEASURE, TEST, Result
from goforest.stats.calibration import Calibration
from goforest.stats.methods import METHODS
from goforest.stats.methods.base import Significance
from goforest.stats.significance import read_test

FEWEST_TREES = 1500  # for a group; with fewer, even the top of a ranking changes with the seed

# Kept by forest, because renaming an analysis or adding a result makes a new Analysis around the same one.
_PREDICTIONS: WeakKeyDictionary[Model, Predictions] = WeakKeyDictionary()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


@functools.cache
def _versions() -> dict[str, str]:
    libraries = ("numba", "numpy", "pandas", "scikit-learn", "scipy")
    return {"goforest": goforest.__version__} | {name: version(name) for name in libraries}


def usual_trees(n_groups: int) -> int:
    """The most trees that a group gets by default. Many groups share the time and memory of two full forests."""
    return min(DEFAULT_TREES, max(FEWEST_TREES, 2 * DEFAULT_TREES // n_groups // 100 * 100))


def with_usual_trees(settings: ForestSettings, n_groups: int) -> ForestSettings:
    """These settings for a user who has named no number of trees."""
    return replace(settings, trees=usual_trees(n_groups), until_settled=True)


def _needs_forest(name: str) -> bool:
    return any(name.startswith(kind.prefix) for kind in FROM_THE_FOREST)


@dataclass(frozen=True, eq=False)
class Analysis:
    """A dataset, a forest's settings, the forest once it is trained, and all that was computed from them.

    An analysis never changes: training it, or adding a result, gives a new one. Begin one with `Analysis.of`.

    Parameters
    ----------
    prepared : EncodedDataset
        The dataset in the engine's form. ``prepared.code_of(label)`` is a class's index.
    settings : ForestSettings, optional
        How its forest is grown.
    model : Model, optional
        The forest and its rankings.
    results : mapping of str to Result, optional
        By the names in `goforest.result`. Read them as `evaluation`, `measures`, `tests` and `calibration`.
    created : str, optional
        When it was begun, in ISO 8601.
    versions : mapping of str to str, optional
        The software that it was begun with.
    earlier, later : tuple of Analysis
        If the input has several groups, the analyses of those before and after this one. All else that an analysis
        has is about its own group; `groups` and `of_group` lead to the others.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> from goforest.analysis import train
    >>> analysis = train(Analysis.of(load_example("androgen"), ForestSettings(trees=10)))
    >>> int(analysis.class_rankings("up")["rank"].iloc[0])
    1
    """

    prepared: EncodedDataset
    settings: ForestSettings = field(default_factory=ForestSettings)
    model: Model | None = None
    results: Mapping[str, Result] = field(default_factory=dict)
    created: str = field(default_factory=_now)
    versions: Mapping[str, str] = field(default_factory=_versions)
    earlier: tuple["Analysis", ...] = field(default=(), repr=False)
    later: tuple["Analysis", ...] = field(default=(), repr=False)

    @classmethod
    def of(cls, dataset: Dataset, settings: ForestSettings | None = None) -> "Analysis":
        """Begin an analysis.

        Parameters
        ----------
        dataset : Dataset
            From `load_dataset` or `load_example`.
        settings : ForestSettings, optional
            How `train` will grow its forest. By default, until the rankings are settled.

        Returns
        -------
        Analysis
            One without a forest.
        """
        encoded = encode_groups(dataset.groups.values() or [dataset])
        settings = settings or with_usual_trees(ForestSettings(), len(encoded))
        return cls.of_all([cls(group, settings) for group in encoded]).of_group(dataset.group)

    @staticmethod
    def of_all(groups: Sequence["Analysis"], place: int = 0) -> "Analysis":
        """The one at `place`, holding the others."""
        alone = [group.alone for group in groups]
        if len(alone) == 1:
            return alone[0]
        return replace(alone[place], earlier=tuple(alone[:place]), later=tuple(alone[place + 1 :]))

    @functools.cached_property
    def _without_others(self) -> "Analysis":
        return replace(self, earlier=(), later=())

    @property
    def alone(self) -> "Analysis":
        """This group without the others."""
        return self._without_others if self.earlier or self.later else self

    @property
    def group(self) -> str:
        """The name of this group; empty if the input has one comparison."""
        return self.dataset.group

    @property
    def groups(self) -> dict[str, "Analysis"]:
        """Every group's analysis on its own, by name. With one comparison, that is this one, under the name ""."""
        return {each.group: each for each in (*self.earlier, self.alone, *self.later)}

    def of_group(self, name: str) -> "Analysis":
        """The same analysis, turned to another group."""
        if name == self.group:
            return self
        if name not in (groups := self.groups):
            raise InputError(f"There is no group {name}. The groups are {some(groups, 12)}.", "group")
        return self.of_all(list(groups.values()), list(groups).index(name))

    def for_each_group(self, change: Callable[["Analysis"], "Analysis"]) -> "Analysis":
        """Apply a change to every group on its own."""
        return self.of_all([change(each) for each in self.groups.values()], len(self.earlier))

    def anew(self, settings: ForestSettings) -> "Analysis":
        """A new analysis of the same data, with no forest or result in any group."""
        return self.for_each_group(lambda each: Analysis(each.prepared, settings))

    def with_group_name(self, name: str) -> "Analysis":
        """Rename this group."""
        if not (name := name.strip()) or (name != self.group and name in self.groups):
            raise InputError(f"Another group is called {name}." if name else "A group needs a name.")
        return replace(self, prepared=self.prepared.with_group_name(name))

    @property
    def dataset(self) -> Dataset:
        return self.prepared.dataset

    @property
    def matrix(self) -> Matrix:
        return self.prepared.matrix

    @property
    def classes(self) -> np.ndarray:
        return self.prepared.classes

    @property
    def codes(self) -> np.ndarray:
        return self.prepared.codes

    @property
    def trees(self) -> Trees | None:
        return self.model.trees if self.model else None

    @property
    def n_trees(self) -> int:
        """The trees grown so far."""
        return self.model.trees.n_trees if self.model else 0

    @property
    def is_provisional(self) -> bool:
        """Whether the settings ask for more trees than it has."""
        return self.n_trees < self.next_size

    @property
    def next_size(self) -> int:
        """The number of trees to grow to. For a forest that grows until settled, the next that is worth a look."""
        if not self.settings.until_settled:
            return self.settings.trees
        settled = [self.model.settled[label] for label in self.dataset.foreground] if self.model else []
        return size_to_settle(self.n_trees, self.settings.trees, settled)

    @property
    def trained(self) -> Model:
        if self.model is None:
            raise InputError("This analysis has no forest yet. Train one first.")
        return self.model

    @property
    def fitted(self) -> Fitted:
        return self.trained.fitted

    @property
    def findings(self) -> Findings | None:
        """For genes in classes, the adjusted test and its themes. They need no forest, and are not saved."""
        return self.prepared.findings

    @property
    def findings_by_group(self) -> dict[str, Findings]:
        """The `findings` of every group that has them."""
        return {name: group.findings for name, group in self.groups.items() if group.findings}

    @property
    def baseline_counts(self) -> np.ndarray | None:
        """Each gene's number of annotations, or None for a table of measurements, where that means nothing."""
        return self.dataset.annotation_counts() if self.dataset.is_annotated else None

    @property
    def predictions(self) -> Predictions:
        """Each gene's calibrated probability of each class. It is worked out once for a forest, and not saved."""
        if (model := self.trained) not in _PREDICTIONS:
            _PREDICTIONS[model] = predict(
                self.dataset.X, self.codes, model.probabilities, self.baseline_counts, self.settings.seed
            )
        return _PREDICTIONS[model]

    @property
    def evaluation(self) -> Evaluation | None:
        """The cross-validation, if one has run."""
        return Evaluation(*self.results[EVALUATION]) if EVALUATION in self.results else None

    @functools.cached_property
    def calibration(self) -> Calibration | None:
        """The simulation of the tests' error rates, if one has run."""
        return Calibration.of(self.results[CALIBRATION]) if CALIBRATION in self.results else None

    @property
    def measures(self) -> dict[str, Result]:
        """The other importance measures that have been computed, by key."""
        return MEASURE.among(self.results)

    @property
    def tests(self) -> dict[str, Significance]:
        """The significance tests that have run, by method."""
        return {
            name: read_test(result) for name, result in TEST.among(self.results).items() if name in METHODS
        }

    @property
    def test(self) -> Significance | None:
        """The test that is shown beside the rankings: the default for this kind of data, else one that is per class."""
        tests = self.tests
        per_class = next((test for test in tests.values() if test.method.per_class), None)
        return tests.get(self.prepared.default_test, per_class) if tests else None

    @functools.cached_property
    def rankings(self) -> pd.DataFrame:
        """A row for each class and feature, with p and FDR: those of `findings`, else of `test` once that has run.

        With findings it also has expected, theme and lead, and decoy_fdr once the decoy test has run.
        """
        if self.findings:
            return self._with_findings(self.trained.rankings, self.findings)
        if self.test is None:
            return self.trained.rankings
        keys = ["class", "feature"] if self.test.method.per_class else ["feature"]
        return self.trained.rankings.merge(self.test.table[[*keys, "p", "fdr"]], on=keys, how="left")

    def _with_findings(self, rankings: pd.DataFrame, findings: Findings) -> pd.DataFrame:
        keys = ["class", "feature"]
        tested = pd.concat(
            findings.tested(label).assign(**{"class": label}) for label in self.dataset.classes
        )
        rankings = rankings.merge(
            tested[[*keys, "p", "fdr", "expected", "theme", "lead"]], on=keys, how="left"
        )
        if decoys := self.tests.get("decoy"):
            rankings = rankings.join(decoys.table.set_index(keys)["fdr"].rename("decoy_fdr"), on=keys)
        return rankings

    def class_rankings(self, label: str) -> pd.DataFrame:
        """One class's rankings.

        Parameters
        ----------
        label : str
            One of `classes`.

        Returns
        -------
        pandas.DataFrame
            A row for each feature, the best first: `rankings`, and the 95% interval of each precision.
        """
        table = self.rankings[self.rankings["class"] == label]
        low, high = self.trained.intervals(self.prepared.code_of(label))[:, table["feature"]]
        table = table.assign(precision_low=low, precision_high=high)
        if self.findings:
            return table.assign(
                members=self.prepared.members(label)[table["feature"].to_numpy()], group=self.dataset.group
            )
        return table

    def rankings_table(self) -> pd.DataFrame:
        """The rankings as they are written and downloaded.

        Returns
        -------
        pandas.DataFrame
            A row for each class and feature, with the columns of rankings.tsv.
        """
        return pd.concat(map(self.class_rankings, self.classes), ignore_index=True).drop(columns="feature")

    def with_result(self, name: str, result: Result, *, computed_on: "Analysis | None" = None) -> "Analysis":
        """Add a result, unless it depends on the forest and was computed on another one."""
        if computed_on and computed_on.model is not self.model and _needs_forest(name):
            return self
        return replace(self, results={**self.results, name: result})

    def without_result(self, name: str) -> "Analysis":
        return replace(self, results={key: result for key, result in self.results.items() if key != name})

    def with_name(self, name: str) -> "Analysis":
        return self.for_each_group(lambda each: replace(each, prepared=each.prepared.with_name(name)))

    def with_model(self, model: Model | None) -> "Analysis":
        kept = {name: result for name, result in self.results.items() if not _needs_forest(name)}
        return replace(self, model=model, results=kept)
