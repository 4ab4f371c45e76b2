"""Which themes several groups share, and which are particular to one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from goforest.data.members import SEPARATOR
from goforest.enrichment.findings import Findings

SAME_GENES = 0.6  # Jaccard, of two terms' genes in a class
SAME_SIZE = 0.5  # the smaller term's size, as a share of the larger's
USUAL_ROWS, FEWEST, MOST = 27, 2, 8


class ComparedTerm(NamedTuple):
    """A lead of some group, and the same term wherever it is significant.

    Each is a row of `ClassFindings.terms`, with its theme's `lead_term` and `lead_name`.
    `alike` names other groups' leads that it stands for.
    """

    lead: dict[Any, Any]
    results: list[dict[Any, Any]]
    alike: list[str]


def usual_themes(groups: Mapping[str, Findings]) -> int:
    """How many themes of each class about fill a screen."""
    n_classes = sum(
        not findings.of_class(label).terms.empty
        for findings in groups.values()
        for label in findings.dataset.foreground
    )
    return min(MOST, max(FEWEST, USUAL_ROWS // max(n_classes, 1)))


def compare_groups(groups: Mapping[str, Findings], per_class: int) -> list[ComparedTerm]:
    """The strongest themes of every group's classes, in the order of the groups that they are strongest in."""
    classes = [
        _with_leads(findings.of_class(label).terms).assign(group=name)
        for name, findings in groups.items()
        for label in findings.dataset.foreground
    ]
    terms = pd.concat(classes, ignore_index=True)
    leads = terms[(terms["lead"] == 1) & (terms["theme"] <= per_class)]
    results: dict[str, list[dict[Any, Any]]] = {}
    for result in terms[terms["term"].isin(leads["term"])].to_dict("records"):
        results.setdefault(result["term"], []).append(result)
    rows: dict[int, ComparedTerm] = {}
    leads = leads.sort_values("p", kind="stable")
    for place, lead in zip(leads.index, leads.to_dict("records"), strict=True):
        if any(row.lead["term"] == lead["term"] for row in rows.values()):
            continue
        twin = next((row for row in rows.values() if any(_repeats(lead, one) for one in row.results)), None)
        if twin is None:
            rows[place] = ComparedTerm(lead, results[lead["term"]], [])
        elif lead["name"] not in twin.alike:
            twin.alike.append(lead["name"])
    return [rows[place] for place in sorted(rows)]


def _with_leads(terms: pd.DataFrame) -> pd.DataFrame:
    terms = terms.assign(name=terms["name"].where(terms["name"] != "", terms["term"]))
    leads = terms[terms["lead"] == 1].set_index("theme")[["term", "name"]]
    return terms.join(leads.add_prefix("lead_"), on="theme")


def _repeats(lead: Mapping[Any, Any], other: Mapping[Any, Any]) -> bool:
    """Whether another term is in this very theme, and is nearly the same as its lead."""
    if any(lead[part] != other[part] for part in ("group", "class", "theme")):
        return False
    genes, others = (set(term["members"].split(SEPARATOR)) for term in (lead, other))
    smaller, larger = sorted(term["annotated"] for term in (lead, other))
    return len(genes & others) >= SAME_GENES * len(genes | others) and smaller >= SAME_SIZE * larger
