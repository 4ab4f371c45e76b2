"""What an evaluation gives."""

from dataclasses import replace

import pandas as pd

from goforest.evaluation.protocol import Protocol
from goforest.forest.settings import ForestSettings
from goforest.result import Result

ALL = ""  # the class of the rows that hold the mean over classes, weighted by their sizes


class Evaluation(Result):
    """A cross-validation's `tables`, with typed access to its `meta`."""

    @property
    def settings(self) -> ForestSettings:
        """The settings that were asked for."""
        return ForestSettings(**self.meta["settings"])

    @property
    def protocol(self) -> Protocol:
        return Protocol(**self.meta["protocol"])

    @property
    def best_settings(self) -> ForestSettings:
        """`settings`, with the mtry and number of trees that tuning, if any, chose most often."""
        return replace(self.settings, **self.meta.get("best", {}))

    def written(self, name: str = "performance") -> pd.DataFrame:
        """The table "performance" or "folds" as it is written and downloaded."""
        table, overall = self.tables[name], "all"
        while overall in set(table["class"]):
            overall += " classes"
        other = "auroc_not_undersampled" if self.settings.undersample else "auroc_undersampled"
        return table.replace({"class": {ALL: overall}}).rename(columns={"auroc_other": other})
