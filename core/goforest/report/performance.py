"""An analysis's evaluation: running it, and what the command line, the page and the report show of it."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from goforest.analysis.state import Analysis
from goforest.analysis.training import require_classes
from goforest.evaluation.cross_validation import cross_validate
from goforest.evaluation.protocol import INNER_FOLDS, Protocol, sampling_name
from goforest.evaluation.scorecard import ALL
from goforest.figures.html.performance import performance_columns
from goforest.figures.html.tables import Column, table_html
from goforest.figures.performance import (
    MODEL_NAMES,
    precision_recall_figure,
    roc_figure,
    spread_figure,
    tuning_figure,
)
from goforest.figures.style import class_colours
from goforest.forest.settings import ForestSettings
from goforest.phrases import count
from goforest.report.verdict import (
    Verdict,
    baseline_counts,
    evaluation_verdict,
    forest_curves,
    forest_verdict,
)
from goforest.report.wording import class_title
from goforest.result import EVALUATION, Reporter, Result, silent

READING = (
    "AUROC is how often a gene of the class is scored above one outside it: 0.5 is guessing, 1 is perfect."
)


class Panel(NamedTuple):
    key: str
    title: str
    caption: str
    figure: go.Figure


def run_evaluation(
    analysis: Analysis,
    settings: ForestSettings,
    protocol: Protocol,
    *,
    checkpoints: Path | None = None,
    n_jobs: int | None = -1,
    report: Reporter = silent,
) -> Result:
    dataset = analysis.dataset
    require_classes(dataset, "Evaluations")
    counts = baseline_counts(dataset)
    return cross_validate(
        dataset.X,
        dataset.y,
        settings,
        protocol,
        counts=counts,
        checkpoints=checkpoints,
        n_jobs=n_jobs,
        report=report,
    )


def tuned_settings(result: Result) -> ForestSettings:
    """The settings of the final forest: the evaluated ones, with the pair that tuning chose most often."""
    return replace(ForestSettings(**result.meta["settings"]), **result.meta["best"])


class Performance:
    """What is known of how well an analysis's classes are predicted: its evaluation, else its out-of-bag genes."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.result = analysis, analysis.results.get(EVALUATION)
        self.colours = class_colours(analysis.dataset.y)
        self.say = analysis.dataset.words
        self.names: dict[str, str] = {model: self.say(name) for model, name in MODEL_NAMES.items()}
        if self.result:
            self.settings = ForestSettings(**self.result.meta["settings"])
            self.protocol = Protocol(**self.result.meta["protocol"])
            self.names["other"] = sampling_name(not self.settings.undersample).capitalize()
        self.verdicts: dict[str, Verdict] = {
            label: evaluation_verdict(self.result, label, self.say)
            if self.result
            else forest_verdict(analysis, label)
            for label in self.colours
        }

    def method(self) -> str:
        """How the figures were got."""
        if not self.result:
            return self.say("Each gene was scored by the trees that did not learn from it (out of bag).")
        settings, protocol = self.settings, self.protocol
        if protocol.tune:
            best = self.result.meta["best"]
            forests = (
                f"mtry and the number of trees were tuned within each training set by {INNER_FOLDS}-fold "
                f"cross-validation (most often mtry {best['mtry']} and {best['trees']} trees)"
            )
        else:
            mtry = settings.mtry_for(self.analysis.dataset.X.shape[1])
            forests = f"each forest had {count(settings.trees, 'tree')} and mtry {mtry}"
        return (
            f"Stratified {protocol.folds}-fold cross-validation, {count(protocol.repeats, 'repeat')}, "
            f"{sampling_name(settings.undersample)}, seed {settings.seed}; {forests}."
        )

    def table(self) -> pd.DataFrame:
        """A row for each class, then with an evaluation one for all; columns as in performance.tsv, and the verdict."""
        if self.result:
            table = self.result.tables["performance"].set_index("class").loc[[*self.colours, ALL]]
        else:
            table = pd.DataFrame([verdict.skill for verdict in self.verdicts.values()], list(self.verdicts))
            table = table.assign(auroc_chance=0.5, genes=pd.Series(self.analysis.dataset.y).value_counts())
        headlines = [self.verdicts[label].headline if label != ALL else "" for label in table.index]
        levels = [self.verdicts[label].level if label != ALL else "" for label in table.index]
        table = table.assign(verdict=headlines, level=levels).rename({ALL: "All (weighted)"})
        return table.rename_axis("class").reset_index()

    def columns(self, table: pd.DataFrame) -> dict[str, Column]:
        """How to show `table`."""
        titles = {label: class_title(self.analysis.dataset, label) for label in self.colours}
        return performance_columns(table, titles, self.colours, self.names)

    def curve_panels(self, label: str) -> list[Panel]:
        """One class's ROC and precision-recall curves."""
        curves = self._curves([label])
        share = float((self.analysis.dataset.y == label).mean())
        return [
            self._roc_panel(curves),
            Panel(
                "precision-recall",
                "Precision and recall",
                self.say(
                    "Pick genes from the top of the forest's list. The curve shows how many of your picks "
                    "are really in "
                    f"the class, as you find more of it. Picking at random gets {share:.1%} right."
                ),
                precision_recall_figure(curves, share, self.colours, self.say, self.names),
            ),
        ]

    def fold_panels(self) -> list[Panel]:
        """The spread over folds and the tuning grids, as far as there are any."""
        if not self.result:
            return []
        panels = [
            Panel(
                "folds",
                "Spread over folds",
                self.say(
                    "Each point is one held-out set of genes, and each bar their mean. A small class scatters widely, "
                    "because each set holds only a few of its genes."
                ),
                spread_figure(self.result.tables["folds"], self.colours, self.names),
            )
        ]
        for model, grid in self.result.tables["tuning"].groupby("model") if self.protocol.tune else ():
            panels.append(
                Panel(
                    f"tuning-{model}",
                    "Tuning grid" + (f", {self.names[model].lower()}" if model == "other" else ""),
                    self.say(
                        "The mean AUROC of each pair of settings within the training sets, and how many of those chose "
                        "it. The held-out genes have no say in the choice."
                    ),
                    tuning_figure(grid),
                )
            )
        return panels

    def overview(self) -> Panel:
        """All classes' ROC curves in one figure."""
        return self._roc_panel(self._curves(list(self.colours)))

    def _curves(self, labels: list[str]) -> pd.DataFrame:
        if not self.result:
            return forest_curves(self.analysis, labels)
        curves = self.result.tables["curves"]
        return curves[curves["class"].isin(labels)]

    def _roc_panel(self, curves: pd.DataFrame) -> Panel:
        return Panel(
            "roc",
            "ROC curve",
            self.say(
                "Go down the forest's list of genes, likeliest first. The curve shows how much of the class you have "
                "found, against how many other genes came with it. The area under it is the AUROC."
            ),
            roc_figure(curves, self.colours, self.say, self.names),
        )


def performance_section(analysis: Analysis) -> list[str | go.Figure]:
    """The report's section: paragraphs, a table as Markup, and figures, each followed by its caption."""
    if analysis.model is None and EVALUATION not in analysis.results:
        return []
    shown = Performance(analysis)
    table = shown.table()
    parts: list[str | go.Figure] = [
        f"{shown.say(READING)} {shown.method()}",
        table_html(table, shown.columns(table), say=shown.say),
    ]
    for panel in (shown.overview(), *shown.fold_panels()):
        parts += [panel.figure, f"{panel.title}. {panel.caption}"]
    return parts
