"""Rules as people read them: a sentence, a path with the class mix at each step, and the tree around it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from goforest.explain.paths import Condition, Node, RulePath, branches, without_implied
from goforest.figures.diagrams.svg import Box, LegendItem, Line, draw
from goforest.figures.html.markup import class_chip, html, joined, mix_bar
from goforest.figures.html.tables import Column, Row
from goforest.figures.rules.words import bound
from goforest.figures.style import ACCENT, GREY
from goforest.phrases import Nouns

NAMED_ABSENCES = 3  # a sentence only counts them if there are more
COUNTED_CLASSES = 4  # the counts of more classes than this do not fit in a cell


def _listed(parts: Sequence[str]) -> Markup:
    return joined([joined(parts[:-1], ", "), parts[-1]] if len(parts) > 1 else parts, " and ")


def _is_absence(path: RulePath, condition: Condition) -> bool:
    return not condition.above and bool(path.fitted.matrix.is_term[condition.feature])


def _answer(yes: bool, nouns: Nouns) -> str:
    if nouns.is_go:
        return "annotated" if yes else "not annotated"
    return "yes" if yes else "no"


def sentence(
    path: RulePath, names: Sequence[str], colours: Mapping[str, str], nouns: Nouns, subject: int | None = None
) -> Markup:
    """A rule with its implied conditions dropped and its absences folded away. `subject` is a term to name first."""
    conditions = without_implied(path.fitted.matrix, path.conditions, subject)
    is_term = path.fitted.matrix.is_term
    present = sorted(
        (c.feature for c in conditions if c.above and is_term[c.feature]), key=lambda f: f != subject
    )
    absent = [names[c.feature] for c in conditions if _is_absence(path, c)]
    has, lacks = ("is annotated with", "is not annotated with") if nouns.is_go else ("has", "does not have")
    clauses = []
    if present:
        clauses.append(html("it {} {}", has, _listed([html("<b>{}</b>", names[f]) for f in present])))
    for feature in dict.fromkeys(c.feature for c in conditions if not is_term[c.feature]):
        bounds = sorted(bound(c) for c in conditions if c.feature == feature)
        clauses.append(html("its <b>{}</b> is {}", names[feature], " and ".join(bounds)))
    if absent:
        others = " or ".join(absent)
        if len(absent) > NAMED_ABSENCES:
            others = (
                f"{'' if nouns.is_go else 'any of '}{len(absent)} {'other ' if present else ''}{nouns.terms}"
            )
        clauses.append(
            html('<span class="soft" title="{}">it {} {}</span>', "\n".join(absent), lacks, others)
        )
    label = str(path.fitted.classes[path.predicted])
    text = html("In full: a {} is predicted to be <b>{}</b>", nouns.gene, class_chip(label, colours[label]))
    if clauses:
        text += " if " + joined(clauses, ", and ")
    return html('<p class="sentence">{}.</p>', text)


def path_steps(
    path: RulePath, names: Sequence[str], terms: Sequence[str], nouns: Nouns, *, fold: bool
) -> pd.DataFrame:
    """A row for the root and for each condition, with the genes left after it. `fold` joins runs of absences."""
    rows: list[dict[str, Any]] = [{"step": 0, "answer": "", "condition": f"All {nouns.genes}", "term": None}]
    nodes, run = [path.nodes[0]], 0
    for step, (condition, node) in enumerate(zip(path.conditions, path.nodes[1:], strict=True), 1):
        run = run + 1 if _is_absence(path, condition) else 0
        feature = condition.feature
        answer = _answer(condition.above, nouns) if path.fitted.matrix.is_term[feature] else bound(condition)
        row = {"step": step, "answer": answer, "condition": names[feature], "term": terms[feature]}
        if fold and run > 1:
            rows[-1], nodes[-1] = row | {"condition": f"{run} {nouns.terms}", "term": None}, node
        else:
            rows.append(row)
            nodes.append(node)
    table = pd.DataFrame(rows)
    for prefix, count in (("in_bag", path.in_bag), ("out_of_bag", path.out_of_bag)):
        table[[f"{prefix}_{label}" for label in path.fitted.classes]] = [count(node) for node in nodes]
    return table


def step_columns(colours: Mapping[str, str], nouns: Nouns) -> dict[str, Column]:
    """How to show `path_steps`."""

    def condition(row: Row) -> Markup:
        if row["answer"] == _answer(False, nouns):
            return html('<span class="soft">{}<small>{}</small></span>', row["condition"], row["answer"])
        return html("<b>{}</b><small>{}</small>", row["condition"], row["answer"])

    each_class = len(colours) <= COUNTED_CLASSES

    def mix(prefix: str, label: str, help: str) -> Column:
        def cell(row: Row) -> Markup:
            counts = {name: row[f"{prefix}_{name}"] for name in colours}
            shown = counts.values() if each_class else [sum(counts.values())]
            return html("{}<small>{}</small>", mix_bar(counts, colours), " / ".join(f"{n:,}" for n in shown))

        order = f" Counts are in the order {' / '.join(colours)}." if each_class else ""
        return Column(label, f"{help}, this far down.{order}", cell, numeric=True)

    caveat = " Not annotated only means that there is no evidence." if nouns.is_go else ""
    return {
        "step": Column("Step", "How many conditions lie between the root and here.", ","),
        "condition": Column("Condition", f"What a {nouns.gene} must be to go on.{caveat}", condition),
        "in_bag": mix("in_bag", "Learnt from", "In-bag: the classes of the sample that the tree grew on"),
        "out_of_bag": mix(
            "out_of_bag", "Tested on", f"Out-of-bag: the classes of the {nouns.genes} that the tree never saw"
        ),
    }


def tree_diagram(
    path: RulePath,
    names: Sequence[str],
    terms: Sequence[str],
    colours: Mapping[str, str],
    *,
    first_step: int,
    depth: int,
    name: str = "tree",
) -> Markup:
    """The tree from one node of a rule's path down to a depth, with the path marked. A click reports a term."""
    fitted = path.fitted
    boxes: list[Box] = []
    lines: dict[tuple[str, str], Line] = {}

    def add(node: Node, levels: int) -> str:
        counts = dict(zip(fitted.classes.tolist(), path.in_bag(node).tolist(), strict=True))
        mix = [(colours[label], counts[label]) for label in colours]
        tip = ", ".join(f"{label}: {counts[label]}" for label in colours)
        box, children = Box(str(tuple(node)), "", "", mix=mix, tip=f"In-bag: {tip}"), branches(fitted, node)
        if not children:
            best, seen = int(path.in_bag(node).argmax()), path.out_of_bag(node)
            foot = f"{seen[best]:,} of {seen.sum():,} right" if seen.any() else "not tested"
            text = f"Predict {fitted.classes[best]}"
            boxes.append(box._replace(text=text, foot=foot, fill="#eef2f1", selected=node == path.nodes[-1]))
            return box.id
        feature = children[0][0].feature
        question = names[feature] + ("" if fitted.matrix.is_term[feature] else f" {bound(children[0][0])}")
        more = "" if levels else f"{node.n_leaves:,} leaves below"
        boxes.append(box._replace(text=f"{question}?", foot=more, pick=terms[feature], dashed=not levels))
        for condition, child in children if levels else ():
            line = Line(ACCENT, width=3) if child in path.nodes else Line(GREY)
            lines[box.id, add(child, levels - 1)] = line._replace(label="yes" if condition.above else "no")
        return box.id

    add(path.nodes[first_step], depth)
    legend: list[LegendItem] = [(Line(ACCENT, width=3), "this rule")]
    legend += [([colour], label) for label, colour in colours.items()]
    return draw(boxes, lines, [*legend, ([], "Bars: the sample that the tree grew on")], name)
