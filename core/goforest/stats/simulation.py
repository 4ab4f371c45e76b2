"""Outcomes with a known truth, simulated on real features as in Nembrini 2019, sections 3.2 and 4.1."""

import math
from typing import NamedTuple

import numpy as np

from goforest.errors import InputError
from goforest.forest._kernels.bits import unpack_rows
from goforest.forest.matrix import Matrix
from goforest.forest.outcomes import kind_of, survival_times
from goforest.forest.shuffling import shuffle_columns
from goforest.stats.subject import Features, Sample

# The paper's own effect sizes and rates were not available. These are stand-ins.
TABLE_EFFECTS = (0.1, 0.25, 0.5, 0.75, 1.0)
TERM_EFFECTS = (0.5, 1.0, 2.0, 3.0)
EVENT_RATE, CENSORING_RATE = 0.5, 0.1
PLANTED_TERM_GENES = 30
MAX_EFFECT = 20


class Scenario(NamedTuple):
    """How an outcome is made.

    shuffled: the real outcome in random order.
    studied: it follows the logarithm of the annotation count, and nothing else.
    planted: it follows the sum of randomly chosen features, each times one of `effects`. A table's columns are first
        standardised and each shuffled on its own, so that the other features are truly irrelevant. Terms stay as they
        are, and only the planted ones are scored, since their relatives in GO share their effect.
    """

    name: str
    source: str
    effects: tuple[float, ...] = ()


def usual_effects(sample: Sample) -> tuple[float, ...]:
    return TABLE_EFFECTS if sample.counts is None else TERM_EFFECTS


def usual_scenarios(sample: Sample, effects: tuple[float, ...] | None = None) -> list[Scenario]:
    """No signal, for GO data a signal of being well studied, and planted effects.

    Each effect is planted up to four times, as long as a third of the features stay irrelevant. Effects that
    do not fit in one outcome take turns in several.
    """
    if (n_plantable := len(_plantable(sample))) == 0:
        raise InputError("No feature varies, so there is nothing to plant an effect in.")
    effects, room = effects or usual_effects(sample), max(1, 2 * n_plantable // 3)
    if not all(0 < effect <= MAX_EFFECT for effect in effects):
        raise InputError(f"Effect sizes must be above 0 and at most {MAX_EFFECT}.")
    planted = sorted(effects, reverse=True) * max(1, min(4, room // len(effects)))
    turns = math.ceil(len(planted) / room)
    studied = [] if sample.counts is None else [Scenario("Well-studied genes", "studied")]
    return [
        Scenario("No signal", "shuffled"),
        *studied,
        *(Scenario("Planted effects", "planted", tuple(planted[turn::turns])) for turn in range(turns)),
    ]


def simulate(sample: Sample, scenario: Scenario, random: np.random.Generator) -> tuple[Sample, np.ndarray]:
    """New data, and each feature's effect on its outcome: 0 if it has none, NaN if the feature is not scored."""
    matrix, is_table = sample.matrix, sample.counts is None
    effect = np.where(_varies(matrix) & (is_table | matrix.is_term), 0.0, np.nan)
    if scenario.source == "shuffled":
        return sample._replace(y=sample.y[random.permutation(matrix.n_rows)]), effect
    if sample.counts is not None and scenario.source == "studied":
        return _with_outcome(sample, np.log(np.maximum(sample.counts, 1)), random), effect
    if len(scenario.effects) > len(candidates := _plantable(sample)):
        raise InputError(
            f"Only {len(candidates)} features vary, too few to plant {len(scenario.effects)} effects."
        )
    chosen = random.choice(candidates, len(scenario.effects), replace=False)
    if is_table:
        matrix = shuffle_columns(matrix, np.arange(matrix.n_features), random)
        sample = sample._replace(features=Features(matrix=matrix))
    else:
        effect[:] = np.nan
    columns, effect[chosen] = _columns(matrix, chosen), scenario.effects
    scale = columns.std(axis=1) if is_table else 1
    return _with_outcome(sample, effect[chosen] / scale @ columns, random), effect


def favoured_classes(sample: Sample) -> list[str]:
    """The names that the class or end of a simulated outcome may have, towards which its effects push."""
    return [sample.classes[np.bincount(sample.y).argmin()]] if len(sample.classes) else ["high", "early"]


def _with_outcome(sample: Sample, signal: np.ndarray, random: np.random.Generator) -> Sample:
    """An outcome of the sample's kind: normal, exponential, or logistic with the smallest class's size."""
    signal, n_rows = signal - signal.mean(), len(signal)
    if kind_of(sample.y) == "numbers":
        return sample._replace(y=signal + random.normal(size=n_rows))
    if kind_of(sample.y) == "survival":
        time = random.exponential(np.exp(-np.clip(signal, -50, 50)) / EVENT_RATE)
        censored = random.exponential(1 / CENSORING_RATE, n_rows)
        return sample._replace(y=survival_times(np.minimum(time, censored), time <= censored))
    codes = np.ones(n_rows, np.int64)
    codes[np.argsort(-signal - random.logistic(size=n_rows))[: np.bincount(sample.y).min()]] = 0
    return sample._replace(y=codes, classes=np.array(["planted", "rest"]))


def _columns(matrix: Matrix, features: np.ndarray) -> np.ndarray:
    columns = unpack_rows(matrix.columns[features], matrix.n_rows).astype(float)
    index = matrix.numeric_index[features]
    columns[index >= 0] = matrix.values[index[index >= 0]]
    return columns


def _varies(matrix: Matrix) -> np.ndarray:
    varies = np.bitwise_count(matrix.columns).sum(axis=1) % matrix.n_rows > 0
    varies[matrix.numeric] = np.ptp(matrix.values, axis=1) > 0
    return varies


def _plantable(sample: Sample) -> np.ndarray:
    """A table's features that vary, or the terms of at least 30 genes (if most are smaller, the larger half)."""
    varies = _varies(sample.matrix)
    if sample.counts is None:
        return np.flatnonzero(varies)
    sizes = np.bitwise_count(sample.matrix.columns).sum(axis=1)
    return np.flatnonzero(varies & (sizes >= min(PLANTED_TERM_GENES, max(1, np.median(sizes)))))
