"""Slow, literal versions of the definitions, on trees as nested dicts, and small random data to try them on."""

from collections import Counter, defaultdict

import numpy as np

from goforest.forest._kernels.bits import unpack_rows
from goforest.forest.criteria.impurity import grow_class_trees
from goforest.forest.matrix import pack
from goforest.forest.settings import ForestSettings


def random_data(seed, n_rows=120, n_terms=14, n_numeric=1, n_classes=3):
    """Terms of mixed frequency, numeric columns with ties, and unequal classes that depend on both."""
    random = np.random.default_rng(seed)
    terms = random.random((n_rows, n_terms)) < random.uniform(0.03, 0.6, n_terms)
    X = np.hstack([terms, random.normal(size=(n_rows, n_numeric)).round(1)]).astype(np.float32)
    signal = X @ random.normal(size=X.shape[1]) + random.normal(size=n_rows)
    cuts = np.quantile(signal, np.linspace(0, 1, n_classes + 1)[1:-1] ** 0.7)
    return X, np.digitize(signal, cuts)


def nested_trees(forest, n_rows):
    """(root, out-of-bag rows) for each tree. scikit-learn's trees are read from its own arrays."""
    if hasattr(forest, "estimators_"):
        pairs = zip(forest.estimators_, forest.estimators_samples_, strict=True)
        return [(_sklearn_node(e.tree_, 0), sorted(set(range(n_rows)) - set(drawn))) for e, drawn in pairs]
    trees = getattr(forest, "trees_", forest)
    singles = [trees.take(t, t + 1) for t in range(trees.n_trees)]
    return [
        (_our_node(t, 0, 0, len(t.value)), np.flatnonzero(unpack_rows(t.oob[0], n_rows))) for t in singles
    ]


def _sklearn_node(tree, node):
    if tree.children_left[node] < 0:
        return {"counts": tree.value[node, 0] * tree.weighted_n_node_samples[node]}
    yes, no = _sklearn_node(tree, tree.children_right[node]), _sklearn_node(tree, tree.children_left[node])
    return {"feature": tree.feature[node], "threshold": tree.threshold[node], "yes": yes, "no": no}


def _our_node(tree, split, leaf, n_leaves):
    if n_leaves == 1:
        return {"counts": tree.value[leaf]}
    k = tree.yes_leaves[split]
    yes, no = _our_node(tree, split + 1, leaf, k), _our_node(tree, split + k, leaf + k, n_leaves - k)
    return {"feature": tree.feature[split], "threshold": tree.threshold[split], "yes": yes, "no": no}


def rules_of(node, conditions=()):
    """Each root-to-leaf rule: ((feature, threshold, above), ...) and the leaf's in-bag counts."""
    if "counts" in node:
        yield conditions, node["counts"]
        return
    for branch, above in (("yes", True), ("no", False)):
        yield from rules_of(node[branch], (*conditions, (node["feature"], node["threshold"], above)))


def satisfies(row, conditions):
    return all((float(row[feature]) > threshold) == above for feature, threshold, above in conditions)


def rule_for(node, row):
    return next(rule for rule in rules_of(node) if satisfies(row, rule[0]))


def algorithm_1(trees, X, y):
    """Fabris et al. 2018, Algorithm 1: hits, coverage and covered rows for each (feature, class)."""
    hits, coverage, rows = Counter(), Counter(), defaultdict(set)
    for feature in range(X.shape[1]):
        if not set(X[:, feature]) <= {0, 1}:
            continue
        for root, oob in trees:
            for conditions, counts in rules_of(root):
                if any(f == feature and above for f, _, above in conditions):
                    predicted = int(np.argmax(counts))
                    covered = [i for i in oob if satisfies(X[i], conditions)]
                    hits[feature, predicted] += sum(y[i] == predicted for i in covered)
                    coverage[feature, predicted] += len(covered)
                    rows[feature, predicted] |= set(covered)
    return hits, coverage, rows


def intervention(trees, X, y, branches=(True, False)):
    """Epifanio's IPM by true class, of shape (classes, features), counting only the given branches."""
    shares = defaultdict(list)
    for root, oob in trees:
        for i in oob:
            conditions, _ = rule_for(root, X[i])
            if conditions:
                tested = [feature for feature, _, above in conditions if above in branches]
                shares[i].append(np.bincount(tested, minlength=X.shape[1]) / len(conditions))
    per_row = {i: np.mean(paths, axis=0) for i, paths in shares.items()}
    by_class = [[v for i, v in per_row.items() if y[i] == c] for c in np.unique(y)]
    return np.array([np.mean(rows, axis=0) if rows else np.full(X.shape[1], np.nan) for rows in by_class])


def bag_of(n_rows, seed):
    """The rows of a seed's first bootstrap, read off a tree in which every row is a class of its own."""
    settings = ForestSettings(1, undersample=False, seed=seed)
    copies = grow_class_trees(pack(np.zeros((n_rows, 1))), np.arange(n_rows), settings).value[0]
    return np.repeat(np.arange(n_rows), copies.astype(int))
