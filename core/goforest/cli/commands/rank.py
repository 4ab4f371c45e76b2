"""`goforest rank`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.data_options import data_options
from goforest.cli.shared import RANKINGS_FILE, feature_text, forest_options, out_option, progress_bars
from goforest.forest.settings import ForestSettings

if TYPE_CHECKING:
    import pandas as pd

    from goforest.analysis import Analysis
    from goforest.data import Dataset
    from goforest.phrases import Nouns

SHOWN, THEMES = 5, 10


@click.command()
@data_options
@out_option
@forest_options()
@click.option(
    "--rank-by",
    type=click.Choice(["score", "precision"]),
    default="score",
    show_default=True,
    help="The support-aware score, or the paper's raw precision.",
)
def rank(
    load_data: Callable[[], Dataset], out: Path, settings: ForestSettings, jobs: int, rank_by: str
) -> None:
    """Train a forest and rank terms by COMPACT+FV and IPM.

    Writes rankings.tsv and the saved analysis.
    """
    from goforest.analysis import train
    from goforest.analysis.warmup import start_compiling
    from goforest.cli.analysis_folder import AnalysisFolder, check_trainable
    from goforest.cli.printing import print_group
    from goforest.report.tables import of_all_groups

    start_compiling()
    dataset = load_data()
    check_trainable(dataset, settings, "Rankings")
    folder = AnalysisFolder(out, dataset)
    analysis = folder.begin(settings)
    with progress_bars() as report:
        analysis = train(analysis, n_jobs=jobs, report=report)
    tables = {name: _ranked(group.rankings_table(), rank_by) for name, group in analysis.groups.items()}
    written = folder.save(
        analysis, {RANKINGS_FILE: of_all_groups(analysis, lambda group: tables[group.group])}
    )
    for name, group in analysis.groups.items():
        print_group(name)
        for label in group.dataset.foreground:
            _print_class(group, label, tables[name][tables[name]["class"] == label])
    click.echo(written)


def _ranked(table: pd.DataFrame, rank_by: str) -> pd.DataFrame:
    if rank_by == "score":
        return table
    return table.assign(rank=table["precision_rank"]).sort_values(["class", "rank", "ipm_rank"])


def _print_class(analysis: Analysis, label: str, rows: pd.DataFrame) -> None:
    dataset, settled = analysis.dataset, analysis.trained.settled[label][0]
    shared = f"{settled.shared} of their top {settled.top} by {settled.measure}"
    click.echo(f"\nClass {label} (the forest's halves share {shared})")
    if analysis.findings:
        in_themes = rows.dropna(subset="theme").drop_duplicates("theme").sort_values("theme")
        click.echo("  The best term of each theme:" if len(in_themes) else "  No term is significant.")
        _print_top(in_themes.head(THEMES), dataset.nouns, with_members=True)
        click.echo("  The best of all terms:")
    _print_top(rows.dropna(subset="rank").head(SHOWN), dataset.nouns)
    if not dataset.is_annotated:  # a score leaves out the numeric features
        click.echo(f"  By IPM: {', '.join(rows.nsmallest(SHOWN, 'ipm_rank')['name'])}")


def _print_top(top: pd.DataFrame, nouns: Nouns, with_members: bool = False) -> None:
    from goforest.cli.printing import print_members
    from goforest.figures.html.markup import number, probability

    tested = "fdr" in top
    if len(top):
        click.echo(f"  score  precision  {nouns.genes:>5}{'     FDR' if tested else ''}  {nouns.term}")
    for row in top.to_dict("records"):
        figures = f"  {number(row['score'], '.3f'):>5}  {number(row['precision'], '.3f'):>9}  {number(row['genes']):>5}"
        if tested:
            figures += f"  {probability(row['fdr']):>6}"
        click.echo(f"{figures}  {feature_text(row['term'], row['name'])}")
        if with_members:
            print_members(row["members"], len(figures) + 2)
