"""`goforest run`."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.data_options import data_options
from goforest.cli.shared import (
    COMBINATIONS_FILE,
    FINDINGS_FILE,
    GROUPS_FILE,
    PREDICTIONS_FILE,
    RANKINGS_FILE,
    REPORT_FILE,
    background_option,
    forest_options,
    out_option,
    progress_bars,
)
from goforest.forest.settings import ForestSettings

if TYPE_CHECKING:
    from goforest.data import Dataset


@click.command()
@data_options
@out_option
@background_option
@forest_options()
def run(
    load_data: Callable[[], Dataset], out: Path, with_background: bool, settings: ForestSettings, jobs: int
) -> None:
    """Do the whole job: findings, a forest's rankings and predictions, and a report.

    Writes findings.tsv, combinations.tsv, rankings.tsv, predictions.tsv, groups.tsv, report.html and the saved
    analysis.
    """
    from goforest.analysis import train
    from goforest.analysis.warmup import start_compiling
    from goforest.cli.analysis_folder import AnalysisFolder, check_trainable
    from goforest.cli.printing import print_findings
    from goforest.report.page import render_report
    from goforest.report.tables import all_predictions, combinations_table, findings_table, rankings_table

    start_compiling()
    dataset = load_data()
    check_trainable(dataset, settings, "Findings and rankings")
    folder = AnalysisFolder(out, dataset)
    folder.reserve_groups_file()
    analysis = folder.begin(settings)
    with suppress(BrokenPipeError):  # a reader that leaves, such as `head`, must not cost the results
        if analysis.findings:
            print_findings(analysis.findings_by_group, with_background)
        else:
            click.echo(
                "\nAn ordinary table has no themes. `goforest test` says which of its features matter."
            )
    with progress_bars() as report:
        analysis = train(analysis, n_jobs=jobs, report=report)
    tables = {
        FINDINGS_FILE: findings_table(analysis, with_background=with_background),
        COMBINATIONS_FILE: combinations_table(analysis, with_background=with_background),
        RANKINGS_FILE: rankings_table(analysis),
        PREDICTIONS_FILE: all_predictions(analysis),
        GROUPS_FILE: folder.dataset.group_table(),
    }
    written = folder.save(analysis, tables, render_report(analysis, with_background=with_background))
    click.echo(
        f"{written}\nRead {out / REPORT_FILE}, or explore with: goforest --open {shlex.quote(str(out))}"
    )
