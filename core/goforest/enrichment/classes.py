"""The adjusted test of every class of a dataset."""

import functools

import numpy as np

from goforest.data.class_order import background_of, shown_order
from goforest.enrichment.adjusted import ClassTest, StratifiedGenes, adjusted_test, with_floors
from goforest.enrichment.ranked import ranked_test

ENDS = {"high": 1, "low": -1}  # the classes at the ends of a ranked list


class ClassTests:
    """Each class's test, by its label. With `scores`, y marks the ends of a ranked list and the scores are tested."""

    def __init__(self, genes: StratifiedGenes, y: np.ndarray, scores: np.ndarray | None = None) -> None:
        self.genes, self._y, self._scores, self._background = genes, y, scores, background_of(y)

    def __getitem__(self, label: str) -> ClassTest:
        return self._of_background if label == self._background else self._of_others[label]

    @functools.cached_property
    def _of_others(self) -> dict[str, ClassTest]:
        masks = {label: self._y == label for label in shown_order(self._y) if label != self._background}
        if self._scores is None:
            tests = adjusted_test(self.genes, list(masks.values()))
        else:
            tests = ranked_test(self.genes, self._scores, {ENDS[end]: mask for end, mask in masks.items()})
        return dict(zip(masks, tests, strict=True))

    @functools.cached_property
    def _of_background(self) -> ClassTest:
        """It is shown only on request, so it does not change the other classes' FDR."""
        [test] = adjusted_test(self.genes, [self._y == self._background])
        return with_floors([test, *self._of_others.values()])[0]
