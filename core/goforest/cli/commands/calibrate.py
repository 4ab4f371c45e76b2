"""`goforest calibrate`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.commands.test import OWN_SETTINGS, ListsMethods, method_name, test_options
from goforest.cli.data_options import data_options
from goforest.cli.shared import of_group, out_option, progress_bars
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.forest.settings import ForestSettings
from goforest.stats.options import Options

if TYPE_CHECKING:
    from goforest.analysis import Analysis
    from goforest.data import Dataset


@click.command(cls=ListsMethods)
@data_options
@out_option
@click.option(
    "--method",
    "methods",
    type=method_name,
    multiple=True,
    metavar="NAME",
    help="A test to try. Repeat it for several.  [default: the usual test for the data, and one to contrast]",
)
@click.option(
    "--replicates", type=int, metavar="R", help="Outcomes simulated in each scenario.  [default: by cost]"
)
@click.option(
    "--effect",
    "effects",
    type=float,
    multiple=True,
    metavar="SIZE",
    help="An effect to plant, per standard deviation of a table's column or per term. Repeat it for several.",
)
@test_options
def calibrate(
    load_data: Callable[[], Dataset],
    out: Path,
    methods: tuple[str, ...],
    replicates: int | None,
    effects: tuple[float, ...],
    settings: ForestSettings,
    options: Options,
    jobs: int,
) -> None:
    """Measure the tests' type I error and power on outcomes simulated for your features.

    By default each test runs smaller than in `goforest test`. Writes calibration.tsv and the saved analysis.
    """
    from goforest.cli.analysis_folder import AnalysisFolder
    from goforest.phrases import duration
    from goforest.report.tables import of_all_groups
    from goforest.result import CALIBRATION
    from goforest.stats.calibration import run_study, study_seconds, usual_study
    from goforest.stats.subject import subject_of

    dataset = load_data()
    studies = {
        group.group: usual_study(
            subject_of(group), settings, methods or None, replicates, effects or None, options
        )
        for group in dataset.groups.values() or [dataset]
    }
    seconds = sum(map(study_seconds, studies.values()))
    folder = AnalysisFolder(out, dataset)
    analysis = folder.begin(settings, OWN_SETTINGS)
    counts = " or ".join(map(str, sorted({study.replicates for study in studies.values()})))
    click.echo(f"\n{counts} replicates of each scenario, in roughly {duration(seconds)} of processor time.")

    def calibrated(group: Analysis) -> Analysis:
        result = run_study(studies[group.group], n_jobs=jobs, report=of_group(report, group.group))
        return group.with_result(CALIBRATION, result)

    with progress_bars() as report:
        analysis = analysis.for_each_group(calibrated)
    rates = of_all_groups(analysis, lambda group: group.calibration.rates if group.calibration else None)
    written = folder.save(analysis, {"calibration.tsv": rates})
    click.echo(
        f"\nThe share of features with p at most {FDR_LEVEL}: type I error where the effect is 0, and else power."
    )
    click.echo(rates.to_string(index=False, float_format="{:.3f}".format, na_rep=""))
    click.echo(written)
