"""The decoy test: is a term's COMPACT+FV precision higher than that of terms handed to the wrong genes?

It applies the advice of Nembrini 2019, to permute the covariates inside the same forest, to the measure of
Fabris et al. 2018. Each of several forests grows on the real matrix beside a copy whose rows are shuffled among
genes of similar annotation count. If annotations say nothing of the class beyond that count, swapping the two
halves leaves the distribution of the data as it is, so a real term's z in one forest is distributed as its decoy's.
A real term's z is then averaged over the forests and a decoy's is not, which only narrows the real ones.
"""

from dataclasses import asdict, replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from goforest.enrichment.fdr import benjamini_hochberg
from goforest.enrichment.fisher import fisher_columns
from goforest.enrichment.strata import class_shares, stratify
from goforest.errors import InputError
from goforest.forest.matrix import Matrix, pack
from goforest.forest.settings import DEFAULT_TREES, ForestSettings
from goforest.result import Reporter, Result, silent
from goforest.stats.decoy_forest import Design, score_shuffle
from goforest.stats.parallel import run_tasks
from goforest.stats.subject import unpack

SHUFFLES = 40
MAX_SHUFFLES = 1000
MOST_TREES = 1500  # in one forest
DRAWS_PER_TERM = 120  # in-bag draws in one forest; they decide how often a term gets to split
FEWEST_DRAWS = 400_000
LIKE_SIZED = 1.2  # terms are alike if their numbers of genes are within this factor
CURVE_POINTS = 120


class DecoyPlan(NamedTuple):
    """What a run costs, and what it can show."""

    shuffles: int  # also the number of forests
    trees_per_forest: int
    trees: int
    smallest_p: float


def plan_decoy_test(
    matrix: Matrix, codes: np.ndarray, settings: ForestSettings, shuffles: int = SHUFFLES
) -> DecoyPlan:
    """Size the test without running it. Large trees try more terms, so a forest needs fewer of them."""
    n_terms, sizes = int(matrix.is_term.sum()), np.unique(codes, return_counts=True)[1]
    if len(matrix.row_terms) == 0:
        raise InputError("The decoy test needs columns of 0 and 1, and these data have none.")
    if len(sizes) < 2:
        raise InputError("The decoy test needs at least two classes.")
    if not isinstance(shuffles, Integral) or not 2 <= shuffles <= MAX_SHUFFLES:
        raise InputError(
            f"The number of shuffles must be a whole number from 2 to {MAX_SHUFFLES:,}, not {shuffles!r}."
        )
    in_bag = len(sizes) * sizes.min() if settings.undersample else len(codes)
    enough = np.ceil(max(DRAWS_PER_TERM * n_terms, FEWEST_DRAWS) / in_bag)
    trees, shuffles = int(min(settings.trees, MOST_TREES, enough)), int(shuffles)
    return DecoyPlan(shuffles, trees, shuffles * trees, 1 / (1 + shuffles * n_terms))


def decoy_test(
    matrix: Matrix,
    codes: np.ndarray,
    classes: Any,
    settings: ForestSettings,
    *,
    counts: np.ndarray | None = None,
    shuffles: int = SHUFFLES,
    n_jobs: int | None = -1,
    report: Reporter = silent,
) -> Result:
    """Test every term for every class. `codes` index `classes`; `counts` are the genes' annotation counts.

    Tables:
    significance: class, feature (the column's index), statistic, p, fdr; the last three are missing for non-terms.
    decoys: class, statistic, and how many decoys of a shuffle reach that statistic: mean, low and high (the 5th
        and 95th percentiles over the shuffles).
    """
    plan, classes = plan_decoy_test(matrix, codes, settings, shuffles), np.asarray(classes)
    terms_of_gene = np.diff(matrix.row_start)
    strata = stratify(terms_of_gene if counts is None else _checked(counts, len(codes)), terms_of_gene)
    forest = replace(settings, trees=plan.trees_per_forest, mtry=settings.mtry_for(matrix.n_features))
    design = Design(unpack(matrix), codes, strata, class_shares(strata, codes, len(classes)), forest)
    stage = f"Testing {'features' if counts is None else 'terms'} against decoys"
    scores = run_tasks(score_shuffle, design, range(shuffles), n_jobs=n_jobs, report=report, stage=stage)
    real, decoys = np.stack([z[..., matrix.is_term] for z in scores], axis=2)  # (classes, shuffles, terms)
    sizes = np.bincount(matrix.row_terms, minlength=matrix.n_features)[matrix.is_term]

    statistic, p = np.full((2, len(classes), matrix.n_features), np.nan)
    curves = []
    for c, name in enumerate(classes):
        centre, scale = like_sized_baseline(decoys[c], sizes)
        observed, null = (real[c].mean(axis=0) - centre) / scale, (decoys[c] - centre) / scale
        statistic[c, matrix.is_term], p[c, matrix.is_term] = observed, pooled_p(observed, null)
        curves.append(_decoy_curve(name, null))
    p = np.maximum(p, _least_p(matrix, design))
    significance = {
        "class": np.repeat(classes, matrix.n_features),
        "feature": np.tile(np.arange(matrix.n_features), len(classes)),
        "statistic": statistic.ravel(),
        "p": p.ravel(),
        "fdr": benjamini_hochberg(p).ravel(),
    }
    meta = {"settings": asdict(forest), "strata": int(strata.max()) + 1, **plan._asdict()}
    tables = {"significance": pd.DataFrame(significance), "decoys": pd.concat(curves, ignore_index=True)}
    return Result(meta, tables)


def like_sized_baseline(decoys: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each term, the mean and SD of z among like-sized decoys, but at least 0 and 1.

    A large term's rules borrow precision from the other terms in them, and so do its decoy's. The floors keep a
    size whose decoys are seldom used, and so nearly all 0, from turning slight evidence into strong.
    """
    order = np.argsort(sizes, kind="stable")
    low = np.searchsorted(sizes[order], sizes / LIKE_SIZED, "left")
    high = np.searchsorted(sizes[order], sizes * LIKE_SIZED, "right")
    running = [np.append(0, (decoys**power).mean(axis=0)[order].cumsum()) for power in (1, 2)]
    mean, square = ((sums[high] - sums[low]) / (high - low) for sums in running)
    return np.maximum(mean, 0), np.sqrt(np.maximum(square - mean**2, 1))


def pooled_p(observed: np.ndarray, null: np.ndarray) -> np.ndarray:
    """(1 + the decoys that reach each statistic) / (1 + all decoys), and 1 for a statistic that is not above 0."""
    return np.where(observed > 0, (1 + _reaching(null.ravel(), observed)) / (1 + null.size), 1.0)


def _least_p(matrix: Matrix, design: Design) -> np.ndarray:
    """Fisher's p where allowing for annotation counts lowers a term's bar, else 0: shape (classes, features).

    If some terms cause a class and also add to the count, then among genes of one count every other term goes with
    the other classes. Such a term is not over-represented among all genes, as one that matters would be.
    """
    fisher = np.nan_to_num(fisher_columns(matrix, design.codes)["p"], nan=1)
    excess = (design.shares - design.shares.mean(axis=1, keepdims=True)) @ design.X
    least = np.zeros(excess.shape)
    least[: len(fisher)] = fisher
    return np.where(excess < -1e-6, least, 0)


def _reaching(values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return len(values) - np.searchsorted(np.sort(values), levels - 1e-9)  # rounding must not break a tie


def _decoy_curve(name: Any, null: np.ndarray) -> pd.DataFrame:
    levels = np.linspace(0, max(null.max(), 0), CURVE_POINTS + 1)[1:]
    reaching = np.array([_reaching(shuffle, levels) for shuffle in null])
    low, high = np.percentile(reaching, [5, 95], axis=0)
    return pd.DataFrame(
        {"class": name, "statistic": levels, "mean": reaching.mean(axis=0), "low": low, "high": high}
    )


def _checked(counts: Any, n_genes: int) -> np.ndarray:
    counts = np.asarray(counts)
    if counts.shape != (n_genes,) or counts.dtype.kind not in "iuf" or not np.isfinite(counts).all():
        raise InputError(f"The annotation counts must be {n_genes:,} finite numbers, one for each gene.")
    return counts.astype(np.float64)


def decoy_significance(
    X: Any,
    y: Any,
    *,
    counts: Any = None,
    shuffles: int = SHUFFLES,
    n_estimators: int = DEFAULT_TREES,
    max_features: str | float | None = "auto",
    undersample: bool = True,
    random_state: Any = None,
    n_jobs: int | None = -1,
) -> pd.DataFrame:
    """Test each term's COMPACT+FV precision against decoy terms, shuffled among genes of similar annotation count.

    Parameters
    ----------
    X : array, sparse matrix or DataFrame of shape (n_genes, n_features)
        Columns of 0 and 1 are terms. Others take part in the forests but are not tested.
    y : array of shape (n_genes,)
        The genes' classes.
    counts : array of shape (n_genes,), optional
        How well studied each gene is. Genes swap terms only if they are alike in this, and in their number of terms.
    shuffles : int, default=40
        The number of shuffled copies, each in a forest of its own. A lone term can reach an FDR of 1 / shuffles.
    n_estimators : int
        The most trees in each of these forests. No more than 1,500 are grown, and fewer where trees are large.
    max_features : int, float or str, default="auto"
        The features drawn at each node, as in `ForestClassifier`.
    undersample : bool, default=True
        Whether each tree sees classes of equal size.
    random_state : int or RandomState, optional
        The same number gives the same result, on any number of threads.
    n_jobs : int, default=-1
        Threads; -1 for all cores.

    Returns
    -------
    DataFrame
        A row for each class and feature, in the order of `compact_fv`'s.

        - statistic: how far precision lies above that of like-sized decoys, in standard deviations.
        - p: the share of all decoys that reach the statistic; never 0. Where genes as well annotated as the term's
          are less often in the class than others, it is at least the p of Fisher's test.
        - fdr: Benjamini and Hochberg's adjustment of p within the class.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((300, 20)) < 0.2
    >>> table = decoy_significance(X, np.where(X[:, 3], "up", "rest"), n_estimators=30, random_state=0)
    >>> table.loc[table["fdr"] <= 0.05, ["class", "feature"]].to_numpy().tolist()
    [['up', 3]]
    """
    from sklearn.utils import check_X_y  # slow to import, and needed for arrays alone
    from sklearn.utils.multiclass import check_classification_targets

    from goforest.forest.estimator import seed_from

    names = getattr(X, "columns", None)
    X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float32)
    check_classification_targets(y)
    classes, codes = np.unique(y, return_inverse=True)
    mtry = 1.0 if max_features is None else max_features
    settings = ForestSettings(
        trees=n_estimators, mtry=mtry, undersample=undersample, seed=seed_from(random_state)
    )
    result = decoy_test(pack(X), codes, classes, settings, counts=counts, shuffles=shuffles, n_jobs=n_jobs)
    table = result.tables["significance"][["feature", "class", "statistic", "p", "fdr"]]
    return table if names is None else table.assign(feature=pd.Index(names)[table["feature"]])
