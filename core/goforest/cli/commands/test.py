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
from goforest.cli.shared import feature_text, forest_options, out_option, progress_bars
from goforest.forest.settings import CRITERIA, ForestSettings
from goforest.stats.methods import LEVEL, MAX_HOURS, METHODS, Options
from goforest.words import GENES

if TYPE_CHECKING:
    import pandas as pd

    from goforest.data import Dataset
    from goforest.words import Words

SHOWN = 10
METHOD_HELP = "Methods:\n\n" + "\n\n".join(
    GENES(f"{name}: {m.description} {m.advice} {m.caution}") for name, m in METHODS.items()
)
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


@click.command(epilog=METHOD_HELP)
@data_options
@out_option
@click.option(
    "--method",
    type=click.Choice(list(METHODS), case_sensitive=False),
    metavar="NAME",
    help="One of the methods below.  [default: decoy for GO data, xforest for a table]",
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
    from goforest.cli.folder import LATEST_TEST, TEST_TABLES, Folder
    from goforest.result import TEST
    from goforest.stats.planning import default_for, plan_test
    from goforest.stats.significance import run_plan, significance_table, verdict
    from goforest.stats.subject import subject_of

    dataset = load_data()
    subject = subject_of(dataset)
    plan = plan_test(method or default_for(subject), subject, settings, options)
    about = METHODS[plan.method]
    outline = f"{about.label}. Null hypothesis: {about.null_hypothesis}\n{plan.cost()} {plan.reach()}"
    outline += "".join(f"\nNote: {caution}" for caution in plan.cautions)
    outline = dataset.words(outline)
    if dry_run:
        click.echo(outline)
        return
    folder = Folder(out, dataset)
    analysis = folder.begin(settings, OWN_SETTINGS)
    click.echo(f"\n{outline}")
    with progress_bars(dataset.words) as report:
        result = run_plan(plan, subject, n_jobs=jobs, report=report)
    analysis = analysis.with_result(TEST + plan.method, result)
    tables = {
        file: significance_table(analysis.results[name], dataset)
        for name, file in TEST_TABLES.items()
        if name in analysis.results
    }
    table = tables[TEST_TABLES[TEST + plan.method]]
    written = folder.save(analysis, {LATEST_TEST: table} | tables)
    for label, rows in table.groupby("class"):
        click.echo(f"\n{f'Class {label}: ' if label else ''}{dataset.words(verdict(rows))}")
        _print_top(rows.dropna(subset="p").head(SHOWN), dataset.words)
    click.echo(written)


def _print_top(top: pd.DataFrame, say: Words) -> None:
    click.echo(say("  statistic         p       fdr   term"))
    for row in top.itertuples():
        mark, name = "*" if row.fdr <= LEVEL else " ", feature_text(row.term, row.name)
        click.echo(f"  {row.statistic:9.3g}  {row.p:8.2g}  {row.fdr:8.2g}{mark}  {name}")
