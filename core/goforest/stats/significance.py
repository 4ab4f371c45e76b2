"""Running any of the significance tests (see `methods`)."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from goforest.data.counts import is_go_data
from goforest.data.dataset import Dataset
from goforest.errors import InputError
from goforest.forest.matrix import Matrix
from goforest.forest.outcomes import as_survival
from goforest.forest.settings import ForestSettings
from goforest.phrases import duration
from goforest.result import STARTING, Reporter, Result, silent
from goforest.stats import statistics
from goforest.stats.methods import METHODS, method_named
from goforest.stats.methods.base import Plan, Significance, UnsuitableError
from goforest.stats.options import MAX_HOURS, Options
from goforest.stats.subject import Features, Sample, make_sample, subject_of

MOST_CLASSES = 10  # whole numbers with more distinct values are taken for measurements
WELL_STUDIED = (
    "A term can pass this test just because its genes are well studied. "
    "The adjusted test and the decoy test allow for that."
)


def default_for(sample: Sample) -> str:
    """The name of the first test that suits the data."""
    return next(name for name, method in METHODS.items() if method.suits(sample))


def default_method(dataset: Dataset, matrix: Matrix | None = None) -> str:
    """The test that suits a dataset. `matrix` is the dataset's, if that is packed already."""
    return default_for(subject_of(dataset, matrix))


def plan_test(name: str, sample: Sample, settings: ForestSettings, options: Options) -> Plan:
    """Size a test, or refuse it and name one that can run."""
    method = method_named(name).worded(sample.nouns)
    try:
        plan = method.plan(sample, settings, options)
        if plan.settings and plan.seconds > 3600 * options.max_hours:
            raise UnsuitableError(
                f"{method.label} would grow {plan.forests * plan.settings.trees:,} trees on these data, in roughly "
                f"{duration(plan.seconds)} of processor time. The limit is {duration(3600 * options.max_hours)}.",
                "Ask for fewer trees or permutations.",
            )
    except UnsuitableError as error:
        if (default := default_for(sample)) == name:
            raise InputError(f"{error} {error.remedy}".strip()) from None
        raise InputError(
            f"{error} {METHODS[default].label} suits these data.", "method", example=default
        ) from None
    cautions = [method.caution] if method.caution else []
    if sample.counts is not None and not method.allows_for_counts:
        cautions.append(WELL_STUDIED)
    return plan._replace(cautions=[*cautions, *plan.cautions])


def run_plan(plan: Plan, sample: Sample, *, n_jobs: int | None = -1, report: Reporter = silent) -> Result:
    """Run a test. `read_test` reads the result."""
    if plan.forests:
        report(STARTING, 0, 0)
    result = plan.method.run(plan, sample, n_jobs, report)
    meta = {
        "method": plan.method.name,
        "label": plan.method.label,
        "null_hypothesis": METHODS[plan.method.name].null_hypothesis,
        "pooled": plan.pools is not None,
        "settings": plan.settings and asdict(plan.settings),
        "permutations": plan.permutations,
        "forests": plan.forests,
        "smallest_p": plan.smallest_p,
        "cautions": plan.cautions,
    }
    return result._replace(meta=meta | result.meta)


def read_test(result: Result) -> Significance:
    """A test's result, from the form in which it is saved."""
    meta, tables = result
    return Significance(
        method_named(meta["method"]),
        tables["significance"],
        tables.get("decoys"),
        meta["settings"] and ForestSettings(**meta["settings"]),
        **{name: meta[name] for name in ("permutations", "forests", "smallest_p", "cautions", "pooled")},
        ends=meta.get("ends", {}),
        family=meta.get("family"),
    )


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
    """Test every feature of a dataset.

    Parameters
    ----------
    method : str
        A key of `goforest.stats.methods.METHODS`.
    dataset : Dataset
        With classes, numbers or survival times.
    settings : ForestSettings, optional
        The decoy test grows its forests with these. Nembrini's tests take only the seed and under-sampling.
    options : Options, optional
        The test's size. They override `settings`.
    matrix : Matrix, optional
        The dataset's features, if they are packed already.
    n_jobs : int, default=-1
        Threads; -1 for all cores.
    report : callable, optional
        Called with the stage, the work done and its total. It stops the test by raising.

    Returns
    -------
    Result
        Its table `significance` has the columns class (empty where the test is not per class), feature (the column's
        index), statistic, p and fdr. Nembrini's tests add null_low, null_median and null_high: the 5th, 50th and
        95th percentiles of the feature's null values.

    Examples
    --------
    >>> from goforest.data import load_example
    >>> result = run_test("decoy", load_example("androgen"), options=Options(trees=5, permutations=2))
    >>> list(result.tables["significance"])
    ['class', 'feature', 'statistic', 'p', 'fdr']
    """
    sample = subject_of(dataset, matrix)
    plan = plan_test(method, sample, settings or ForestSettings(), options or Options())
    return run_plan(plan, sample, n_jobs=n_jobs, report=report)


def significance(
    X: Any,
    y: Any,
    method: str | None = None,
    *,
    task: str | None = None,
    trees: int | None = None,
    permutations: int | None = None,
    criterion: str | None = None,
    mtry: str | float | None = None,
    min_split: int | None = None,
    min_leaf: int | None = None,
    max_depth: int | None = None,
    own_copies: bool = False,
    stop_early: bool = False,
    max_hours: float = MAX_HOURS,
    undersample: bool = True,
    random_state: Any = None,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Test each feature's importance (Nembrini 2019, doi:10.1093/bioinformatics/bty1025).

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        Numeric features.
    y : array of shape (n_rows,)
        Classes, numbers, or a DataFrame or records with `time` and `event`.
    method : str, optional
        A key of `goforest.stats.methods.METHODS`. By default the decoy test for GO data (mostly GO terms, or only 0/1
        columns, with a total or at least 100 of them), and else xForest if the table fits it.
    task : {"classes", "numbers"}, optional
        By default, floats and whole numbers with over 10 distinct values are numbers.
    trees : int, optional
        In each forest. This and the next six are by default those that suit the method.
    permutations : int, optional
        The shuffles, or xForest's copies of each feature.
    criterion : {"gini", "entropy", "variance", "logrank", "maxstat"}, optional
        The split rule. By default maxstat for AIR, where it can split on every feature.
    mtry : int, float or str, optional
        The features drawn at each node, as in `ForestSettings`.
    min_split, min_leaf : int, optional
        The fewest in-bag draws in a node that is split, and in a leaf.
    max_depth : int, optional
        The most splits from a root to a leaf.
    own_copies : bool, default=False
        Whether xForest compares a feature with its own copies alone, as in the paper.
    stop_early : bool, default=False
        Whether Hapfelmeier-Ulm stops shuffling a feature once its p-value is sure to pass 0.1.
    max_hours : float, default=2
        A test that is expected to take more processor time is refused.
    undersample : bool, default=True
        Whether each tree sees classes of equal size.
    random_state : int or RandomState, optional
        The same number gives the same result, on any number of threads.
    n_jobs : int, default=-1
        Threads; -1 for all cores.

    Returns
    -------
    DataFrame
        The table that `run_test` describes; `feature` is the column's name, else its index.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 4))
    >>> table = significance(X, X[:, 2] > 0, trees=500, random_state=0)
    >>> table.loc[table["fdr"] <= 0.05, "feature"].tolist()
    [2]
    """
    sample, features = _from_arrays(X, y, task)
    settings = ForestSettings(undersample=undersample, seed=_seed(random_state))
    options = Options(
        trees,
        permutations,
        criterion,
        mtry,
        min_split,
        min_leaf,
        max_depth,
        own_copies,
        stop_early,
        max_hours,
    )
    plan = plan_test(method or default_for(sample), sample, settings, options)
    table = run_plan(plan, sample, n_jobs=n_jobs).tables["significance"]
    return table.assign(feature=features[table["feature"]])


def variable_importance(
    X: Any,
    y: Any,
    measure: str = "air",
    *,
    task: str | None = None,
    trees: int = 500,
    criterion: str | None = None,
    mtry: str | float | None = None,
    min_split: int | None = None,
    min_leaf: int | None = None,
    max_depth: int | None = None,
    undersample: bool = False,
    random_state: Any = None,
    n_jobs: int | None = -1,
) -> pd.Series:
    """Each feature's importance, from a forest grown as ranger does by default.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        Numeric features.
    y : array of shape (n_rows,)
        Classes, numbers, or a DataFrame or records with `time` and `event`.
    measure : {"air", "permutation", "tdni"}, default="air"
        The actual impurity reduction, the permutation importance, or the total decrease in node impurity.
    task : {"classes", "numbers"}, optional
        By default, floats and whole numbers with over 10 distinct values are numbers.
    trees : int, default=500
        The size of the forest.
    criterion : {"gini", "entropy", "variance", "logrank", "maxstat"}, optional
        The split rule. By default maxstat for AIR, where it can split on every feature.
    mtry : int, float or str, optional
        The features drawn at each node, as in `ForestSettings`.
    min_split, min_leaf : int, optional
        The fewest in-bag draws in a node that is split, and in a leaf.
    max_depth : int, optional
        The most splits from a root to a leaf.
    undersample : bool, default=False
        Whether each tree sees classes of equal size.
    random_state : int or RandomState, optional
        The same number gives the same result, on any number of threads.
    n_jobs : int, default=-1
        Threads; -1 for all cores.

    Returns
    -------
    Series
        Indexed by the columns' names, else by their indexes.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(100, 4))
    >>> int(variable_importance(X, 3 * X[:, 1], trees=50, random_state=0).idxmax())
    1
    """
    if measure not in statistics.MEASURES:
        raise InputError(f"The measure must be one of {', '.join(statistics.MEASURES)}, not {measure!r}.")
    sample, features = _from_arrays(X, y, task)
    matrix, y = sample.matrix, sample.y
    criterion = criterion or statistics.usual_criterion(measure, matrix, y)
    given = Options(trees, mtry=mtry, min_split=min_split, min_leaf=min_leaf, max_depth=max_depth).of_forest()
    given |= {"undersample": undersample, "seed": _seed(random_state)}
    forest = statistics.ranger_settings(criterion, y, len(features), **given)
    return pd.Series(statistics.MEASURES[measure](matrix, y, forest, n_jobs=n_jobs), features, name=measure)


# scikit-learn is slow to import, and only the functions on arrays need it.
def _seed(random_state: Any) -> int:
    from goforest.forest.estimator import seed_from

    return seed_from(random_state)


def _from_arrays(X: Any, y: Any, task: str | None) -> tuple[Sample, pd.Index]:
    from sklearn.utils import check_array, check_consistent_length, column_or_1d

    features = Features(check_array(X, accept_sparse="csr", dtype=np.float32))
    if task not in (None, "classes", "numbers"):
        raise InputError(f"The task must be classes or numbers, not {task!r}.")
    if (isinstance(y, pd.DataFrame) and y.shape[1] > 1) or getattr(getattr(y, "dtype", None), "names", None):
        y, task = as_survival(y), "survival"
    else:
        y = column_or_1d(y)
        if pd.isna(y).any():
            raise InputError("y has missing values. Leave those rows out.")
        numbers = y.dtype.kind == "f" or (y.dtype.kind in "iu" and len(np.unique(y)) > MOST_CLASSES)
        task = task or ("numbers" if numbers else "classes")
        y = check_array(y, ensure_2d=False, dtype=np.float64) if task == "numbers" else y
    check_consistent_length(X, y)
    names = getattr(X, "columns", None)
    counts = np.diff(features.matrix.row_start) if is_go_data(features.X, names) else None
    return make_sample(features, y, task, counts), pd.Index(
        range(features.X.shape[1]) if names is None else names
    )
