"""A fitted scikit-learn forest in our tree format."""

from typing import Any

import numpy as np

from goforest.forest._kernels.bits import pack_rows
from goforest.forest._kernels.compiling import kernel
from goforest.forest.trees import Trees, join_trees

CHECKED_TREES = 20  # the chance that none of so many trees drew a given row is 1 in 500 million
UNLIKELY = 1e-9  # a chance so small that it tells other data from the training data


def from_sklearn(forest: Any, n_rows: int) -> Trees:
    """Convert a `RandomForestClassifier` or `ExtraTreesClassifier` that was fitted on `n_rows` rows."""
    if not forest.bootstrap:
        raise ValueError("This forest has no out-of-bag rows. Fit it with bootstrap=True.")
    if forest.n_outputs_ != 1:
        raise ValueError(f"This forest has {forest.n_outputs_} outputs. Fit one forest for each.")
    bags = forest.estimators_samples_
    n_fitted = len(bags[0]) if forest.max_samples is None else 1 + max(bag.max() for bag in bags)
    # Bags of `max_samples` rows may have missed the last few rows by chance.
    missed = forest.max_samples and min(n_fitted / n_rows, 1) ** (len(bags) * len(bags[0])) > UNLIKELY
    if n_fitted > n_rows or (n_fitted < n_rows and not missed):
        raise ValueError(
            f"X has {n_rows} rows, but the forest was fitted on {n_fitted}. Pass its training data."
        )
    pairs = zip(forest.estimators_, bags, strict=True)
    return join_trees([_convert(one.tree_, np.bincount(bag, minlength=n_rows) == 0) for one, bag in pairs])


def was_fitted_on(forest: Any, X: Any, codes: np.ndarray) -> bool:
    """Whether these rows and classes, in this order, fill the first trees' leaves as the training data did."""
    for estimator, drawn in zip(forest.estimators_[:CHECKED_TREES], forest.estimators_samples_, strict=False):
        tree, found = estimator.tree_, np.zeros(estimator.tree_.value[:, 0].shape)
        np.add.at(found, (estimator.apply(X)[drawn], codes[drawn]), 1)
        is_leaf = tree.children_left < 0
        stored, found = (tree.value[:, 0] * tree.weighted_n_node_samples[:, None])[is_leaf], found[is_leaf]
        # The forest does not keep the rows' weights, so with weights only the classes in each leaf can be compared.
        weighted = forest.class_weight is not None or tree.weighted_n_node_samples[0] != len(drawn)
        if not (found[stored > 0].all() if weighted else np.allclose(found, stored)):
            return False
    return True


def _convert(tree: Any, out_of_bag: np.ndarray) -> Trees:
    yes, no = np.array(tree.children_right, np.int64), np.array(tree.children_left, np.int64)
    order, n_leaves = np.empty_like(yes), np.empty_like(yes)
    _order_nodes(yes, no, order, n_leaves, np.empty_like(yes))
    splits, leaves = order[yes[order] >= 0], order[yes[order] < 0]
    exact = tree.threshold[splits]
    rounded = exact.astype(np.float32)
    counts = tree.value[leaves, 0] * tree.weighted_n_node_samples[leaves, None]
    return Trees(
        start=np.array([0, len(splits)], np.int64),
        feature=tree.feature[splits].astype(np.int32),
        threshold=np.where(rounded > exact, np.nextafter(rounded, np.float32(-np.inf)), rounded),
        yes_leaves=n_leaves[yes[splits]].astype(np.int32),
        value=counts.astype(np.float32),
        oob=pack_rows(out_of_bag[None]),
    )


@kernel
def _order_nodes(
    yes: np.ndarray, no: np.ndarray, order: np.ndarray, n_leaves: np.ndarray, pending: np.ndarray
) -> None:
    pending[0], top = 0, 1
    for i in range(len(order)):
        top -= 1
        order[i] = node = pending[top]
        if yes[node] >= 0:
            pending[top], pending[top + 1] = no[node], yes[node]
            top += 2
    for i in range(len(order) - 1, -1, -1):
        node = order[i]
        n_leaves[node] = n_leaves[yes[node]] + n_leaves[no[node]] if yes[node] >= 0 else 1
