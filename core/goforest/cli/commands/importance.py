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
from goforest.cli.shared import (
    RANKINGS_FILE,
    feature_text,
    forest_options,
    of_group,
    out_option,
    progress_bars,
)
from goforest.forest.settings import ForestSettings
from goforest.importance.registry import MEASURES

if TYPE_CHECKING:
    import pandas as pd

    from goforest.analysis import Analysis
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
    from goforest.analysis import train
    from goforest.analysis.importance import agreement_table, importance_table
    from goforest.cli.analysis_folder import AnalysisFolder, check_trainable
    from goforest.cli.printing import print_dataset, print_group
    from goforest.report.tables import measures_table, of_all_groups, rankings_table
    from goforest.result import MEASURE

    dataset = load_data()
    check_trainable(dataset, settings, "Importance measures")
    folder, source = AnalysisFolder(out, dataset), click.get_current_context().get_parameter_source
    if folder.saved and all(
        source(field.name) is not ParameterSource.COMMANDLINE for field in fields(settings)
    ):
        print_dataset(dataset)
        analysis = folder.saved
    else:
        analysis = folder.begin(settings)

    def measure(group: Analysis) -> Analysis:
        for key in MEASURES if "all" in keys else keys:
            if key not in group.measures:
                fitted = group.fitted._replace(n_jobs=jobs)
                result = MEASURES[key].compute(fitted, group.settings, of_group(report, group.group))
                group = group.with_result(MEASURE.name(key), result)
        return group

    with progress_bars() as report:
        analysis = train(analysis, n_jobs=jobs, report=report).for_each_group(measure)
    tables = {
        "importance.tsv": measures_table(analysis),
        "agreement.tsv": of_all_groups(analysis, agreement_table),
        RANKINGS_FILE: rankings_table(analysis),
    }
    written = folder.save(analysis, tables)
    for name, group in analysis.groups.items():
        print_group(name)
        _print_tops(importance_table(group))
    click.echo(written)


def _print_tops(table: pd.DataFrame) -> None:
    for (key, label), top in table[table["rank"] <= SHOWN].groupby(["measure", "class"], sort=False):
        click.echo(
            f"\n{MEASURES[key].label}{f', class {label}' if label else ''} ({MEASURES[key].value_label})"
        )
        for row in top.itertuples():
            click.echo(f"  {row.value:9.3g}  {feature_text(row.term, row.name)}")
