"""Turning held-out scores into the tables of an evaluation."""

import numpy as np
import pandas as pd

from goforest.evaluation.auroc import placements
from goforest.evaluation.curves import GRID, curve_table, precision_curve, roc_curve
from goforest.evaluation.result import ALL
from goforest.evaluation.skill import skill_of

RIVALS = ("regression", "prediction")  # the models that the forest is set beside, other than the baselines


class Scorecard:
    """Gathers one model's results, a repeat at a time.

    AUROC and the ROC curve are means over test folds, as in Fabris et al. 2018. Precision is taken over all folds
    of a repeat together, since it is too high in a fold with few genes of the class.
    """

    def __init__(self, model: str, codes: np.ndarray, classes: np.ndarray) -> None:
        self.model, self.classes = model, classes
        self.positive = codes == np.arange(len(classes))[:, None]
        self._areas: list[np.ndarray] = []  # (folds, classes) for each repeat
        self._placed = np.zeros(self.positive.shape)
        self._true_positive, self._precision = np.zeros((2, len(classes), len(GRID)))
        self._average_precision = np.zeros(len(classes))

    def add_repeat(self, scores: np.ndarray, fold_of: np.ndarray) -> None:
        """`scores`, of shape (rows, classes), come for each row from a model that did not see its fold."""
        folds = [np.flatnonzero(fold_of == fold) for fold in range(fold_of.max() + 1)]
        areas = np.empty((len(folds), len(self.classes)))
        for c, (score, positive) in enumerate(zip(scores.T, self.positive, strict=True)):
            for fold, rows in enumerate(folds):
                placed = placements(score[rows], positive[rows])
                areas[fold, c] = placed[positive[rows]].mean()
                self._placed[c, rows] += placed
                self._true_positive[c] += roc_curve(score[rows], positive[rows]) / len(folds)
            curve, average = precision_curve(score, positive)
            self._precision[c] += curve
            self._average_precision[c] += average
        self._areas.append(areas)

    def _with_mean(self, by_class: np.ndarray) -> np.ndarray:
        mean = np.average(by_class, axis=-1, weights=self.positive.sum(axis=1), keepdims=True)
        return np.append(by_class, mean, axis=-1)

    def areas(self) -> np.ndarray:
        """The AUROCs: (repeats, folds, classes + 1), with the weighted mean last."""
        return self._with_mean(np.array(self._areas))

    def average_precision(self) -> np.ndarray:
        return np.append(self._average_precision / len(self._areas), np.nan)

    def placements(self, c: int) -> np.ndarray:
        """Each row's mean placement within its test folds, centred on the mean AUROC over folds."""
        placed = self._placed[c] / len(self._areas)
        return placed - placed[self.positive[c]].mean() + self.areas()[..., c].mean()

    def folds(self) -> pd.DataFrame:
        areas = self.areas()
        repeat, fold, c = np.indices(areas.shape).reshape(3, -1)
        place = {"class": np.append(self.classes, ALL)[c], "model": self.model}
        return pd.DataFrame(place | {"repeat": repeat + 1, "fold": fold + 1, "auroc": areas.ravel()})

    def curves(self) -> pd.DataFrame:
        repeats = len(self._areas)
        return pd.concat(
            curve_table(label, self.model, self._true_positive[c] / repeats, self._precision[c] / repeats)
            for c, label in enumerate(self.classes)
        )


def performance_table(forest: Scorecard, count: Scorecard | None) -> pd.DataFrame:
    """A row for each class and one for ALL: the forest beside both baselines."""
    areas, sizes = forest.areas(), forest.positive.sum(axis=1)
    skills = pd.DataFrame(
        skill_of(forest.placements(c), count.placements(c) if count else None, positive)
        for c, positive in enumerate(forest.positive)
    )
    return pd.DataFrame(
        {
            "class": np.append(forest.classes, ALL),
            "auroc": areas.mean(axis=(0, 1)),
            "auroc_low": skills["auroc_low"],
            "auroc_high": skills["auroc_high"],
            "auroc_sd": areas.std(axis=(0, 1), ddof=1),
            "auroc_count": count.areas().mean(axis=(0, 1)) if count else np.nan,
            "auroc_chance": 0.5,
            "p_count": skills["p_count"],
            "p_chance": skills["p_chance"],
            "average_precision": forest.average_precision(),
            "average_precision_count": count.average_precision() if count else np.nan,
            "average_precision_chance": np.append(sizes / sizes.sum(), np.nan),
            "genes": np.append(sizes, sizes.sum()),
        },
        index=range(len(sizes) + 1),
    )
