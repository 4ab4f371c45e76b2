"""How significance tests behave on simulated outcomes: the shape of their p-values, type I error and power."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from goforest.errors import InputError
from goforest.forest.settings import MAX_SEED, ForestSettings
from goforest.phrases import duration
from goforest.result import Reporter, Result, silent
from goforest.stats.methods import LEVEL, METHODS, Options, method_named
from goforest.stats.nulls import Drawn
from goforest.stats.parallel import run_tasks, stop_if_abandoned
from goforest.stats.planning import default_for, plan_test
from goforest.stats.significance import draw_nulls, judge, run_plan
from goforest.stats.simulation import Scenario, simulate, usual_scenarios
from goforest.stats.subject import Sample

BINS = 10
MAX_REPLICATES = 10_000
IRRELEVANT_TRIED = 5  # by Hapfelmeier-Ulm in a replicate, beside one feature of each effect size
ROUNDING = 1e-9
PERMUTATIONS = 39  # p-values are then fortieths, so 0.05 and each bin's end are among them
SHUFFLES = 24  # of the decoy test; under 20, a lone term could not pass
SMALL_TREES = {"decoys": 300, "copies": 1000, "mirror": 1000}
USUAL_SECONDS = 120


class Study(NamedTuple):
    subject: Sample
    tests: dict[str, Options]  # by method
    scenarios: Sequence[Scenario]
    replicates: int
    settings: ForestSettings  # see `plan_test`


def usual_methods(subject: Sample) -> list[str]:
    """The default test, and one that shows what can go wrong."""
    return [default_for(subject), "pimp" if subject.counts is None else "janitza"]


def usual_study(
    subject: Sample,
    settings: ForestSettings | None = None,
    methods: Sequence[str] | None = None,
    replicates: int | None = None,
    effects: tuple[float, ...] | None = None,
    options: Options | None = None,
) -> Study:
    """The usual scenarios, with small forests unless `options` say otherwise.

    By default there are as many replicates, from 5 to 50, as fit in about two minutes of processor time.
    """
    tests, given = {}, options or Options()
    for name in usual_methods(subject) if methods is None else methods:
        scheme = method_named(name).scheme
        trees = SMALL_TREES.get(scheme) if given.trees is None else given.trees
        draws = given.permutations or (SHUFFLES if scheme == "decoys" else PERMUTATIONS)
        tests[name] = replace(given, trees=trees, permutations=draws)
    study = Study(subject, tests, usual_scenarios(subject, effects), 2, settings or ForestSettings())
    if replicates is None:
        replicates = int(np.clip(5 * round(2 * USUAL_SECONDS / study_seconds(study) / 5), 5, 50))
    return study._replace(replicates=replicates)


def study_seconds(study: Study) -> float:
    """The processor time that a study will take, roughly. Refuses one that is past a test's limit."""
    if not study.tests:
        raise InputError("Choose at least one test.")
    if not isinstance(study.replicates, Integral) or not 2 <= study.replicates <= MAX_REPLICATES:
        raise InputError(
            f"The number of replicates must be from 2 to {MAX_REPLICATES:,}, not {study.replicates!r}."
        )
    shared = {}
    for name, options in study.tests.items():
        plan = plan_test(name, study.subject, study.settings, replace(options, max_hours=np.inf))
        tried = [(IRRELEVANT_TRIED + len(set(one.effects))) / plan.n_tested for one in study.scenarios]
        runs = np.minimum(tried, 1).sum() if METHODS[name].scheme == "feature" else len(tried)
        shared[_forests_of(name, options)] = plan.seconds * runs
    seconds = study.replicates * float(sum(shared.values()))
    limit = 3600 * min(options.max_hours for options in study.tests.values())
    if seconds > limit:
        raise InputError(
            f"This simulation would take roughly {duration(seconds)} of processor time. The limit is "
            f"{duration(limit)}. Ask for fewer tests, replicates, trees or permutations."
        )
    return seconds


def run_study(study: Study, *, n_jobs: int | None = -1, report: Reporter = silent) -> Result:
    """Run each test on each replicate of each scenario.

    Tables:
    replicates: scenario, replicate, method, effect; the features `tested` and `rejected` at 5%, and those
        `discovered` at an FDR of 5% (missing for Hapfelmeier-Ulm, which tries only some features, and for a test
        with too few permutations for a lone feature to pass).
    histograms: scenario, method, relevant (whether the features have an effect), bin (its upper end), count.
    """
    study_seconds(study)
    tasks = [
        (number, replicate) for replicate in range(study.replicates) for number in range(len(study.scenarios))
    ]
    answers = list(
        run_tasks(_replicate, study, tasks, n_jobs=n_jobs, report=report, stage="Simulating outcomes")
    )
    replicates, bins = (
        pd.DataFrame([row for rows in part for row in rows]) for part in zip(*answers, strict=True)
    )
    histograms = bins.groupby(["scenario", "method", "relevant", "bin"], sort=False, as_index=False).sum()
    meta = {
        "replicates": study.replicates,
        "seed": study.settings.seed,
        "settings": asdict(study.settings),
        "scenarios": [scenario._asdict() for scenario in study.scenarios],
        "tests": {name: asdict(options) for name, options in study.tests.items()},
    }
    return Result(meta, {"replicates": replicates, "histograms": histograms})


def rejection_rates(
    replicates: pd.DataFrame, by: Sequence[str] = ("scenario", "method", "effect")
) -> pd.DataFrame:
    """The share of features with p at most 5%: the type I error where the effect is 0, and else the power.

    `low` and `high` are a 95% Wilson interval. Features of one replicate share an outcome, so the interval is
    widened to the spread between replicates. `any_discovery` is the share of replicates in which one of these
    features passed an FDR of 5%.
    """
    rows = []
    for key, group in replicates.groupby(list(by), sort=False):
        n, rate = group["tested"].sum(), group["rejected"].sum() / group["tested"].sum()
        freedom = max(len(group) - 1, 1)
        variance = ((group["rejected"] - rate * group["tested"]) ** 2).sum() / n**2 * len(group) / freedom
        variance *= (stats.t.ppf(0.975, freedom) / stats.norm.ppf(0.975)) ** 2
        low, high = _wilson(rate, min(n, rate * (1 - rate) / variance) if variance > 0 else n)
        found = (group["discovered"].dropna() > 0).mean()
        rows.append((*key, n, rate, low, high, found))
    return pd.DataFrame(rows, columns=[*by, "tested", "rate", "low", "high", "any_discovery"])


def _wilson(rate: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval. The effective number of trials is no whole number, which SciPy's version needs."""
    pull = stats.norm.ppf(0.975) ** 2 / trials
    centre, reach = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return np.clip((centre - reach) / (1 + pull), 0, rate), np.clip((centre + reach) / (1 + pull), rate, 1)


def p_histogram(p: np.ndarray) -> np.ndarray:
    """The number of p-values in each tenth. A bin holds its upper end, as a test at that level would."""
    return np.bincount(((p - ROUNDING).clip(0) * BINS).astype(int), minlength=BINS)


def _forests_of(name: str, options: Options) -> tuple[Any, ...]:
    """Equal for tests that differ only in how they turn null values into p-values."""
    return METHODS[name].scheme, METHODS[name].measure, options


def _keep_going(*_: Any) -> None:
    stop_if_abandoned()


def _replicate(study: Study, task: tuple[int, int]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    scenario, random = study.scenarios[task[0]], np.random.default_rng([study.settings.seed, *task])
    subject, effect = simulate(study.subject, scenario, random)
    settings = replace(study.settings, seed=int(random.integers(MAX_SEED)))
    sizes, order = np.unique(effect[~np.isnan(effect)]), random.permutation(len(effect))
    tried = np.concatenate(
        [order[effect[order] == size][: 1 if size else IRRELEVANT_TRIED] for size in sizes]
    )
    drawn: dict[tuple[Any, ...], Drawn] = {}
    rates, bins = [], []
    for name, options in study.tests.items():
        plan = plan_test(name, subject, settings, replace(options, max_hours=np.inf))
        if name == "decoy":
            table = run_plan(plan, subject, n_jobs=1, report=_keep_going).tables["significance"]
            ours = (
                [subject.classes[np.bincount(subject.y).argmin()]]
                if len(subject.classes)
                else ["high", "early"]
            )
            table = table[table["class"].isin(ours)]
        else:
            if (forests := _forests_of(name, options)) not in drawn:
                drawn[forests] = draw_nulls(plan, subject, 1, _keep_going, tried)
            table = judge(plan, drawn[forests]).tables["significance"]
        p, fdr = table["p"].to_numpy() - ROUNDING, table["fdr"].to_numpy() - ROUNDING
        partial, key = METHODS[name].scheme == "feature", {"scenario": scenario.name, "method": name}
        scored = np.isin(np.arange(len(p)), tried) if partial else ~np.isnan(p)
        for size in sizes:
            if (these := scored & (effect == size)).any():
                found = np.nan if partial or plan.fewest_discoveries > 1 else (fdr[these] <= LEVEL).sum()
                counts = {"tested": these.sum(), "rejected": (p[these] <= LEVEL).sum(), "discovered": found}
                rates.append(key | {"replicate": task[1], "effect": size} | counts)
                heights = p_histogram(p[these])
                bins += [
                    key | {"relevant": size > 0, "bin": (k + 1) / BINS, "count": n}
                    for k, n in enumerate(heights)
                ]
    return rates, bins
