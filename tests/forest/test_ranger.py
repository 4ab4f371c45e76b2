"""Importances and out-of-bag errors against ranger's, on real tables. `pytest -s` prints how close they are."""

import io
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from goforest.forest._kernels.concordance import concordance
from goforest.forest.averaging import average_leaves
from goforest.forest.growing import grow_trees
from goforest.forest.matrix import pack
from goforest.forest.outcomes import split_rule_for, survival_times
from goforest.stats.statistics import MEASURES, ranger_settings

SEEDS, TREES, ROWS = 50, 60, 150
TABLES = {"saheart": ["chd"], "prostate": ["lpsa"], "gbsg2": ["time", "cens"]}
R_CODE = """
a <- commandArgs(TRUE); d <- read.csv("table.csv"); x <- d[!names(d) %in% c("y", "event")]
y <- if (a[1] == "gini") factor(d$y) else if (is.null(d$event)) d$y else survival::Surv(d$y, d$event)
for (seed in seq_len(as.integer(a[3]))) {
  f <- ranger::ranger(x = x, y = y, num.trees = as.integer(a[4]), splitrule = a[1], importance = a[2],
                      seed = 1000 * seed + 1, num.threads = 1)
  cat(f$variable.importance, f$prediction.error, "\n")
}
"""
R_NAMES = {"tdni": "impurity", "air": "impurity_corrected", "permutation": "permutation"}


@pytest.fixture(scope="module")
def ranger(tmp_path_factory):
    """Runs ranger with many seeds: a row of importances and the out-of-bag error for each."""
    check = ["Rscript", "-e", "library(ranger); library(survival)"]
    if not shutil.which("Rscript") or subprocess.run(check, capture_output=True).returncode:
        pytest.skip("R with ranger and survival is not installed")
    folder = tmp_path_factory.mktemp("ranger")
    (folder / "grow.R").write_text(R_CODE)

    def run(table, criterion, measure):
        table.to_csv(folder / "table.csv", index=False)
        command = ["Rscript", "grow.R", criterion, R_NAMES[measure], str(SEEDS), str(TREES)]
        return np.loadtxt(io.StringIO(subprocess.check_output(command, cwd=folder, text=True)))

    return run


def error(matrix, y, settings):
    trees = grow_trees(matrix, split_rule_for(matrix, y, settings), settings)
    predicted = average_leaves(trees, matrix, out_of_bag=True)[:, 0]
    return 1 - concordance(y, predicted) if y.dtype.names else np.mean((predicted - y) ** 2)


@pytest.mark.parametrize(
    ("name", "criterion", "measure"),
    [
        *(("saheart", "gini", measure) for measure in MEASURES),
        *(("prostate", "variance", measure) for measure in MEASURES),
        # Not TDNI: ranger's regression p-value has a term too many (see test_rules), so it makes fewer splits.
        *(("prostate", "maxstat", measure) for measure in ("permutation", "air")),
        *(("gbsg2", "logrank", measure) for measure in MEASURES),
        *(("gbsg2", "maxstat", measure) for measure in MEASURES),
    ],
)
def test_means_over_seeds_agree(shared, ranger, name, criterion, measure):
    table = pd.read_csv(shared / "tabular" / f"{name}.csv", nrows=ROWS).drop(columns="train", errors="ignore")
    table = table.apply(lambda c: c if c.dtype.kind in "if" else pd.factorize(c, sort=True)[0])
    X, outcome = table.drop(columns=TABLES[name]), table[TABLES[name]].to_numpy().T
    y, matrix = survival_times(*outcome) if len(outcome) == 2 else outcome[0], pack(X.to_numpy())
    theirs = ranger(X.assign(**dict(zip(("y", "event"), outcome, strict=False))), criterion, measure)
    forests = [ranger_settings(criterion, y, X.shape[1], trees=TREES, seed=seed) for seed in range(SEEDS)]
    ours = np.array([MEASURES[measure](matrix, y, settings) for settings in forests])
    if measure == "permutation" and criterion != "gini":
        ours = np.column_stack([ours, [error(matrix, y, settings) for settings in forests]])
    theirs = theirs[:, : ours.shape[1]]
    noise = np.sqrt((ours.var(axis=0, ddof=1) + theirs.var(axis=0, ddof=1)) / 2)
    gap = (ours.mean(axis=0) - theirs.mean(axis=0)) / noise
    print(f"\n{name} {criterion} {measure}: gaps in SDs between seeds {gap.round(2)}")
    assert np.abs(gap).max() < 1  # five standard errors
