"""How significance tests behave on simulated outcomes: the shape of their p-values, type I error and power."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain, product
from numbers import Integral
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from goforest.enrichment.fdr import FDR_LEVEL
from goforest.errors import InputError
from goforest.forest.settings import MAX_SEED, ForestSettings
from goforest.phrases import duration
from goforest.result import Reporter, Result, silent
from goforest.stats.methods import Options, method_named
from goforest.stats.parallel import run_tasks
from goforest.stats.significance import default_for, plan_test
from goforest.stats.simulation import Scenario, simulate, usual_scenarios
from goforest.stats.subject import Sample

BINS = 10
MAX_REPLICATES = 10_000
IRRELEVANT_TRIED = 5  # in a replicate by a test that `tries_some`, beside one feature of each effect size
ROUNDING = 1e-9  # so that a p-value of exactly 2/40 counts as at most 0.05
USUAL_SECONDS = 120
Z_95 = special.ndtri(0.975)  # half of a 95% interval, in standard errors


class Study(NamedTuple):
    sample: Sample
    tests: dict[str, Options]  # by method
    scenarios: Sequence[Scenario]
    replicates: int
    settings: ForestSettings  # see `run_test`


class Calibration(NamedTuple):
    """A study's result, as its readers use it. `run_study` describes the tables."""

    tests: dict[str, Options]
    scenarios: list[Scenario]
    replicates: int
    seed: int
    settings: ForestSettings | None  # not in every saved analysis
    rates: pd.DataFrame  # see `rejection_rates`
    histograms: pd.DataFrame

    @classmethod
    def of(cls, result: Result) -> Self:
        """From the form in which it is saved."""
        meta, tables = result
        return cls(
            {name: Options(**options) for name, options in meta["tests"].items()},
            [Scenario(one["name"], one["source"], tuple(one["effects"])) for one in meta["scenarios"]],
            meta["replicates"],
            meta["seed"],
            ForestSettings(**meta["settings"]) if "settings" in meta else None,
            rejection_rates(tables["replicates"]),
            tables["histograms"],
        )


def usual_methods(sample: Sample) -> list[str]:
    """The default test, and one that shows what can go wrong."""
    return [default_for(sample), "pimp" if sample.counts is None else "janitza"]


def usual_study(
    sample: Sample,
    settings: ForestSettings | None = None,
    methods: Sequence[str] | None = None,
    replicates: int | None = None,
    effects: tuple[float, ...] | None = None,
    options: Options | None = None,
) -> Study:
    """The usual scenarios, with small forests unless `options` say otherwise.

    Parameters
    ----------
    sample : Sample
        The data, from `subject_of`.
    settings : ForestSettings, optional
        As in `run_test`. The seed also decides the simulated outcomes.
    methods : sequence of str, optional
        The tests to try. By default the usual test for the data, and one that shows what can go wrong.
    replicates : int, optional
        Outcomes in each scenario. By default as many, from 5 to 50, as fit in about two minutes of processor time.
    effects : tuple of float, optional
        The sizes of the effects to plant.
    options : Options, optional
        For all the tests.

    Returns
    -------
    Study
        For `run_study`.

    Examples
    --------
    >>> from goforest.stats.subject import Features, make_sample
    >>> X = np.random.default_rng(0).normal(size=(60, 6))
    >>> sample = make_sample(Features(X), X[:, 0], "numbers")
    >>> study = usual_study(sample, replicates=10)
    >>> list(study.tests), study.scenarios[0].name
    (['xforest', 'pimp'], 'No signal')
    """
    tests, given = {}, options or Options()
    for name in usual_methods(sample) if methods is None else methods:
        method = method_named(name)
        trees = method.trial_trees if given.trees is None else given.trees
        tests[name] = replace(
            given, trees=trees, permutations=given.permutations or method.trial_permutations
        )
    study = Study(sample, tests, usual_scenarios(sample, effects), 2, settings or ForestSettings())
    if replicates is None:
        replicates = int(np.clip(5 * round(2 * USUAL_SECONDS / max(study_seconds(study), 1) / 5), 5, 50))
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
        plan = plan_test(name, study.sample, study.settings, replace(options, max_hours=np.inf))
        tried = [(IRRELEVANT_TRIED + len(set(one.effects))) / plan.n_tested for one in study.scenarios]
        runs = np.minimum(tried, 1).sum() if plan.method.tries_some else len(tried)
        shared[plan.method.null_key(), options] = plan.seconds * runs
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

    Parameters
    ----------
    study : Study
        From `usual_study`.
    n_jobs : int, default=-1
        Threads; -1 for all cores.
    report : callable, optional
        Called with the stage, the outcomes done and their number. It stops the study by raising.

    Returns
    -------
    Result
        `Calibration.of` reads it. Its tables are:

        - replicates: scenario, replicate, method, effect; the features `tested` and `rejected` at 5%, and those
          `discovered` at an FDR of 5% (missing for Hapfelmeier-Ulm, which tries only some features, and for a test
          with too few permutations for a lone feature to pass).
        - histograms: scenario, method, relevant (whether the features have an effect), bin (its upper end), count.

    Examples
    --------
    >>> from goforest.stats.subject import Features, make_sample
    >>> X = np.random.default_rng(0).normal(size=(60, 6))
    >>> sample = make_sample(Features(X), X[:, 0], "numbers")
    >>> study = usual_study(sample, methods=["xforest"], replicates=2, effects=(2.0,), options=Options(trees=50))
    >>> Calibration.of(run_study(study)).rates["effect"].tolist()
    [0.0, 0.0, 2.0]
    """
    study_seconds(study)
    tasks = list(product(range(study.replicates), range(len(study.scenarios))))
    answers = run_tasks(_replicate, study, tasks, n_jobs=n_jobs, report=report, stage="Simulating outcomes")
    replicates = pd.DataFrame(chain.from_iterable(answers))
    bins = replicates.assign(relevant=replicates["effect"] > 0, count=replicates.pop("histogram"))
    bins = bins.explode("count").astype({"count": int})
    bins["bin"] = np.tile(np.arange(1, BINS + 1) / BINS, len(replicates))
    keys = ["scenario", "method", "relevant", "bin"]
    histograms = bins.groupby(keys, sort=False, as_index=False)["count"].sum()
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
        variance *= (special.stdtrit(freedom, 0.975) / Z_95) ** 2
        low, high = _wilson(rate, min(n, rate * (1 - rate) / variance) if variance > 0 else n)
        found = (group["discovered"].dropna() > 0).mean()
        rows.append((*key, n, rate, low, high, found))
    return pd.DataFrame(rows, columns=[*by, "tested", "rate", "low", "high", "any_discovery"])


def _wilson(rate: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval. The effective number of trials is no whole number, which SciPy's version needs."""
    pull = Z_95**2 / trials
    centre, reach = rate + pull / 2, np.sqrt(pull * rate * (1 - rate) + pull**2 / 4)
    return np.clip((centre - reach) / (1 + pull), 0, rate), np.clip((centre + reach) / (1 + pull), rate, 1)


def p_histogram(p: np.ndarray) -> np.ndarray:
    """The number of p-values in each tenth. A bin holds its upper end, as a test at that level would."""
    return np.bincount(((p - ROUNDING).clip(0) * BINS).astype(int), minlength=BINS)


def _replicate(study: Study, task: tuple[int, int]) -> list[dict[str, Any]]:
    replicate, number = task
    scenario, random = (
        study.scenarios[number],
        np.random.default_rng([study.settings.seed, number, replicate]),
    )
    sample, effect = simulate(study.sample, scenario, random)
    settings = replace(study.settings, seed=int(random.integers(MAX_SEED)))
    sizes, order = np.unique(effect[~np.isnan(effect)]), random.permutation(len(effect))
    tried = np.concatenate(
        [order[effect[order] == size][: 1 if size else IRRELEVANT_TRIED] for size in sizes]
    )
    drawn: dict[Options, dict[Any, Any]] = {}  # tests share null values only if their options are the same
    rows = []
    for name, options in study.tests.items():
        plan = plan_test(name, sample, settings, replace(options, max_hours=np.inf))
        table = plan.method.trial(plan, sample, tried, drawn.setdefault(options, {}))
        p, fdr = table["p"].to_numpy() - ROUNDING, table["fdr"].to_numpy() - ROUNDING
        partial = plan.method.tries_some
        scored = np.isin(np.arange(len(p)), tried) if partial else ~np.isnan(p)
        for size in sizes:
            if (these := scored & (effect == size)).any():
                found = np.nan if partial or plan.fewest_discoveries > 1 else (fdr[these] <= FDR_LEVEL).sum()
                key = {"scenario": scenario.name, "method": name, "replicate": replicate, "effect": size}
                counts = {"tested": these.sum(), "rejected": (p[these] <= FDR_LEVEL).sum()}
                rows.append(key | counts | {"discovered": found, "histogram": p_histogram(p[these])})
    return rows
