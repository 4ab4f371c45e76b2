"""The figures of `Results.plot`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Literal

import pandas as pd
import plotly.graph_objects as go

from goforest.analysis import Analysis
from goforest.analysis.rules import best_rules, rule_figure, short_rules
from goforest.analysis.summary_tree import summary_figure
from goforest.analysis.terms import by_theme, one_from_each_theme, ranked_by, without_count
from goforest.enrichment.findings import Findings
from goforest.errors import InputError
from goforest.figures.diagrams.go_graph import go_graph, go_terms
from goforest.figures.diagrams.grid import grid_svg
from goforest.figures.diagrams.themes import PER_CLASS, WIDTH, themes_svg
from goforest.figures.genes.heatmap import gene_heatmap
from goforest.figures.genes.membership import MAX_GENES
from goforest.figures.genes.network import gene_network
from goforest.figures.rankings import IPM, PRECISION, SCORE, dot_plot
from goforest.figures.rules.words import no_best_rule
from goforest.figures.style import class_colours
from goforest.io.writing import write_whole
from goforest.phrases import some

Terms = int | str | Sequence[str]
_AXES = {"score": SCORE, "precision": PRECISION, "ipm": IPM}


@dataclass(frozen=True)
class Drawing:
    """A figure as SVG text. A notebook shows it."""

    svg: str = field(repr=False)

    def _repr_svg_(self) -> str:
        return self.svg

    def save(self, path: str | PathLike[str]) -> None:
        """Write it to a file whose name ends in ``.svg``."""
        if (file := Path(path)).suffix.lower() != ".svg":
            raise InputError(f"This figure is an SVG, so call the file {file.stem}.svg.")
        write_whole(file.parent, {file.name: self.svg.encode()})


class Plots:
    """Figures that show in a notebook. They share these parameters.

    Parameters
    ----------
    label : str, optional
        The class. By default the first, such as ``"up"``.
    group : str, optional
        The comparison. It must be given if the input has several, except to `findings`.
    terms : int or sequence of str
        How many of the best terms to draw, or the IDs or names of those to draw.
    genes : int
        The most genes to draw: those that changed most, or else those with the most of the terms.
    """

    def __init__(self, analysis: Analysis, trained: Callable[[str], Analysis]) -> None:
        self._analysis, self._trained = analysis, trained

    def findings(self, *, group: str | None = None, themes: int | None = None, width: int = WIDTH) -> Drawing:
        """Each class's strongest `themes`, with their genes. `width` is in pixels, from 600.

        With several groups and no `group`, it is a grid of themes by groups.
        """
        if group is None and len(groups := self._analysis.findings_by_group) > 1:
            return Drawing(str(grid_svg(groups, per_class=themes, width=max(width, 600))))
        findings = _findings_of(self._group(group))
        return Drawing(str(themes_svg(findings, per_class=themes or PER_CLASS, width=max(width, 600))))

    def network(
        self, label: str | None = None, *, group: str | None = None, terms: Terms = 8, genes: int = MAX_GENES
    ) -> go.Figure:
        """The themes joined to their genes, which are coloured by fold change."""
        analysis, label = self._class(group, label)
        return gene_network(analysis.dataset, label, _leads(analysis, label, terms), genes)

    def heatmap(
        self, label: str | None = None, *, group: str | None = None, terms: Terms = 15, genes: int = MAX_GENES
    ) -> go.Figure:
        """The themes by their genes, coloured by fold change."""
        analysis, label = self._class(group, label)
        return gene_heatmap(analysis.dataset, label, _leads(analysis, label, terms), genes)

    def dots(
        self,
        label: str | None = None,
        *,
        group: str | None = None,
        terms: Terms = 15,
        by: Literal["score", "precision", "ipm"] = "score",
    ) -> go.Figure:
        """Each theme's lead and best terms, or of all terms if none is significant. It needs the forest."""
        if by not in _AXES:
            raise InputError(f"Terms can be drawn by {some(_AXES)}, not by {by}.")
        analysis, label = self._class(group, label)
        analysis, axis = self._trained(analysis.group), _AXES[by]
        rows = without_count(analysis, analysis.class_rankings(label))
        if isinstance(terms, int):
            themed = by_theme(analysis, rows, axis.rank).dropna(subset=axis.rank)
            rows = (
                one_from_each_theme(themed, terms) if len(themed) else ranked_by(rows, axis.rank).head(terms)
            )
        else:
            rows = _named(rows, terms)
        dataset = analysis.dataset
        return dot_plot(rows.sort_values(axis.rank), axis, class_colours(dataset.y)[label], dataset.nouns)

    def graph(self, label: str | None = None, *, group: str | None = None, terms: Terms = 8) -> Drawing:
        """The themes' places in GO, or the best terms' if none is significant. It needs the forest."""
        analysis, label = self._class(group, label)
        if (ontology := analysis.dataset.ontology) is None:
            raise InputError("None of the features is a GO term, so there is no graph to draw.")
        rankings = self._trained(analysis.group).class_rankings(label)
        top = _leads(analysis, label, terms)
        if top.empty and isinstance(terms, int):
            top = ranked_by(rankings, SCORE.rank).head(terms)
        if not (ids := go_terms(top)["term"].tolist()):
            raise InputError("None of these terms is in GO, so there is no graph to draw.")
        return _unframed(go_graph(ontology, rankings, ids, max_nodes=2 * len(ids) + 6))

    def rule(self, label: str | None = None, *, group: str | None = None, term: str | None = None) -> Drawing:
        """The class's best rule, or that of a `term` given by ID or name, with its genes. It needs the forest."""
        analysis, label = self._class(group, label)
        analysis = self._trained(analysis.group)
        if term is None:
            rules = best_rules(analysis, label)
        else:
            rules = short_rules(analysis, label, int(_leads(analysis, label, term)["feature"].iloc[0]))
        if not rules:
            raise InputError(no_best_rule(label))
        return _unframed(rule_figure(analysis, label, rules[0]))

    def tree(self, label: str | None = None, *, group: str | None = None) -> Drawing:
        """One small tree that sums up the forest for a class. It needs the forest."""
        analysis, label = self._class(group, label)
        return _unframed(summary_figure(self._trained(analysis.group), label))

    def _group(self, name: str | None) -> Analysis:
        groups = self._analysis.groups
        if name is None and len(groups) > 1:
            raise InputError(f"Choose a group with group=. The groups are {some(groups, 12)}.")
        return self._analysis if name is None else self._analysis.of_group(str(name))

    def _class(self, group: str | None, label: str | None) -> tuple[Analysis, str]:
        analysis = self._group(group)
        classes = analysis.dataset.classes
        if label is not None and label not in classes:
            raise InputError(f"There is no class {label}. The classes are {some(classes, 12)}.")
        return analysis, classes[0] if label is None else label


def _unframed(diagram: str) -> Drawing:
    """A page's diagram without its buttons."""
    return Drawing(str(diagram[diagram.index("<svg") : diagram.rindex("</svg>")]) + "</svg>")


def _findings_of(analysis: Analysis) -> Findings:
    return analysis.findings or Findings(analysis.dataset)  # which says why these data have none


def _leads(analysis: Analysis, label: str, terms: Terms) -> pd.DataFrame:
    if isinstance(terms, int):
        return _findings_of(analysis).of_class(label).leads.head(terms)
    features = analysis.dataset.features.reset_index(drop=True)
    return _named(features.assign(feature=features.index), terms)


def _named(rows: pd.DataFrame, terms: str | Sequence[str]) -> pd.DataFrame:
    """The rows with these IDs or names, in the order given."""
    wanted = [terms] if isinstance(terms, str) else list(terms)
    places = {key: place for column in ("name", "term") for place, key in enumerate(rows[column])}
    if unknown := [term for term in wanted if term not in places]:
        raise InputError(f"These are not among the dataset's terms: {some(unknown)}.")
    return rows.iloc[list(dict.fromkeys(places[term] for term in wanted))]
