"""A ranked list's genes come from its ends inwards."""

from dataclasses import replace

import numpy as np
import pytest

from goforest.data.ends import with_ends
from goforest.data.members import class_genes
from tests.support.samples import go_dataset


@pytest.mark.parametrize("offset", [-1000, 0, 1000])
def test_the_most_extreme_gene_comes_first_whatever_the_scores_sign(offset):
    dataset = go_dataset()
    scores = offset + np.random.default_rng(0).normal(size=len(dataset.y))
    ranked = with_ends(replace(dataset, y=scores))
    for end, order in {"high": np.argsort(-scores), "low": np.argsort(scores)}.items():
        rows = class_genes(ranked, end).index.tolist()
        assert rows == order[: len(rows)].tolist() != []
