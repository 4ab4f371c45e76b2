"""A table that is not genes by terms, and the words that do not suit it."""

import re

from goforest.analysis import Analysis, train
from goforest.analysis.evaluation import run_evaluation
from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings
from goforest.result import EVALUATION, TEST
from goforest.stats.methods import Options
from goforest.stats.significance import run_test
from tests.support.samples import ordinary_table


def analysed_table(folder):
    dataset, settings = ordinary_table(folder), ForestSettings(trees=100)
    done = train(Analysis.of(dataset, settings))
    for method in ("xforest", "decoy"):
        done = done.with_result(TEST.name(method), run_test(method, dataset, settings, Options(trees=100)))
    return done.with_result(EVALUATION, run_evaluation(done, settings, Protocol(folds=2)))


def misnomers(text):
    text = re.sub(r"long-term(?:\s*gene|…)|GO terms|Gene Ontology", "", text)
    assert not re.search("long-feature|long-term row", text), "the user's text was reworded"
    return re.findall(
        r".{0,30}(?:\b(?:genes?|terms?)\b|annotat|well.studied|\[.*\|.*\]).{0,30}", text, re.IGNORECASE
    )
