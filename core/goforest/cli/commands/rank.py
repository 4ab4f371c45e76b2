"""`goforest rank`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.data_options import data_options
from goforest.cli.shared import feature_text, forest_options, out_option, progress_bars
from goforest.forest.settings import ForestSettings

if TYPE_CHECKING:
    import pandas as pd

    from goforest.data import Dataset
    from goforest.phrases import Nouns

SHOWN = 5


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
    from goforest.analysis import require_classes, train
    from goforest.cli.folder import Folder
    from goforest.figures.style import class_colours

    dataset = load_data()
    require_classes(dataset, "Rankings")
    settings.mtry_for(dataset.X.shape[1])
    folder = Folder(out, dataset)
    analysis = folder.begin(settings)
    with progress_bars() as report:
        analysis = train(analysis, n_jobs=jobs, report=report)
    table = analysis.rankings_table()
    if rank_by == "precision":
        table = table.assign(rank=table["precision_rank"]).sort_values(["class", "rank", "ipm_rank"])
    written = folder.save(analysis, {"rankings.tsv": table})
    for label in class_colours(dataset.y):
        rows, settled = table[table["class"] == label], analysis.trained.settled[label][0]
        shared = f"{settled.shared} of their top {settled.top} by {settled.measure}"
        click.echo(f"\nClass {label} (the forest's halves share {shared})")
        if len(top := rows.dropna(subset="rank").head(SHOWN)):
            _print_top(top, dataset.nouns)
        if not dataset.is_annotated:  # a score leaves out the numeric features
            names = rows.nsmallest(SHOWN, "ipm_rank")["name"]
            click.echo(f"  By IPM: {', '.join(names)}")
    click.echo(written)


def _print_top(top: pd.DataFrame, nouns: Nouns) -> None:
    tested = "fdr" in top
    click.echo(f"  score  precision  {nouns.genes:>5}{'    FDR' if tested else ''}  {nouns.term}")
    for row in top.itertuples():
        fdr = f"  {row.fdr:5.3f}" if tested else ""
        click.echo(
            f"  {row.score:5.3f}  {row.precision:9.3f}  {row.genes:5}{fdr}  {feature_text(row.term, row.name)}"
        )
