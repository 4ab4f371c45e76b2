"""The top terms among the ancestors that connect them, drawn as QuickGO does: roots on top, arrows to parents."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from plotly.colors import sample_colorscale

from goforest.data import Ontology
from goforest.data.term_sources import GO, REACTOME, source_of
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.figures.diagrams.svg import Box, LegendItem, Line, draw
from goforest.figures.html.columns import members_cell
from goforest.figures.html.markup import html, joined, number, probability, term_tags
from goforest.figures.rankings import SCORE, Axis
from goforest.figures.style import SCORE_SCALE

MAX_NODES = 81  # with more boxes than this, the lines cannot be followed
FEW_NODES = 30  # so many can be arranged to fit the width of a screen
_PAGES = {
    GO: ("QuickGO", "https://www.ebi.ac.uk/QuickGO/term/"),
    REACTOME: ("Reactome", "https://reactome.org/content/detail/"),
}
LINES = {
    "is_a": (Line(arrow=True), "is a"),
    "part_of": (Line("#1f6fd1", arrow=True), "part of"),
    "through": (Line("#7d878e", "5 4", arrow=True), "through terms not shown"),
    "replaced_by": (Line("#b0569a", "1.5 3", 1.6, arrow=True), "replaced by"),
}


Parents = dict[str, dict[str, str]]
"""A graph: for each term, its relation to each of its parents."""


def connect(ontology: Ontology, terms: Sequence[str], max_nodes: int) -> Parents:
    """A graph of at most `max_nodes` nodes: the terms (best first), and the ancestors that say most about them.

    Those are the roots, then the ancestors at which the terms' lines meet, then the rest from the terms upward.
    A relation is "through" where terms between the two are left out.
    """
    terms = list(dict.fromkeys(terms))[:max_nodes]
    whole = _ancestry(ontology, terms)
    children: dict[str, list[str]] = defaultdict(list)
    beneath: dict[str, frozenset[str]] = {}
    height: dict[str, int] = {}
    for node in reversed(whole):
        beneath[node] = frozenset({node} & set(terms)).union(*(beneath[child] for child in children[node]))
        height[node] = 0 if node in terms else 1 + min(height[child] for child in children[node])
        for parent in whole[node]:
            children[parent].append(node)

    def priority(node: str) -> tuple[Any, ...]:
        successor = any(whole[child][node] == "replaced_by" for child in children[node])
        junction = all(beneath[child] != beneath[node] for child in children[node])
        is_root = not whole[node]
        return not is_root, not successor, not junction, height[node], -len(beneath[node]), node

    ancestors = sorted(set(whole) - set(terms), key=priority)
    return _skip_others(whole, terms + ancestors[: max_nodes - len(terms)])


def _ancestry(ontology: Ontology, terms: list[str]) -> Parents:
    """The terms and all their ancestors, each after its parents."""
    known: Parents = defaultdict(dict)
    # is_a comes last, so that it replaces any other relation between the same terms.
    edges = ontology.around(terms).edges.sort_values("relation", ascending=False)
    for child, parent, relation in edges[["child", "parent", "relation"]].to_numpy():
        known[child][parent] = relation
    for term in terms:
        known[term] |= dict.fromkeys(ontology.replacements(term), "replaced_by")
    graph: Parents = {}

    def climb(node: str, way: set[str]) -> None:
        if node not in graph:
            # A user's ontology may have cycles, so no step leads back to a term on the way here.
            parents = {parent: relation for parent, relation in known[node].items() if parent not in way}
            for parent in parents:
                climb(parent, way | {parent})
            graph[node] = parents

    for term in terms:
        climb(term, {term})
    return graph


def _skip_others(whole: Parents, kept: list[str]) -> Parents:
    above: dict[str, set[str]] = {}  # each term's ancestors among those kept
    for node, parents in whole.items():
        above[node] = set(parents).intersection(kept).union(*(above[parent] for parent in parents))
    graph: Parents = {}
    for node in kept:
        nearest = above[node].difference(*(above[ancestor] for ancestor in above[node]))
        linked = nearest | above[node].intersection(whole[node])
        graph[node] = {upper: whole[node].get(upper, "through") for upper in sorted(linked)}
    return graph


def go_graph(
    ontology: Ontology,
    rankings: pd.DataFrame,
    top: Sequence[str],
    *,
    axis: Axis = SCORE,
    selected: str | None = None,
    max_nodes: int = 22,
    name: str = "go-graph",
    hint: str = "",
) -> Markup:
    """`rankings` are one class's. The `top` terms are coloured by `axis`, and `selected` is outlined.

    `max_nodes` counts the top terms and their ancestors. All the top terms are drawn, even if they are more.
    """
    max_nodes = max(len(top), min(max_nodes, MAX_NODES - 1))
    graph = connect(ontology, top, max_nodes)
    if selected and selected not in graph:  # otherwise a click on a box would rearrange the graph
        graph = connect(ontology, [selected, *top], max_nodes + 1)
    rows = rankings[rankings["term"].isin(list(graph))].set_index("term").to_dict("index")
    known = ontology.terms.reindex(list(graph)).dropna(subset="name").to_dict("index")
    # A theme's lead has no score if no rule used it.
    values = [rows[term][axis.value] for term in top if term in graph and pd.notna(rows[term][axis.value])]
    low, high = min(values, default=0), max(values, default=0)
    boxes = []
    for term in graph:
        row = known.get(term, {}) | rows.get(term, {})
        heat = None
        if term in top:
            heat = np.nan_to_num((row[axis.value] - low) / (high - low)) if high > low else 1.0
        boxes.append(_box(term, row, axis, heat)._replace(selected=term == selected))
    relations = {(upper, lower): relation for lower in graph for upper, relation in graph[lower].items()}
    scale = f"top terms: {axis.short_title} {low:{axis.spec}} to {high:{axis.spec}}"
    legend: list[LegendItem] = [(SCORE_SCALE, scale), (Box("", "", ""), "other terms")] if top else []
    if any(box.dashed for box in boxes):
        legend.append((Box("", "", "", dashed=True), "retired by GO"))
    legend += [LINES[relation] for relation in LINES if relation in relations.values()]
    if any("★" in box.foot for box in boxes):
        legend.append(([], f"★ FDR at most {FDR_LEVEL}"))
    lines = {link: LINES[relation][0] for link, relation in relations.items()}
    per_layer = (6, 5, 4) if len(boxes) <= FEW_NODES else (round(len(boxes) ** 0.5),)
    return draw(boxes, lines, legend, name, per_layer, hint)


def _box(term: str, row: Mapping[str, Any], axis: Axis, heat: float | None) -> Box:
    """`heat` is a top term's place on the colour scale, from 0 to 1."""
    retired, title = bool(row.get("retired", row.get("obsolete"))), axis.short_title
    remark = (
        "retired" if retired else f"theme {row['theme']}" if pd.notna(row.get("theme")) else row.get("aspect")
    )
    head = " · ".join(filter(None, [term, remark])) if retired or heat is not None else ""
    value = number(row.get(axis.value), axis.spec)
    fdr = f" · FDR {probability(row['fdr'])}" if pd.notna(row.get("fdr")) else ""
    tip = f"{term} {row.get('name', '')}" + (f"\n{title} {value}{fdr}" if axis.value in row else "")
    if row.get("members"):
        tip += f"\n{members_cell(row).striptags()}"
    box = Box(term, head, row.get("name") or term, tip=tip, pick=term, dashed=retired)
    if heat is None:
        return box
    star = "★ " if row.get("fdr", 1) <= FDR_LEVEL else ""
    foot = star + (value + fdr if fdr else f"{title} {value}")
    return box._replace(
        foot=foot, fill=sample_colorscale(SCORE_SCALE, float(heat))[0], ink="#fff" if heat > 0.75 else "#111"
    )


def go_terms(rankings: pd.DataFrame) -> pd.DataFrame:
    """The rows whose feature has a place in the graph: the terms of GO, and the pathways of Reactome."""
    return rankings[source_of(rankings["term"]).isin(list(_PAGES))]


def term_card(term: Mapping[str, Any], ontology: Ontology) -> Markup:
    """A term's name and definition, whether GO has retired it, and its page in QuickGO or Reactome."""
    parts = [html("<h3>{} {}</h3>", term["name"] or term["term"], term_tags(term))]
    if term.get("retired"):
        successors = [
            f"{ontology.terms.loc[new, 'name']} ({new})" for new in ontology.replacements(term["term"])
        ]
        fate = f"It is replaced by {', '.join(successors)}." if successors else "No replacement is known."
        parts.append(html("<p><b>GO had retired this term by release {}.</b> {}</p>", ontology.release, fate))
    definition, link = term.get("definition") or "", Markup()
    source = source_of(pd.Series([term["term"]])).item()
    if source == GO:
        definition = definition or "This copy of GO has no definition of it."
    if source in _PAGES:
        anchor = '<a href="{2}{0}" target="_blank" rel="noreferrer">{0} in {1}</a>'
        link = html(anchor, term["term"], *_PAGES[source])
    return joined([*parts, html("<p>{} {}</p>", definition, link)])
