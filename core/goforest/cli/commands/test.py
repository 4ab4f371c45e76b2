"""`goforest test`."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goforest.cli.cluster import scheduler_option
from goforest.cli.data_options import data_options
from goforest.cli.shared import feature_text, forest_options, of_group, out_option, progress_bars
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.forest.settings import CRITERIA, ForestSettings
from goforest.stats.options import MAX_HOURS, Options

if TYPE_CHECKING:
    import pandas as pd

    from goforest.analysis import Analysis
    from goforest.data import Dataset

SHOWN = 10
# A test takes these from its own options, and not from the analysis.
OWN_SETTINGS = [field.name for field in dataclasses.fields(Options)]
_FOREST_OPTIONS: dict[str, dict[str, Any]] = {
    "--trees": {"help": "Trees in each of the test's forests.  [default: by method]"},
    "--mtry": {
        "help": "Features drawn at each node: a number, auto, half_sqrt, sqrt or log2.  [default: sqrt; decoy: auto]"
    },
    "--criterion": {
        "type": click.Choice(CRITERIA),
        "help": "The split rule.  [default: maxstat for AIR where it can split on every feature]",
    },
    "--min-leaf": {"help": "The fewest in-bag draws in a leaf.  [default: 1; logrank: 3]"},
}


class ListsMethods(click.Command):
    """A command whose help ends with the tests. They are slow to import, and `goforest --help` does without."""

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from goforest.stats.methods import METHODS

        about = (f"{name}: {m.description} {m.advice} {m.caution}" for name, m in METHODS.items())
        self.epilog = "\n\n".join(["Methods:", *about])
        super().format_epilog(ctx, formatter)


def method_name(text: str) -> str:
    from goforest.stats.methods import method_named

    return method_named(text.lower()).name


def test_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options of the forest and of a test. The command gets `settings`, `options` and `jobs`.

    `settings` has only the seed and under-sampling. The rest is in `options`, where it is None unless given.
    """

    @forest_options(_FOREST_OPTIONS)
    @click.option(
        "--permutations",
        type=int,
        metavar="N",
        help="Shuffles, or xForest's copies of each feature.  [default: 100; decoy: 40; xforest: by table]",
    )
    @click.option(
        "--min-split", type=int, metavar="N", help="The fewest in-bag draws in a node that is split."
    )
    @click.option(
        "--own-copies",
        is_flag=True,
        help="xForest: compare a feature with its own copies alone, as in the paper.",
    )
    @click.option(
        "--stop-early", is_flag=True, help="Hapfelmeier-Ulm: drop a feature once its p is sure to pass 0.1."
    )
    @click.option(
        "--max-hours",
        type=click.FloatRange(0, min_open=True),
        default=MAX_HOURS,
        show_default=True,
        metavar="H",
        help="Refuse work that is expected to take more processor time.",
    )
    @scheduler_option
    @functools.wraps(command)
    def with_options(settings: ForestSettings, **arguments: Any) -> Any:
        given = click.get_current_context().params
        return command(
            settings=ForestSettings(undersample=settings.undersample, seed=settings.seed),
            options=Options(**{name: given[name] for name in OWN_SETTINGS}),
            **{name: value for name, value in arguments.items() if name not in OWN_SETTINGS},
        )

    return with_options


@click.command(cls=ListsMethods)
@data_options
@out_option
@click.option(
    "--method",
    type=method_name,
    metavar="NAME",
    help="One of the methods below.  [default: adjusted for GO data, xforest for a table]",
)
@click.option(
    "--dry-run", is_flag=True, help="Only show the test's cost and the smallest p-value that it can reach."
)
@test_options
def test(
    load_data: Callable[[], Dataset],
    out: Path,
    method: str | None,
    dry_run: bool,
    settings: ForestSettings,
    options: Options,
    jobs: int,
) -> None:
    """Test which features matter more than chance would have it.

    The outcome may be classes, a number or a survival time. Writes significance.tsv and the saved analysis. Each
    method's table also stays as significance-METHOD.tsv.
    """
    from goforest.cli.analysis_folder import AnalysisFolder
    from goforest.cli.folder import LATEST_TEST, significance_file
    from goforest.cli.printing import print_group
    from goforest.report.tables import methods_run, significance_table
    from goforest.result import TEST
    from goforest.stats.significance import default_for, plan_test, run_plan
    from goforest.stats.subject import subject_of

    dataset = load_data()
    samples = {group.group: subject_of(group) for group in dataset.groups.values() or [dataset]}
    method = method or default_for(samples[dataset.group])
    plans = {name: plan_test(method, sample, settings, options) for name, sample in samples.items()}
    about = plans[dataset.group].method
    outline = f"{about.label}. Null hypothesis: {about.null_hypothesis}"
    for name, plan in plans.items():
        outline += f"\n{f'{name}: ' if name else ''}{plan.cost()} {plan.reach()}"
    for caution in dict.fromkeys(caution for plan in plans.values() for caution in plan.cautions):
        outline += f"\nNote: {caution}"
    if dry_run:
        click.echo(outline)
        return
    folder = AnalysisFolder(out, dataset)
    analysis = folder.begin(settings, OWN_SETTINGS)
    click.echo(f"\n{outline}")

    def tested(group: Analysis) -> Analysis:
        name = group.group
        result = run_plan(plans[name], samples[name], n_jobs=jobs, report=of_group(report, name))
        return group.with_result(TEST.name(about.name), result)

    with progress_bars() as report:
        analysis = analysis.for_each_group(tested)
    tables = {significance_file(name): significance_table(analysis, name) for name in methods_run(analysis)}
    written = folder.save(analysis, {LATEST_TEST: tables[significance_file(about.name)]} | tables)
    for name, group in analysis.groups.items():
        print_group(name)
        outcome, nouns = group.tests[about.name], group.dataset.nouns
        for label, rows in outcome.named(group.dataset.features).groupby("class"):
            verdict = outcome.verdict(rows, nouns)
            click.echo(f"\nClass {label}: {verdict}" if label else f"\n{verdict}")
            _print_top(rows.dropna(subset="p").head(SHOWN), nouns.term)
    click.echo(written)


def _print_top(top: pd.DataFrame, noun: str) -> None:
    click.echo(f"  statistic         p       fdr   {noun}")
    for row in top.itertuples():
        mark, name = "*" if row.fdr <= FDR_LEVEL else " ", feature_text(row.term, row.name)
        click.echo(f"  {row.statistic:9.3g}  {row.p:8.2g}  {row.fdr:8.2g}{mark}  {name}")
