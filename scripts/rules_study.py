"""How often short rules are luck, and how often a planted pair is found: the figures of docs/rules.md.

python scripts/rules_study.py
"""

from dataclasses import replace

import numpy as np

from goforest.analysis import Analysis, train
from goforest.analysis.rules import best_rules, judge_of
from goforest.data import Dataset, load_example
from goforest.explain.best import paths_behind
from goforest.explain.questions import having
from goforest.forest.settings import ForestSettings

SETS, TERMS_OF_A_SET, TREES = 20, 50, 500
SHARE, PLANTED_SHARE = 0.05, 0.6


def drawn_by_count(dataset: Dataset, planted: np.ndarray, random: np.random.Generator) -> Analysis:
    """A class that favours well-annotated genes, and the `planted` ones."""
    counts = dataset.annotation_counts()
    chance = np.where(planted, PLANTED_SHARE, SHARE * counts / counts.mean())
    y = np.where(random.random(len(chance)) < chance, "up", "unchanged")
    return train(Analysis.of(replace(dataset, y=y), ForestSettings(TREES)))


def unlike_pair(X: np.ndarray, random: np.random.Generator) -> list[int]:
    """Two terms that share about 50 genes, which are under half of any term that has most of them."""
    sizes = X.sum(axis=0)
    while True:
        pair = random.choice(np.flatnonzero((sizes > 150) & (sizes < 800)), 2, replace=False)
        both = X[:, pair].all(axis=1)
        shared = X[both].sum(axis=0)
        if 40 <= both.sum() <= 60 and not ((shared > both.sum() / 2) & (shared > sizes / 2)).any():
            return pair.tolist()


def main() -> None:
    dataset, random = load_example("androgen"), np.random.default_rng(0)
    X = (dataset.X == 1).toarray()
    sizes = X.sum(axis=0)
    middling = np.flatnonzero((sizes >= 20) & (sizes <= 800) & (dataset.features["aspect"] != ""))
    with_rule = with_longer = with_partner = found = pathless = 0
    for _ in range(SETS):
        analysis = drawn_by_count(dataset, np.zeros(len(X), bool), random)
        with_rule += bool(best_rules(analysis, "up"))
        with_longer += any(len(rule.conditions) > 1 for rule in best_rules(analysis, "up"))
        for term in random.choice(middling, TERMS_OF_A_SET, replace=False):
            with_partner += bool(judge_of(analysis, "up").partners((having(term),)))
    print(
        f"No signal: {with_rule} of {SETS} classes have a best rule; {with_longer} have one of several terms."
    )
    print(f"No signal: {with_partner} of {SETS * TERMS_OF_A_SET} terms get a partner.")
    for _ in range(SETS):
        pair = unlike_pair(X, random)
        planted = X[:, pair].all(axis=1)
        analysis = drawn_by_count(dataset, planted, random)
        paths = paths_behind(analysis.fitted.trees, [*map(having, pair)], analysis.prepared.code_of("up"))
        rules = best_rules(analysis, "up")
        is_found = any(planted[r.rows].sum() >= 0.75 * max(planted.sum(), len(r.rows)) for r in rules)
        found, pathless = found + is_found, pathless + (not is_found and not len(paths))
    print(f"A planted pair: {found} of {SETS} classes have a best rule with nearly its genes.")
    print(f"Of the others, {pathless} have no path with both its terms.")


if __name__ == "__main__":
    main()
