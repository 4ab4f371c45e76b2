"""What the command line, the page and the report show of how well an analysis's classes are predicted."""

from typing import NamedTuple

import pandas as pd
import plotly.graph_objects as go

from goforest.analysis.state import Analysis
from goforest.evaluation.auroc import auroc
from goforest.evaluation.curves import curves_of, precision_curve
from goforest.evaluation.protocol import INNER_FOLDS, sampling_name
from goforest.evaluation.reliability import reliability
from goforest.evaluation.result import ALL
from goforest.evaluation.scorecard import RIVALS
from goforest.figures.html.markup import html
from goforest.figures.html.performance import performance_columns
from goforest.figures.html.tables import Column, table_html
from goforest.figures.performance import (
    model_names,
    precision_recall_figure,
    reliability_figure,
    roc_figure,
    spread_figure,
    tuning_figure,
)
from goforest.figures.style import class_colours
from goforest.phrases import count
from goforest.report.verdict import (
    Verdict,
    evaluation_verdict,
    forest_curves,
    forest_verdict,
    held_out_scores,
)
from goforest.report.wording import class_title

MEASURES = {"auroc": "AUROC", "average_precision": "Average precision"}


class Panel(NamedTuple):
    key: str
    title: str
    caption: str
    figure: go.Figure
    of_class: bool = True


class Performance:
    """What is known of how well an analysis's classes are predicted: its evaluation, else its out-of-bag genes."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis, self.result = analysis, analysis.evaluation
        self.colours = class_colours(analysis.dataset.y)
        self.nouns = nouns = analysis.dataset.nouns
        self.names = model_names(nouns)
        self.readings = {
            "auroc": f"AUROC is how often a {nouns.gene} of the class is scored above one outside it: 0.5 is guessing, "
            "1 is perfect.",
            "average_precision": f"Average precision (AUPRC) is the share of picked {nouns.genes} that are in the "
            "class, averaged down the list. It rewards a good top of the list; guessing scores the class's share.",
        }
        if self.result:
            self.names["other"] = sampling_name(not self.result.settings.undersample).capitalize()
        self.verdicts: dict[str, Verdict] = {
            label: evaluation_verdict(self.result, label, nouns)
            if self.result
            else forest_verdict(analysis, label)
            for label in self.colours
        }

    def method(self) -> str:
        """How the figures were got."""
        if not self.result:
            return (
                f"Each {self.nouns.gene} was scored by the trees that did not learn from it (out of bag), and by a "
                "regression that did not either."
            )
        settings, protocol = self.result.settings, self.result.protocol
        if protocol.tune:
            best = self.result.best_settings
            forests = (
                f"mtry and the number of trees were tuned within each training set by {INNER_FOLDS}-fold "
                f"cross-validation (most often mtry {best.mtry} and {best.trees} trees)"
            )
        else:
            mtry = settings.mtry_for(self.analysis.dataset.X.shape[1])
            forests = f"each forest had {count(settings.trees, 'tree')} and mtry {mtry}"
        return (
            f"Stratified {protocol.folds}-fold cross-validation, {count(protocol.repeats, 'repeat')}, "
            f"{sampling_name(settings.undersample)}, seed {settings.seed}; {forests}."
        )

    def models(self) -> str:
        """What the columns beside the forest's are."""
        if self.result and "auroc_regression" not in self.result.tables["performance"]:
            return "This cross-validation was saved without the regression. Run it again to compare the two."
        return (
            f"The rankings and rules come from the forest alone. The probabilities of {self.nouns.genes} come from the "
            "shown prediction, a blend of the forest and a penalised logistic regression."
        )

    def table(self) -> pd.DataFrame:
        """A row for each class, then with an evaluation one for all; columns as in performance.tsv, and the verdict."""
        if self.result:
            table = self.result.tables["performance"].set_index("class").loc[[*self.colours, ALL]]
        else:
            table = pd.DataFrame(map(self._first_look, self.verdicts), list(self.verdicts))
        headlines = [self.verdicts[label].headline if label != ALL else "" for label in table.index]
        levels = [self.verdicts[label].level if label != ALL else "" for label in table.index]
        table = table.assign(verdict=headlines, level=levels).rename({ALL: "All (weighted)"})
        return table.rename_axis("class").reset_index()

    def _first_look(self, label: str) -> dict[str, float]:
        scores, positive = held_out_scores(self.analysis, label, with_rivals=True)
        row = self.verdicts[label].skill._asdict() | {"genes": (self.analysis.dataset.y == label).sum()}
        for model, score in scores.items():
            ending = "" if model == "forest" else f"_{model}"
            row[f"auroc{ending}"] = auroc(score, positive)
            row[f"average_precision{ending}"] = precision_curve(score, positive)[1]
        return row | {
            "auroc_chance": 0.5,
            "average_precision_chance": row["genes"] / len(self.analysis.codes),
        }

    def columns(self, table: pd.DataFrame, measure: str) -> dict[str, Column]:
        """How to show `table` for one of MEASURES."""
        titles = {label: class_title(self.analysis.dataset, label) for label in self.colours}
        return performance_columns(table, measure, titles, self.colours, self.names, self.nouns)

    def curve_panels(self, label: str) -> list[Panel]:
        """One class's ROC and precision-recall curves."""
        if self.result:
            curves = self.result.tables["curves"].query("`class` == @label")
        else:
            curves = curves_of(*held_out_scores(self.analysis, label, with_rivals=True), label)
        share = float((self.analysis.dataset.y == label).mean())
        caption = (
            f"Pick {self.nouns.genes} from the top of a model's list. The curve shows how many of your picks are "
            f"really in the class, as you find more of it. Picking at random gets {share:.1%} right."
        )
        figure = precision_recall_figure(curves, share, self.colours, self.nouns, self.names)
        return [self._roc_panel(curves), Panel("precision-recall", "Precision and recall", caption, figure)]

    def calibration_panels(self, label: str) -> list[Panel]:
        """Whether the probabilities shown for a class come true. Without a trained forest there are none."""
        if self.analysis.model is None:
            return []
        code, nouns = self.analysis.prepared.code_of(label), self.nouns
        bands = reliability(self.analysis.predictions.probabilities[:, code], self.analysis.codes == code)
        top = bands.iloc[0]
        caption = (
            f"The {nouns.genes} are put in bands by their probability, which comes from models that never saw them. "
            f"The likeliest {top['last']:,.0f} were given {top['predicted']:.0%} on average, and {top['observed']:.0%} "
            "of them are in the class."
        )
        figure = reliability_figure(bands, self.colours[label], nouns)
        return [Panel("reliability", "Do the probabilities come true?", caption, figure)]

    def fold_panels(self) -> list[Panel]:
        """The spread over folds and the tuning grids, as far as there are any."""
        if not self.result:
            return []
        caption = (
            f"Each point is one held-out set of {self.nouns.genes}, and each bar their mean. A small class scatters "
            f"widely, because each set holds only a few of its {self.nouns.genes}."
        )
        spread = spread_figure(self.result.tables["folds"], self.colours, self.names)
        panels = [Panel("folds", "Spread over folds", caption, spread, of_class=False)]
        caption = (
            "The mean AUROC of each pair of settings within the training sets, and how many of those chose it. The "
            f"held-out {self.nouns.genes} have no say in the choice."
        )
        for model, tuning in (
            self.result.tables["tuning"].groupby("model") if self.result.protocol.tune else ()
        ):
            title = "Tuning grid" + (f", {self.names[model].lower()}" if model == "other" else "")
            panels.append(Panel(f"tuning-{model}", title, caption, tuning_figure(tuning), of_class=False))
        return panels

    def overview(self) -> Panel:
        """All classes' ROC curves in one figure."""
        curves = self.result.tables["curves"] if self.result else forest_curves(self.analysis)
        return self._roc_panel(curves[~curves["model"].isin(RIVALS)])

    def _roc_panel(self, curves: pd.DataFrame) -> Panel:
        caption = (
            f"Go down a model's list of {self.nouns.genes}, likeliest first. The curve shows how much of the class "
            f"you have found, against how many other {self.nouns.genes} came with it. The area under it is the AUROC."
        )
        return Panel("roc", "ROC curve", caption, roc_figure(curves, self.colours, self.nouns, self.names))


def rows_with(table: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The rows of `Performance.table` for a measure. Average precision has no mean over classes."""
    return table if measure == "auroc" else table[table["level"] != ""]


def performance_section(analysis: Analysis) -> list[str | go.Figure]:
    """The report's section: paragraphs, a table as Markup, and figures, each followed by its caption."""
    if analysis.model is None and analysis.evaluation is None:
        return []
    shown = Performance(analysis)
    table = shown.table()
    parts: list[str | go.Figure] = [f"{shown.method()} {shown.models()}"]
    for measure, title in MEASURES.items():
        rows = table_html(rows_with(table, measure), shown.columns(table, measure))
        parts += [html("<h3>{}</h3>{}", title, rows), shown.readings[measure]]
    for panel in (shown.overview(), *shown.fold_panels()):
        parts += [panel.figure, f"{panel.title}. {panel.caption}"]
    return parts
