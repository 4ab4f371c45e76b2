"""Small pieces of HTML for the pages and the report. Every value put into them is escaped."""

from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import Any

import pandas as pd
from markupsafe import Markup

MISSING = "–"


def asset(name: str) -> str:
    return (files("goforest.figures") / "assets" / name).read_text(encoding="utf-8")


def html(template: str, *values: Any) -> Markup:
    """Fill the `{}` of a trusted template with values, escaped unless they are Markup already."""
    return Markup(template).format(*values)


def joined(parts: Iterable[Any], between: str = "") -> Markup:
    return Markup(between).join(parts)


def number(value: Any, spec: str = ",") -> str:
    """A number in a format such as `,` or `.2f`; a dash if it is undefined."""
    if pd.isna(value):
        return MISSING
    return format(int(value) if spec == "," else value, spec)


def probability(value: Any) -> str:
    """A p-value or an FDR."""
    return number(value, ".3f" if pd.isna(value) or value >= 0.001 else ".4f" if value >= 0.0001 else ".0e")


def percent(chance: float) -> str:
    """A predicted probability, which is never shown as certain."""
    if not 0.001 <= chance <= 0.99:
        return "<0.1%" if chance < 0.001 else ">99%"
    return format(chance, ".1%" if chance < 0.095 else ".0%")


def class_chip(label: str, colour: str) -> Markup:
    chip = html('<span class="dot" style="background:{}"></span>{}', colour, label)
    # A narrow cell would break the line between the dot and a one-word name.
    return html('<span style="white-space:nowrap">{}</span>', chip) if len(label) <= 12 else chip


def mix_bar(shares: Mapping[str, float], colours: Mapping[str, str], spec: str = ",") -> Markup:
    """A bar divided among classes, in the order of `colours`."""
    parts = (
        html('<i style="flex:{};background:{}"></i>', 1000 * float(shares[c]), colours[c]) for c in colours
    )
    tip = ", ".join(f"{label}: {number(shares[label], spec)}" for label in colours)
    return html('<div class="mix" title="{}">{}</div>', tip, joined(parts))


def separate_id(row: Mapping[str, Any]) -> str:
    """A feature's ID, to show beside its name; nothing if the name holds it, or if there is no name."""
    return row["term"] if row["name"] and not row["name"].startswith(row["term"]) else ""


def term_tags(row: Mapping[str, Any]) -> Markup:
    """A term's source and aspect, and whether it is retired."""
    known = [row[part] for part in ("source", "aspect") if pd.notna(row.get(part)) and row[part]]
    tags = [html('<span class="tag">{}</span>', " ".join(known))] if known else []
    if row.get("retired"):
        tags.append(
            Markup('<span class="tag" title="GO has made this term obsolete or merged it.">retired</span>')
        )
    return joined(tags, " ")


def facts(items: Iterable[tuple[str, str, str, str]]) -> Markup:
    """A row of figures, each a label, a value, a remark and its help."""
    template = '<div title="{3}"><small>{0}</small><b>{1}</b><small>{2}</small></div>'
    return html('<div class="facts">{}</div>', joined(html(template, *item) for item in items))
