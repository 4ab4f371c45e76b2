"""Rules as people read them: a sentence, a path with the class mix at each step, and the tree around it."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from goforest.explain.paths import Condition, Node, RulePath, branches, without_implied
from goforest.figures.diagrams.svg import Box, LegendItem, Line, draw
from goforest.figures.html.markup import class_chip, html, joined, mix_bar
from goforest.figures.html.tables import Column, Row
from goforest.figures.style import ACCENT, GREY
from goforest.words import Words

NAMED_ABSENCES = 3  # a sentence only counts them if there are more
_YES, _NO = "[annotated|yes]", "[not annotated|no]"


def _listed(parts: Sequence[str]) -> Markup:
    return joined([joined(parts[:-1], ", "), parts[-1]] if len(parts) > 1 else parts, " and ")


def _is_absence(path: RulePath, condition: Condition) -> bool:
    return not condition.above and bool(path.fitted.matrix.numeric_index[condition.feature] < 0)


def _bound(condition: Condition) -> str:
    return f"{'above' if condition.above else 'at most'} {condition.threshold:.6g}"


def sentence(
    path: RulePath, names: Sequence[str], colours: Mapping[str, str], say: Words, subject: int | None = None
) -> Markup:
    """A rule with its implied conditions dropped and its absences folded away. `subject` is a term to name first."""
    conditions, is_term = (
        without_implied(path.fitted.matrix, path.conditions, subject),
        path.fitted.matrix.is_term,
    )
    present = sorted(
        (c.feature for c in conditions if c.above and is_term[c.feature]), key=lambda f: f != subject
    )
    absent = [names[c.feature] for c in conditions if _is_absence(path, c)]
    clauses = (
        [html(say("it [is annotated with|has] {}"), _listed([html("<b>{}</b>", names[f]) for f in present]))]
        if present
        else []
    )
    for feature in dict.fromkeys(c.feature for c in conditions if not is_term[c.feature]):
        bounds = sorted(_bound(c) for c in conditions if c.feature == feature)
        clauses.append(html("its <b>{}</b> is {}", names[feature], " and ".join(bounds)))
    if absent:
        others = (
            say("[|any of ]{} {}terms", len(absent), "other " * bool(present))
            if len(absent) > NAMED_ABSENCES
            else " or ".join(absent)
        )
        clauses.append(
            html(
                say('<span class="soft" title="{}">it [is not annotated with|does not have] {}</span>'),
                "\n".join(absent),
                others,
            )
        )
    label = str(path.fitted.classes[path.predicted])
    prediction = html(say("A gene is predicted to be <b>{}</b>"), class_chip(label, colours[label]))
    return html(
        '<p class="sentence">{}{}{}.</p>', prediction, " if " * bool(clauses), joined(clauses, ", and ")
    )


def path_steps(
    path: RulePath, names: Sequence[str], terms: Sequence[str], say: Words, *, fold: bool
) -> pd.DataFrame:
    """A row for the root and for each condition, with the genes left after it. `fold` joins runs of absences."""
    rows: list[dict[str, Any]] = [{"step": 0, "answer": "", "condition": say("All genes"), "term": None}]
    nodes, run = [path.nodes[0]], 0
    for step, (condition, node) in enumerate(zip(path.conditions, path.nodes[1:], strict=True), 1):
        run = run + 1 if _is_absence(path, condition) else 0
        is_term = path.fitted.matrix.numeric_index[condition.feature] < 0
        answer = say(_YES if condition.above else _NO) if is_term else _bound(condition)
        row = {
            "step": step,
            "answer": answer,
            "condition": names[condition.feature],
            "term": terms[condition.feature],
        }
        if fold and run > 1:
            rows[-1], nodes[-1] = row | {"condition": say(f"{run} terms"), "term": None}, node
        else:
            rows.append(row)
            nodes.append(node)
    table = pd.DataFrame(rows)
    for prefix, count in (("in_bag", path.in_bag), ("out_of_bag", path.out_of_bag)):
        table[[f"{prefix}_{label}" for label in path.fitted.classes]] = [count(node) for node in nodes]
    return table


def step_columns(colours: Mapping[str, str], say: Words) -> dict[str, Column]:
    """How to show `path_steps`."""

    def condition(row: Row) -> Markup:
        template = (
            '<span class="soft">{}<small>{}</small></span>'
            if row["answer"] == say(_NO)
            else "<b>{}</b><small>{}</small>"
        )
        return html(template, row["condition"], row["answer"])

    def mix(prefix: str) -> Any:
        def cell(row: Row) -> Markup:
            counts = {label: row[f"{prefix}_{label}"] for label in colours}
            shown = [f"{n:,}" for n in counts.values()] if len(counts) <= 4 else [f"{sum(counts.values()):,}"]
            return html("{}<small>{}</small>", mix_bar(counts, colours), " / ".join(shown))

        return cell

    order = f" Counts are in the order {' / '.join(colours)}." if len(colours) <= 4 else ""
    return {
        "step": Column("Step", "How many conditions lie between the root and here.", ","),
        "condition": Column(
            "Condition",
            "What a gene must be to go on.[ Not annotated only means that there is no evidence.|]",
            condition,
        ),
        "in_bag": Column(
            "Learnt from",
            say("In-bag: the classes of the sample that the tree grew on, this far down.{}", order),
            mix("in_bag"),
            True,
        ),
        "out_of_bag": Column(
            "Tested on",
            say("Out-of-bag: the classes of the genes that the tree never saw, this far down.{}", order),
            mix("out_of_bag"),
            True,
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
) -> Markup:
    """The tree from one node of a rule's path down to a depth, with the path marked. A click reports a term."""
    fitted = path.fitted
    boxes: list[Box] = []
    lines: dict[tuple[str, str], Line] = {}

    def add(node: Node, levels: int) -> str:
        counts = dict(zip(fitted.classes.tolist(), path.in_bag(node).tolist(), strict=True))
        mix, tip = (
            [(colours[label], counts[label]) for label in colours],
            ", ".join(f"{c}: {counts[c]}" for c in colours),
        )
        box, children = Box(str(tuple(node)), "", "", mix=mix, tip=f"In-bag: {tip}"), branches(fitted, node)
        if not children:
            best, seen = int(path.in_bag(node).argmax()), path.out_of_bag(node)
            foot = f"{seen[best]:,} of {seen.sum():,} right" if seen.any() else "not tested"
            boxes.append(
                box._replace(
                    text=f"Predict {fitted.classes[best]}",
                    foot=foot,
                    fill="#eef2f1",
                    selected=node == path.nodes[-1],
                )
            )
            return box.id
        feature = children[0][0].feature
        question = names[feature] + (
            "" if fitted.matrix.numeric_index[feature] < 0 else f" {_bound(children[0][0])}"
        )
        more = "" if levels else f"{node.n_leaves:,} leaves below"
        boxes.append(box._replace(text=f"{question}?", foot=more, pick=terms[feature], dashed=not levels))
        for condition, child in children if levels else ():
            line = Line(ACCENT, width=3) if child in path.nodes else Line(GREY)
            lines[box.id, add(child, levels - 1)] = line._replace(label="yes" if condition.above else "no")
        return box.id

    add(path.nodes[first_step], depth)
    legend: list[LegendItem] = [
        (Line(ACCENT, width=3), "this rule"),
        *(([colour], label) for label, colour in colours.items()),
    ]
    return draw(boxes, lines, [*legend, ([], "Bars: the sample that the tree grew on")], "tree")
