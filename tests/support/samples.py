"""Small datasets of our own making, with a planted signal and a small ontology."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from goforest.analysis import Analysis, train
from goforest.data import Dataset, Ontology, Source, load_dataset
from goforest.forest.settings import ForestSettings

PLANTED = "GO:0000020"
RETIRED = "GO:0000040"
TRICKY = [
    "<img src=x onerror=window.hacked=1>",
    "**bold** [link](http://localhost/x) :smile: $x^2$ `code`",
    '=HYPERLINK("http://localhost/x")',
    "</script><script>window.hacked=1</script> %{x} {0} & a -> b",
]


def go_dataset(n_genes=900, seed=0):
    """Forty terms in a binary tree under GO:0000001. Genes with PLANTED tend to be `up`."""
    random = np.random.default_rng(seed)
    X = random.random((n_genes, 41)) < 0.05
    for child in range(39, 1, -1):
        X[:, child // 2] |= X[:, child]
    X, terms = X[:, 1:], [f"GO:{n:07}" for n in range(1, 41)]
    y = random.choice(["up", "down", "same"], n_genes, p=[0.1, 0.15, 0.75])
    y[X[:, terms.index(PLANTED)] & (random.random(n_genes) < 0.85)] = "up"
    names, retired = [f"process {n}" for n in range(1, 41)], [term == RETIRED for term in terms]
    about = {"name": names, "aspect": "BP", "definition": [f"The definition of {name}." for name in names]}
    ontology = Ontology(
        pd.DataFrame(
            about | {"obsolete": retired, "replaced_by": np.where(retired, terms[4], "")}, index=terms
        ),
        pd.DataFrame(
            [(terms[n - 1], terms[n // 2 - 1], "is_a" if n % 5 else "part_of") for n in range(2, 40)],
            columns=["child", "parent", "relation"],
        ),
        "2020-01-01",
    )
    return Dataset(
        "A made-up study",
        sparse.csr_array(np.column_stack([X, X.sum(axis=1)]).astype(np.float32)),
        y,
        pd.DataFrame(
            {
                key: [f"{prefix}{i}" for i in range(n_genes)]
                for key, prefix in (("gene", "id"), ("symbol", "GENE"), ("name", "protein "))
            }
        ),
        pd.DataFrame(
            {
                "term": [*terms, "total"],
                "name": [*names, "Count"],
                "aspect": ["BP"] * 40 + [""],
                "retired": [*retired, False],
            }
        ),
        ontology,
        (Source("Ontology", "A made-up ontology", "2020-01-01"),),
    )


def tricky_dataset():
    """Every name looks like HTML, Markdown or a formula."""
    dataset = go_dataset()

    def names(n):
        return [f"{TRICKY[i % len(TRICKY)]} {i}" for i in range(n)]

    n_genes = len(dataset.y)
    return replace(
        dataset,
        name=TRICKY[0] + TRICKY[1],
        y=np.array(
            [{"up": TRICKY[0], "down": "**b** :smile:", "same": "=1+1"}[label] for label in dataset.y]
        ),
        genes=pd.DataFrame({"gene": names(n_genes), "symbol": names(n_genes), "name": names(n_genes)}),
        features=dataset.features.assign(name=names(41)),
        ontology=replace(
            dataset.ontology, terms=dataset.ontology.terms.assign(name=names(40), definition=names(40))
        ),
        sources=(Source("Classes", TRICKY[3], TRICKY[0], TRICKY[1]),),
    )


@functools.cache
def trained(make=go_dataset, trees=200, seed=0):
    return train(Analysis.of(make(), ForestSettings(trees, seed=seed)))


def ordinary_table(folder):
    """Patients, with a number called total and a column of two words. `long-term gene` is the user's own text."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "total": random.normal(5, 1, 200).round(2),
            "age": random.integers(20, 80, 200),
            "famhist": random.choice(["Absent", "Present"], 200),
            "sex": random.choice(["F", "M"], 200),
            "long-term gene": random.integers(0, 2, 200),
        }
    )
    ill = (table["famhist"] == "Present") ^ (random.random(200) < 0.15)
    table.assign(**{"class": np.where(ill, "long-term gene", "well")}).to_csv(
        folder / "heart.csv", index=False
    )
    return load_dataset(matrix=folder / "heart.csv")


def grouped_dataset():
    """Liver and lung have the same genes, and skin others. In lung, the genes of GO:0000030 tend to be `up`."""
    liver, skin = go_dataset(), go_dataset(700, seed=1)
    random, marked = np.random.default_rng(2), liver.X[:, [29]].toarray().ravel() > 0
    y = np.where(marked & (random.random(900) < 0.85), "up", random.permutation(liver.y))
    groups = {"liver": liver, "lung": replace(liver, y=y), "skin": skin}
    groups = {name: replace(dataset, group=name) for name, dataset in groups.items()}
    return replace(groups["liver"], groups=groups)
