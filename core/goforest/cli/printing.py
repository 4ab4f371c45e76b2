"""Datasets and their findings on a terminal."""

import shutil
import textwrap
from collections.abc import Mapping

import click
import pandas as pd

from goforest.cli.shared import FINDINGS_FILE
from goforest.data import Dataset
from goforest.data.members import SEPARATOR
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.findings import ClassFindings, Findings
from goforest.figures.html.markup import probability
from goforest.phrases import count, some
from goforest.report.data import describe_dataset, describe_groups, describe_sources, input_warnings

THEMES, THEMES_OF_A_GROUP, GENES = 10, 5, 10  # how many are printed
WIDEST = 110


def print_dataset(dataset: Dataset) -> None:
    """Its size, its sources and its warnings."""
    size = describe_groups(dataset.groups) if dataset.groups else describe_dataset(dataset)
    click.echo(f"{dataset.name}: {size}\n{describe_sources(dataset)}")
    for warning in input_warnings(dataset):
        click.echo(f"Warning: {warning}", err=True)


def print_group(name: str) -> None:
    """A heading, if the input has several groups."""
    if name:
        click.secho(f"\n== Group {name} ==", bold=True)


def print_findings(by_group: Mapping[str, Findings], with_background: bool) -> None:
    for group, findings in by_group.items():
        print_group(group)
        dataset = findings.dataset
        for label in dataset.classes if with_background else dataset.foreground:
            _print_class(findings.of_class(label), dataset, THEMES_OF_A_GROUP if group else THEMES)


def print_members(members: str, indent: int) -> None:
    _print_wrapped(some(members.split(SEPARATOR), GENES), indent, fg="cyan")


def _print_class(found: ClassFindings, dataset: Dataset, limit: int) -> None:
    leads, meaning = found.leads, dataset.class_names.get(found.label)
    title = click.style(f"Class {found.label}{f' ({meaning})' if meaning else ''}", bold=True)
    click.echo(f"\n{title}: {count(len(found.genes), 'gene')}", nl=False)
    if leads.empty:
        click.echo(f". No term passes at an FDR of {FDR_LEVEL:.0%}.")
        _print_advice(found.nearest)
        return
    click.echo(
        f", {count(len(found.terms), 'significant term')} in {count(len(leads), 'theme')}. "
        f"{count(len(found.unexplained), 'gene is', 'genes are')} in no theme."
    )
    for lead in leads.head(limit).to_dict("records"):
        name = lead["name"] or lead["term"]
        term = "" if name.startswith(lead["term"]) else click.style(f"  {lead['term']}", dim=True)
        click.echo(f"\n{lead['theme']:3}  {click.style(name, bold=True)}{term}")
        expected = "under 0.1" if lead["expected"] < 0.1 else f"{lead['expected']:,.1f}"
        click.echo(
            f"     {lead['annotated_in_class']:,} of its {lead['annotated']:,} genes ({expected} expected), "
            f"FDR {probability(lead['fdr'])}"
        )
        print_members(lead["members"], 5)
        if also := found.also[lead["theme"]]:
            _print_wrapped(f"Also: {'; '.join(also)}", 5, dim=True)
    if len(leads) > limit:
        click.echo(f"\n     {FINDINGS_FILE} has {count(len(leads) - limit, 'more theme')}.")
    if weaker := found.weaker:
        click.echo()
        _print_wrapped(f"Significant, but too weak for a theme: {weaker}", 5, dim=True)


def _print_advice(nearest: pd.DataFrame) -> None:
    for term in nearest.head(1).to_dict("records"):
        _print_wrapped(f"The nearest is {term['name'] or term['term']}, at {probability(term['fdr'])}.", 5)
    _print_wrapped("More genes may help: try a laxer threshold, or a score for every gene.", 5)


def _print_wrapped(text: str, indent: int, *, fg: str | None = None, dim: bool = False) -> None:
    width = max(40, min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST)) - indent
    lines = textwrap.fill(text, width, break_on_hyphens=False)
    click.secho(textwrap.indent(lines, " " * indent), fg=fg, dim=dim)
