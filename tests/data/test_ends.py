"""A ranked list, and its ends as classes."""

import numpy as np
import pytest

from goforest.data import load_dataset, load_example
from goforest.data.ends import ends_of, with_ends
from goforest.stats.subject import subject_of

SCORES = {f"G{i}": 19.5 - i for i in range(40)}


@pytest.mark.parametrize("header", ["", "# ranked by t\n", "#gene\tscore\n", "gene\tstat\n"])
def test_a_ranked_list_has_ends_and_keeps_its_numbers(study, header):
    text = header + "".join(f"{gene}\t{score}\n" for gene, score in SCORES.items())
    ranked = study.load(labels=study.write("list.rnk", text))
    assert study.classes(ranked) == SCORES
    ends = with_ends(ranked)
    assert ends.y.tolist() == ["high"] * 11 + ["middle"] * 18 + ["low"] * 11
    assert (ends.background, ends.X is ranked.X, with_ends(ends) is ends) == ("middle", True, True)
    assert subject_of(ends).y.tolist() == list(SCORES.values())


@pytest.mark.parametrize("line", ["{0}\t{1}", "{0} {1}", "{0};{1}"])
def test_ensembl_ids_keep_their_scores_without_a_header(study, line):
    scores = {
        gene: (place - 200) / 7 for place, gene in enumerate(load_example("androgen").genes["gene"][:400])
    }
    text = "\n".join(line.format(*pair) for pair in scores.items())
    ranked = load_dataset(labels=study.write("list.rnk", text))
    assert dict(zip(ranked.genes["gene"], ranked.y, strict=True)) == pytest.approx(scores)


def test_an_end_is_capped_and_ties_stay_together():
    assert (ends_of(np.arange(10_000.0)) == "high").sum() == 1000
    assert ends_of(np.repeat([0.0, 1.0], [90, 10])).tolist() == ["low"] * 90 + ["high"] * 10
