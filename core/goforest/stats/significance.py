"""Running any of the significance tests (see `methods`)."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from goforest.data.dataset import MANY_TERMS, Dataset
from goforest.enrichment.fdr import benjamini_hochberg
from goforest.errors import InputError
from goforest.forest.matrix import Matrix, pack
from goforest.forest.outcomes import as_survival
from goforest.forest.settings import ForestSettings
from goforest.result import STARTING, Reporter, Result, silent
from goforest.stats import nulls, pvalues
from goforest.stats import statistics as grown
from goforest.stats.decoy import decoy_test
from goforest.stats.methods import LEVEL, METHODS, Options
from goforest.stats.planning import Plan, default_for, plan_test
from goforest.stats.subject import MIDDLE, Sample, in_classes, make_sample, subject_of


def default_method(dataset: Dataset, matrix: Matrix | None = None) -> str:
    """The test that suits a dataset. `matrix` is the dataset's, if that is packed already."""
    return default_for(subject_of(dataset, matrix))


def run_test(
    method: str,
    dataset: Dataset,
    settings: ForestSettings | None = None,
    options: Options | None = None,
    *,
    matrix: Matrix | None = None,
    n_jobs: int | None = -1,
    report: Reporter = silent,
) -> Result:
    """Test every feature of a dataset. `plan_test` tells how `settings` and `options` are used.

    The table `significance` has the columns class (empty where the test is not per class), feature (the column's
    index), statistic, p and fdr. All tests but the decoy test add null_low, null_median and null_high: the 5th, 50th
    and 95th percentiles of the feature's null values.
    """
    subject = subject_of(dataset, matrix)
    plan = plan_test(method, subject, settings or ForestSettings(), options or Options())
    return run_plan(plan, subject, n_jobs=n_jobs, report=report)


def run_plan(plan: Plan, subject: Sample, *, n_jobs: int | None = -1, report: Reporter = silent) -> Result:
    report(STARTING, 0, 0)
    if plan.method == "decoy":
        result = _run_decoys(plan, subject, n_jobs, report)
    else:
        drawn = draw_nulls(plan, subject, n_jobs, report)
        if plan.method == "janitza" and not (drawn.observed < 0).any():
            raise InputError(
                "Janitza's test needs features whose AIR is negative, and these data have none. "
                "xForest (--method xforest) suits tables with few irrelevant features."
            )
        result = judge(plan, drawn)
    method = METHODS[plan.method]
    meta: dict[str, Any] = {
        "method": plan.method,
        "label": method.label,
        "null_hypothesis": method.null_hypothesis,
    }
    meta |= {"pooled": plan.pools is not None}
    meta |= {"settings": asdict(plan.settings), "permutations": plan.permutations, "forests": plan.forests}
    return result._replace(
        meta=meta | {"smallest_p": plan.smallest_p, "cautions": plan.cautions} | result.meta
    )


def draw_nulls(
    plan: Plan, subject: Sample, n_jobs: int | None, report: Reporter, features: np.ndarray | None = None
) -> nulls.Drawn:
    """Grow a plan's forests. Hapfelmeier-Ulm can be kept to some `features`."""
    method = METHODS[plan.method]
    problem = nulls.Problem(subject.matrix, subject.y, plan.settings, method.measure)
    if method.scheme == "mirror":
        observed = nulls.measure_once(problem, n_jobs, report)
        return nulls.Drawn(observed, pvalues.mirror(observed)[:, None])
    if method.scheme == "feature":
        return nulls.shuffled_features(
            problem, plan.permutations, n_jobs, report, stop_early=plan.stop_early, features=features
        )
    draw = nulls.shuffled_copies if method.scheme == "copies" else nulls.shuffled_outcome
    return draw(problem, plan.permutations, n_jobs, report)


def judge(plan: Plan, drawn: nulls.Drawn) -> Result:
    """p-values from null values."""
    method, (observed, null), extra = METHODS[plan.method], drawn, {}
    meta: dict[str, Any] = {}
    if method.scheme == "mirror":
        p, meta["smallest_p"] = pvalues.mirrored(observed), 1 / (1 + len(null))
    elif plan.pools is not None:
        p = pvalues.pooled(observed, null, plan.pools)
    elif method.p_value == "fitted":
        p, meta["family"] = pvalues.fitted(observed, null)
    elif method.p_value == "gaussianised":
        p = pvalues.gaussianised(observed, null)
        extra["extrapolated"] = (observed > null.max(axis=0)) & (np.ptp(null, axis=0) > 0)
    else:
        p = (pvalues.sequential if plan.stop_early else pvalues.counted)(observed, null)
    null = np.sort(null if len(null) else np.full((1, 1), np.nan), axis=0)  # NaN sorts last
    last = np.maximum(np.isfinite(null).sum(axis=0) - 1, 0)
    bounds = np.take_along_axis(null, np.rint(np.outer([0.05, 0.5, 0.95], last)).astype(int), axis=0)
    columns = {
        "class": "",
        "feature": np.arange(len(p)),
        "statistic": observed,
        "p": p,
        "fdr": benjamini_hochberg(p),
    }
    columns |= dict(
        zip(("null_low", "null_median", "null_high"), np.broadcast_to(bounds, (3, len(p))), strict=True)
    )
    return Result(meta, {"significance": pd.DataFrame(columns | extra)})


def _run_decoys(plan: Plan, subject: Sample, n_jobs: int | None, report: Reporter) -> Result:
    matrix, codes, classes, counts = in_classes(subject)
    running = {"counts": counts, "shuffles": plan.permutations, "n_jobs": n_jobs, "report": report}
    result = decoy_test(matrix, codes, classes, plan.settings, **running)  # type: ignore[arg-type]
    if len(subject.classes):
        return result
    ends = {
        str(name): int(size) for name, size in zip(classes, np.bincount(codes), strict=True) if name != MIDDLE
    }
    tables = {name: t[t["class"] != MIDDLE].reset_index(drop=True) for name, t in result.tables.items()}
    return Result(result.meta | {"ends": ends}, tables)


def significance_table(result: Result, dataset: Dataset) -> pd.DataFrame:
    """A test's table as it is written and downloaded: with IDs, names and the method, the best first."""
    table = result.tables["significance"]
    table = table.join(dataset.features[["term", "name"]].reset_index(drop=True), on="feature")
    first = ["class", "term", "statistic", "p", "fdr", "name"]
    table = table.sort_values(["class", "p", "statistic"], ascending=[True, True, False], ignore_index=True)
    table = table[first + [name for name in table if name not in (*first, "feature")]]
    return table.assign(method=result.meta["method"])


def verdict(rows: pd.DataFrame) -> str:
    """How many of one class's rows of a test pass, in words."""
    passing, noun = (rows["fdr"] <= LEVEL).sum(), "term" if rows["class"].iloc[0] else "feature"
    count, verb = f"{passing:,}" if passing else "None", "pass" if passing > 1 else "passes"
    tested = rows["p"].count()
    return f"{count} of {tested:,} {noun}{'s' * int(tested != 1)} {verb} an FDR of {LEVEL:.0%}."


def significance(
    X: Any,
    y: Any,
    method: str | None = None,
    *,
    task: str | None = None,
    undersample: bool = True,
    random_state: Any = None,
    n_jobs: int | None = -1,
    **options: Any,
) -> pd.DataFrame:
    """Test each feature's importance (Nembrini 2019, doi:10.1093/bioinformatics/bty1025).

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
    y : classes, numbers, or a DataFrame or records with `time` and `event`
    method : a key of `goforest.stats.methods.METHODS`
        By default the decoy test if X has at least 100 columns, all 0/1 but perhaps one, and else xForest.
    task : "classes" or "numbers"
        By default, floats and whole numbers with over 10 distinct values are numbers.
    undersample, random_state, n_jobs : as in `ForestClassifier`
    options : the fields of `goforest.stats.methods.Options`, such as trees, permutations and criterion

    Returns
    -------
    The table that `run_test` describes; `feature` is the column's name, else its index.
    """
    subject, features = _from_arrays(X, y, task)
    settings = ForestSettings(undersample=undersample, seed=_seed(random_state))
    plan = plan_test(method or default_for(subject), subject, settings, Options(**options))
    table = run_plan(plan, subject, n_jobs=n_jobs).tables["significance"]
    return table.assign(feature=features[table["feature"]])


def variable_importance(
    X: Any,
    y: Any,
    measure: str = "air",
    *,
    task: str | None = None,
    criterion: str | None = None,
    random_state: Any = None,
    n_jobs: int | None = -1,
    **settings: Any,
) -> pd.Series:
    """Each feature's "air", "permutation" or "tdni" importance, from a forest grown as ranger does by default.

    X, y and task are as in `significance`. `settings` are fields of `ForestSettings`, such as trees and mtry.
    AIR uses maxstat splits where those can split on every feature.
    """
    if measure not in grown.MEASURES:
        raise InputError(f"The measure must be one of {', '.join(grown.MEASURES)}, not {measure!r}.")
    (matrix, y, _, _), features = _from_arrays(X, y, task)
    criterion = criterion or grown.usual_criterion(measure, matrix, y)
    forest = grown.ranger_settings(criterion, y, len(features), seed=_seed(random_state), **settings)
    return pd.Series(grown.MEASURES[measure](matrix, y, forest, n_jobs=n_jobs), features, name=measure)


# scikit-learn is slow to import, and only the functions on arrays need it.
def _seed(random_state: Any) -> int:
    from goforest.forest.estimator import seed_from

    return seed_from(random_state)


def _from_arrays(X: Any, y: Any, task: str | None) -> tuple[Sample, pd.Index]:
    from sklearn.utils import check_array, check_consistent_length, column_or_1d

    matrix = pack(check_array(X, accept_sparse="csr", dtype=np.float32))
    if task not in (None, "classes", "numbers"):
        raise InputError(f"The task must be classes or numbers, not {task!r}.")
    if (isinstance(y, pd.DataFrame) and y.shape[1] > 1) or getattr(getattr(y, "dtype", None), "names", None):
        y, task = as_survival(y), "survival"
    else:
        y = column_or_1d(y)
        if pd.isna(y).any():
            raise InputError("y has missing values. Leave those rows out.")
        numbers = y.dtype.kind == "f" or (y.dtype.kind in "iu" and len(np.unique(y)) > 10)
        task = task or ("numbers" if numbers else "classes")
        y = check_array(y, ensure_2d=False, dtype=np.float64) if task == "numbers" else y
    check_consistent_length(X, y)
    counts = None
    if matrix.n_features >= MANY_TERMS and len(matrix.numeric) <= 1:
        counts = np.diff(matrix.row_start)
    return make_sample(matrix, y, task, counts), pd.Index(getattr(X, "columns", range(matrix.n_features)))
