"""What the commands share: the forest's options, progress bars, and the --out folder."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goforest.cli.data_options import protect_inputs
from goforest.errors import InputError
from goforest.forest.settings import DEFAULT_TREES, MTRY_RULES, ForestSettings

if TYPE_CHECKING:
    import pandas as pd

    from goforest.analysis import Analysis
    from goforest.data import Dataset
    from goforest.result import Reporter

ANALYSIS_FILE = "analysis.goforest"
INPUT_REPORT = "input-report"
_TABLES = "rankings performance folds tuning tuned_rankings importance agreement significance calibration"
RESULT_FILES = [ANALYSIS_FILE, "report.html", *(f"{table}.tsv" for table in _TABLES.split())]

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="goforest-results",
    show_default=True,
    metavar="DIR",
    help="The folder to write to.",
)


def _mtry(_context: click.Context, _option: click.Parameter, text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


def forest_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the forest's options. The command gets `settings` (a ForestSettings) and `jobs`."""
    options = [
        click.option(
            "--trees", type=int, metavar="N", help=f"Trees in the forest.  [default: {DEFAULT_TREES}]"
        ),
        click.option(
            "--mtry",
            callback=_mtry,
            metavar="M",
            help=f"Features drawn at each node: a number, or {', '.join(MTRY_RULES)} of theirs.  [default: half_sqrt]",
        ),
        click.option(
            "--undersample/--no-undersample",
            default=True,
            help="Cut every class to the size of the smallest in each tree's sample.  [default: on]",
        ),
        click.option("--criterion", type=click.Choice(["entropy", "gini"]), help="[default: entropy]"),
        click.option("--max-depth", type=int, metavar="N", help="[default: no limit]"),
        click.option(
            "--min-leaf", type=int, metavar="N", help="The fewest in-bag draws in a leaf.  [default: 1]"
        ),
        click.option(
            "--seed", type=int, metavar="S", help="The same seed gives the same result.  [default: 0]"
        ),
        click.option(
            "--jobs",
            type=click.IntRange(-1, 1024),
            default=-1,
            metavar="J",
            help="Threads.  [default: all cores]",
        ),
    ]

    @functools.wraps(command)
    def with_settings(**arguments: Any) -> Any:
        given = {field.name: arguments.pop(field.name, None) for field in dataclasses.fields(ForestSettings)}
        settings = ForestSettings(**{name: value for name, value in given.items() if value is not None})
        return command(**arguments | {"settings": settings, "jobs": arguments["jobs"] or -1})

    return functools.reduce(lambda wrapped, option: option(wrapped), reversed(options), with_settings)


@contextmanager
def progress_bars() -> Iterator[Reporter]:
    """A Reporter that draws a bar for each stage on standard error. A total of 0 means that it is not known."""
    from rich import progress
    from rich.console import Console

    columns = [
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    ]
    columns.append(progress.TimeRemainingColumn(elapsed_when_finished=True))
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True)) as bars:

        def report(stage: str, done: float, total: float) -> None:
            if stage not in tasks:
                for task in bars.tasks:
                    bars.update(task.id, visible=task.total is not None)
                tasks[stage] = bars.add_task(stage, total=None)
            bars.update(tasks[stage], completed=done, total=total or None)

        yield report


def saved_file(place: Path) -> Path:
    """The analysis file that a user means by a file or an --out folder."""
    path = place / ANALYSIS_FILE if place.is_dir() else place
    if not path.exists():
        raise InputError(
            f"There is no saved analysis at {path}. Make one with `goforest rank DATA --out DIR`."
        )
    return path


def open_analysis(out: Path, dataset: Dataset, settings: ForestSettings) -> Analysis:
    """The analysis to add to: the one saved in `out` if it is of this dataset, else a new one with these settings.

    Prints the dataset's sources and warnings.
    """
    from goforest.analysis import Analysis, load_analysis
    from goforest.analysis.compare import same_data
    from goforest.analysis.wording import describe_dataset, describe_sources

    protect_inputs(out, RESULT_FILES)
    out.mkdir(parents=True, exist_ok=True)
    click.echo(f"{dataset.name}: {describe_dataset(dataset)}\n{describe_sources(dataset)}")
    for warning in dataset.report.warnings if dataset.report else ():
        click.echo(f"Warning: {warning}", err=True)
    if (out / ANALYSIS_FILE).exists():
        try:
            saved = load_analysis(out / ANALYSIS_FILE)
        except InputError as error:
            raise InputError(
                f"{out / ANALYSIS_FILE}: {error} Or move it away, or choose another --out."
            ) from error
        if same_data(saved.dataset, dataset):
            return saved
        _set_aside(out, dataset)
    return Analysis.of(dataset, settings)


def _set_aside(out: Path, dataset: Dataset) -> None:
    """Move another dataset's results away, so that they are neither lost nor taken for this one's."""
    from goforest.export import to_tsv

    genes = out / "genes.tsv"
    checked_other = (
        genes.exists()
        and (out / INPUT_REPORT).exists()
        and genes.read_bytes() != to_tsv(dataset.gene_table())
    )
    protect_inputs(out, [genes.name] * checked_other)
    earlier = out / f"earlier-{datetime.now():%Y%m%d-%H%M%S}"
    earlier.mkdir(exist_ok=True)
    for name in RESULT_FILES + [genes.name, INPUT_REPORT] * checked_other:
        if (out / name).exists():
            (out / name).rename(earlier / name)
    click.echo(f"{out} held results for other data. They are now in {earlier}")


def save_outputs(out: Path, analysis: Analysis, tables: Mapping[str, pd.DataFrame]) -> None:
    """Write the analysis, and each table under its file name."""
    from goforest.analysis import save_analysis
    from goforest.export import to_tsv

    for name, table in tables.items():
        (out / name).write_bytes(to_tsv(table))
    save_analysis(analysis, out / ANALYSIS_FILE)
    click.echo(f"Wrote {', '.join([*tables, ANALYSIS_FILE])} to {out}")
