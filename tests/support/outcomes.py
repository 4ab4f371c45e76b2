"""Small datasets with each kind of outcome."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.data import load_dataset
from goforest.io.files import InputFile
from tests.support import samples

ODD_NAME = "<b>*x0*</b> %{y} :smile:"


def planted(kind, n_rows=150, n_features=6, seed=0):
    """A table whose numeric column `x0` and 0/1 column `x1` drive the outcome."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n_rows, n_features))).add_prefix("x")
    X["x1"] = (X["x1"] > 0).astype(int)
    signal = (1.5 * X["x0"] + 3 * X["x1"] - 1.5).to_numpy() + random.normal(size=n_rows)
    if kind == "survival":
        return X, pd.DataFrame({"time": np.exp(-signal), "event": (random.random(n_rows) < 0.8).astype(int)})
    return X, signal if kind == "numbers" else np.where(signal > 0, "up", "down")


def write_table(folder, kind):
    X, y = planted(kind)
    X = X.assign(x1=X["x1"].map({0: "no", 1: "yes"}))
    (X.join(y) if kind == "survival" else X.assign(y=y)).to_csv(folder / "table.csv", index=False)
    outcome = ["--outcome", "time", "--event", "event"] if kind == "survival" else ["--outcome", "y"]
    return ["--matrix", str(folder / "table.csv"), *outcome]


def go_dataset(folder, kind):
    """Genes whose outcome follows the first term and how well studied they are."""
    random = np.random.default_rng(0)
    studied = random.lognormal(0, 0.5, 900)
    X = pd.DataFrame(random.random((900, 120)) < 0.08 * studied[:, None], dtype=int).add_prefix("T")
    y = 2 * X["T0"] + np.log(studied) + random.normal(size=900)
    X.assign(y=y if kind == "numbers" else np.where(y > 1.3, "up", "rest")).to_csv(
        folder / "go.csv", index=False
    )
    return load_dataset(matrix=folder / "go.csv", outcome="y")


def numeric_table():
    X = np.random.default_rng(0).normal(size=(80, 8))
    frame = pd.DataFrame(X).add_prefix("x").assign(status=np.where(X[:, 0] + X[:, 1] > 0, "ill", "well"))
    return load_dataset(matrix=InputFile("numbers.csv", frame.to_csv(index=False).encode()))


def oddly_named_table():
    X, y = planted("numbers", n_rows=80)
    text = X.rename(columns={"x0": ODD_NAME}).assign(y=y).to_csv(index=False)
    return load_dataset(matrix=InputFile("table.csv", text.encode()), outcome="y")


def twins_dataset():
    """The planted term's parent has the same genes."""
    dataset = samples.go_dataset()
    X = dataset.X.toarray()
    X[:, 9] = X[:, 19]
    return replace(dataset, X=sparse.csr_array(X))
