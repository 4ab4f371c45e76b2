"""The top terms among the ancestors that connect them, drawn as QuickGO does: roots on top, arrows to parents."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import networkx as nx
import pandas as pd
from markupsafe import Markup
from plotly.colors import sample_colorscale

from goforest.data import Ontology
from goforest.figures.diagrams.svg import Box, LegendItem, Line, draw
from goforest.figures.html.markup import html, joined, number, probability, term_tags
from goforest.figures.style import FDR_LEVEL, SCORE_SCALE
from goforest.io.text import GO_ID

MAX_NODES = 80
LINES = {
    "is_a": (Line(arrow=True), "is a"),
    "part_of": (Line("#1f6fd1", arrow=True), "part of"),
    "through": (Line("#7d878e", "5 4", arrow=True), "through terms not shown"),
    "replaced_by": (Line("#b0569a", "1.5 3", 1.6, arrow=True), "replaced by"),
}
MEASURES = {"score": ("score", ".3f"), "ipm": ("IPM", ".3%")}


def connect(ontology: Ontology, terms: Sequence[str], max_nodes: int) -> nx.DiGraph:
    """A graph of at most `max_nodes` nodes: the terms (best first), and the ancestors that say most about them.

    Those are the roots, then the ancestors at which the terms' lines meet, then the rest from the terms upward.
    Edges run from parent to child; `relation` is "through" where terms between them are left out.
    """
    terms = list(dict.fromkeys(terms))[:max_nodes]
    whole = _ancestry(ontology, terms)
    beneath: dict[str, frozenset[str]] = {}
    height: dict[str, int] = {}
    for node in reversed(list(nx.topological_sort(whole))):
        beneath[node] = frozenset({node} & set(terms)).union(*(beneath[child] for child in whole[node]))
        height[node] = 0 if node in terms else 1 + min(height[child] for child in whole[node])

    def priority(node: str) -> tuple[Any, ...]:
        successor = any(edge["relation"] == "replaced_by" for edge in whole[node].values())
        junction = all(beneath[child] != beneath[node] for child in whole[node])
        return (
            bool(whole.in_degree(node)),
            not successor,
            not junction,
            height[node],
            -len(beneath[node]),
            node,
        )

    ancestors = sorted(set(whole) - set(terms), key=priority)
    return _skip_others(whole, terms + ancestors[: max_nodes - len(terms)])


def _ancestry(ontology: Ontology, terms: list[str]) -> nx.DiGraph:
    graph = nx.DiGraph()
    graph.add_nodes_from(terms)
    edges = ontology.around(terms).edges.sort_values(
        "relation", ascending=False
    )  # is_a last, so that it wins
    graph.add_edges_from(
        (parent, child, {"relation": relation})
        for child, parent, relation in edges[["child", "parent", "relation"]].to_numpy()
    )
    graph.add_edges_from(
        ((new, term) for term in terms for new in ontology.replacements(term) if new != term),
        relation="replaced_by",
    )
    while not nx.is_directed_acyclic_graph(graph):  # a user's ontology may have cycles
        graph.remove_edge(*nx.find_cycle(graph)[-1])
    return graph.subgraph(set(terms).union(*(nx.ancestors(graph, term) for term in terms))).copy()


def _skip_others(whole: nx.DiGraph, kept: list[str]) -> nx.DiGraph:
    reach = nx.transitive_reduction(nx.transitive_closure_dag(whole).subgraph(kept))
    graph = nx.DiGraph()
    graph.add_nodes_from(kept)
    graph.add_edges_from(sorted(reach.edges), relation="through")
    graph.add_edges_from(sorted(whole.subgraph(kept).edges(data=True)))
    return graph


def go_graph(
    ontology: Ontology,
    rankings: pd.DataFrame,
    top: Sequence[str],
    *,
    measure: str = "score",
    selected: str | None = None,
    max_nodes: int = 22,
    name: str = "go-graph",
) -> Markup:
    """`rankings` are one class's. The `top` terms are coloured by `measure`, and `selected` is outlined."""
    graph = connect(ontology, top, min(max_nodes, MAX_NODES))
    if selected and selected not in graph:  # otherwise a click on a box would rearrange the graph
        graph = connect(ontology, [selected, *top], min(max_nodes, MAX_NODES))
    rows = rankings[rankings["term"].isin(list(graph))].set_index("term").to_dict("index")
    known = ontology.terms.reindex(list(graph)).dropna(subset="name").to_dict("index")
    values = [rows[term][measure] for term in top if term in graph]
    low, high, (title, spec) = min(values, default=0), max(values, default=0), MEASURES[measure]
    boxes = []
    for term in graph:
        row = known.get(term, {}) | rows.get(term, {})
        heat = None if term not in top else (row[measure] - low) / (high - low) if high > low else 1.0
        boxes.append(_box(term, row, measure, heat)._replace(selected=term == selected))
    relations = {(upper, lower): relation for upper, lower, relation in graph.edges(data="relation")}
    legend: list[LegendItem] = [
        (SCORE_SCALE, f"top terms: {title} {low:{spec}} to {high:{spec}}"),
        (Box("", "", ""), "other terms"),
    ]
    legend += [(Box("", "", "", dashed=True), "retired by GO")] * any(box.dashed for box in boxes)
    legend += [LINES[relation] for relation in LINES if relation in relations.values()]
    legend += [([], f"★ FDR at most {FDR_LEVEL}")] * any("★" in box.foot for box in boxes)
    lines = {link: LINES[relation][0] for link, relation in relations.items()}
    return draw(boxes, lines, legend, name, per_layer=max(6, round(1.25 * len(boxes) ** 0.5)))


def _box(term: str, row: Mapping[str, Any], measure: str, heat: float | None) -> Box:
    """`heat` is a top term's place on the colour scale, from 0 to 1."""
    retired, (title, spec) = bool(row.get("retired", row.get("obsolete"))), MEASURES[measure]
    head = " · ".join(filter(None, [term, row.get("aspect"), "retired" * retired]))
    value = number(row.get(measure), spec)
    fdr = f" · FDR {probability(row['fdr'])}" if pd.notna(row.get("fdr")) else ""
    tip = f"{term} {row.get('name', '')}" + f"\n{title} {value}{fdr}" * (measure in row)
    box = Box(term, head, row.get("name", ""), tip=tip, pick=term, dashed=retired)
    if heat is None:
        return box
    foot = "★ " * (row.get("fdr", 1) <= FDR_LEVEL) + (value + fdr if fdr else f"{title} {value}")
    return box._replace(
        foot=foot, fill=sample_colorscale(SCORE_SCALE, heat)[0], ink="#fff" if heat > 0.75 else "#111"
    )


def go_terms(rankings: pd.DataFrame) -> pd.DataFrame:
    """The rows whose feature is a GO term."""
    return rankings[rankings["term"].str.fullmatch(GO_ID)]


def term_card(term: Mapping[str, Any], ontology: Ontology) -> Markup:
    """A term's name and definition, whether GO has retired it, and its QuickGO page."""
    parts = [html("<h3>{} {}</h3>", term["name"] or term["term"], term_tags(term))]
    if term.get("retired"):
        successors = [
            f"{ontology.terms.loc[new, 'name']} ({new})" for new in ontology.replacements(term["term"])
        ]
        fate = f"It is replaced by {', '.join(successors)}." if successors else "No replacement is known."
        parts.append(html("<p><b>GO had retired this term by release {}.</b> {}</p>", ontology.release, fate))
    link = (
        '<a href="https://www.ebi.ac.uk/QuickGO/term/{0}" target="_blank" rel="noreferrer">{0} in QuickGO</a>'
    )
    is_go = re.fullmatch(GO_ID, term["term"])
    return joined(
        [
            *parts,
            html(
                "<p>{} {}</p>",
                term.get("definition") or ("This copy of GO has no definition of it." if is_go else ""),
                html(link, term["term"]) if is_go else "",
            ),
        ]
    )
