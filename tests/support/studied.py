"""Genes of which some are far better annotated than others."""

import numpy as np
import pandas as pd


def write_studied_genes(folder, cause, names=("up", "same"), prefix="t"):
    """A matrix file in which the first class follows the term t0, the annotation `count`, or `nothing`."""
    random = np.random.default_rng(0)
    X = random.random((600, 30)) < random.uniform(0.02, 0.5, (600, 1))
    X[:, 0] = random.random(600) < 0.2
    chance = {"term": 0.05 + 0.8 * X[:, 0], "count": X.mean(axis=1) ** 2 * 2.5, "nothing": 0.2}[cause]
    table = pd.DataFrame(X.astype(int), index=[f"g{i}" for i in range(600)]).add_prefix(prefix)
    table["class"] = np.where(random.random(600) < chance, *names)
    table.to_csv(folder / f"{cause}.csv", index_label="gene")
    return folder / f"{cause}.csv"
