"""`goforest evaluate`."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.cluster import scheduler_option
from goforest.cli.data_options import data_options
from goforest.cli.shared import forest_options, of_group, out_option, progress_bars
from goforest.evaluation.protocol import EVALUATION_TREES, Protocol
from goforest.forest.settings import ForestSettings

if TYPE_CHECKING:
    import pandas as pd

    from goforest.analysis import Analysis
    from goforest.data import Dataset
    from goforest.report.performance import Performance

CHECKPOINTS = "unfinished"


@click.command()
@data_options
@out_option
@click.option(
    "--folds", type=int, default=Protocol.folds, show_default=True, metavar="K", help="Test sets in a repeat."
)
@click.option(
    "--repeats", type=int, default=Protocol.repeats, show_default=True, metavar="R", help="The paper has 30."
)
@click.option(
    "--tune",
    is_flag=True,
    help="Choose mtry and the number of trees within each training set, as the paper does, and rank terms with a "
    "final forest of the pair chosen most often.",
)
@click.option("--compare", is_flag=True, help="Evaluate both with and without under-sampling.")
@forest_options({"--trees": {"help": f"Trees in each fold's forest.  [default: {EVALUATION_TREES}]"}})
@scheduler_option
def evaluate(
    load_data: Callable[[], Dataset],
    out: Path,
    folds: int,
    repeats: int,
    tune: bool,
    compare: bool,
    settings: ForestSettings,
    jobs: int,
) -> None:
    """Cross-validate the forest, beside a regression, their blend, the annotation count and chance.

    Writes performance.tsv and the saved analysis. If it is interrupted, the same command goes on where it stopped.
    """
    from goforest.analysis import require_classes, train
    from goforest.analysis.evaluation import run_evaluation
    from goforest.cli.analysis_folder import AnalysisFolder
    from goforest.cli.printing import print_group
    from goforest.data.ends import with_ends
    from goforest.evaluation.checkpoint import keeping_checkpoints
    from goforest.evaluation.cross_validation import check_request
    from goforest.evaluation.timing import TreeTimer
    from goforest.phrases import duration
    from goforest.report.performance import Performance
    from goforest.report.tables import of_all_groups
    from goforest.result import EVALUATION

    protocol, dataset = Protocol(folds, repeats, tune, compare), load_data()
    given = click.get_current_context().params
    for data in map(with_ends, dataset.groups.values() or [dataset]):
        require_classes(data, "Evaluations")
        check_request(data.y, data.X.shape[1], settings, protocol)
    folder = AnalysisFolder(out, dataset)
    analysis = folder.begin(settings, protocol.unused_settings)
    if given["trees"] is None:
        settings = replace(settings, trees=EVALUATION_TREES)
    if tune and (given["trees"] or given["mtry"]):
        click.echo("Warning: --tune chooses the number of trees and mtry, so yours are not used.", err=True)
    seconds = sum(
        TreeTimer(group.matrix, group.codes).seconds(settings, protocol, jobs)
        for group in analysis.groups.values()
    )
    click.echo(f"On this machine, the whole evaluation takes about {duration(seconds)}.", err=True)
    tables: dict[str, dict[str, pd.DataFrame]] = {}

    def evaluated(group: Analysis) -> Analysis:
        bars = of_group(report, group.group)
        result = run_evaluation(
            group, settings, protocol, checkpoints=out / CHECKPOINTS, n_jobs=jobs, report=bars
        )
        own = tables[group.group] = {f"{name}.tsv": result.written(name) for name in ("performance", "folds")}
        if tune:
            final = replace(group.with_model(None), settings=result.best_settings)
            final = train(final, n_jobs=jobs, report=report)
            own |= {"tuning.tsv": result.tables["tuning"], "tuned_rankings.tsv": final.rankings_table()}
            group = group if group.model else final
        return group.with_result(EVALUATION, result)

    def stacked(file: str) -> pd.DataFrame:
        return of_all_groups(analysis, lambda group: tables[group.group][file])

    with keeping_checkpoints(), progress_bars() as report:
        analysis = analysis.for_each_group(evaluated)
        written = folder.save(analysis, {file: stacked(file) for file in tables[analysis.group]})
    with suppress(OSError):  # it still holds another unfinished run
        (out / CHECKPOINTS).rmdir()
    for name, group in analysis.groups.items():
        print_group(name)
        shown = Performance(group)
        click.echo(f"\n{shown.method()}\n\n{_as_text(shown)}")
    click.echo(written)


def _as_text(shown: Performance) -> str:
    from goforest.report.performance import MEASURES, rows_with

    table, texts = shown.table(), []
    for measure, title in MEASURES.items():
        columns = shown.columns(table, measure)
        labels = {
            name: column.label for name, column in columns.items() if name not in ("genes", "auroc_low")
        }
        rows = rows_with(table, measure)[list(labels)].rename(columns=labels)
        texts.append(f"{title}\n{rows.to_string(index=False, float_format='{:.3f}'.format, na_rep='')}")
    return "\n\n".join(texts)
