"""`goforest importance`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from goforest.cli.cluster import scheduler_option
from goforest.cli.data_options import data_options
from goforest.cli.shared import feature_text, forest_options, out_option, progress_bars
from goforest.forest.settings import ForestSettings
from goforest.importance.registry import MEASURES

if TYPE_CHECKING:
    from goforest.data import Dataset

QUICK = ("gini", "permutation", "depth", "fisher")
SHOWN = 3


@click.command(epilog="\n\n".join(f"{key}: {measure.help}" for key, measure in MEASURES.items()))
@data_options
@out_option
@click.option(
    "--measure",
    "keys",
    type=click.Choice([*MEASURES, "all"]),
    multiple=True,
    default=QUICK,
    show_default=True,
    help="A measure to compute; give it again for each.",
)
@forest_options()
@scheduler_option
def importance(
    load_data: Callable[[], Dataset], out: Path, keys: tuple[str, ...], settings: ForestSettings, jobs: int
) -> None:
    """Rank terms by other measures than COMPACT+FV and IPM, and see how they agree.

    Writes importance.tsv, agreement.tsv, rankings.tsv and the saved analysis. The forest in --out is used again,
    with its measures, unless you give other settings.
    """
    from goforest.analysis import require_classes, train
    from goforest.analysis.importance import agreement_table, importance_table
    from goforest.cli.folder import Folder
    from goforest.result import MEASURE

    dataset = load_data()
    require_classes(dataset, "Importance measures")
    settings.mtry_for(dataset.X.shape[1])
    folder, source = Folder(out, dataset), click.get_current_context().get_parameter_source
    chosen = any(source(field.name) is ParameterSource.COMMANDLINE for field in fields(settings))
    analysis = folder.begin(folder.saved.settings if folder.saved and not chosen else settings)
    with progress_bars() as report:
        analysis = train(analysis, n_jobs=jobs, report=report)
        for key in MEASURES if "all" in keys else keys:
            if key not in analysis.measures:
                result = MEASURES[key].compute(
                    analysis.fitted._replace(n_jobs=jobs), analysis.settings, report
                )
                analysis = analysis.with_result(MEASURE.name(key), result)
    table = importance_table(analysis)
    tables = {"importance.tsv": table, "agreement.tsv": agreement_table(analysis)}
    written = folder.save(analysis, tables | {"rankings.tsv": analysis.rankings_table()})
    for (key, label), top in table[table["rank"] <= SHOWN].groupby(["measure", "class"], sort=False):
        click.echo(
            f"\n{MEASURES[key].label}{f', class {label}' if label else ''} ({MEASURES[key].value_label})"
        )
        for row in top.itertuples():
            click.echo(f"  {row.value:9.3g}  {feature_text(row.term, row.name)}")
    click.echo(written)
