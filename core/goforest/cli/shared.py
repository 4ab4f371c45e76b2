"""What the commands share: the forest's options, progress bars, and the names of their files."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goforest.errors import InputError
from goforest.forest.settings import DEFAULT_TREES, MTRY_RULES, ForestSettings

if TYPE_CHECKING:
    from goforest.result import Reporter

ANALYSIS_FILE, REPORT_FILE = "analysis.goforest", "report.html"
GENES_FILE, INPUT_REPORT = "genes.tsv", "input-report"
FINDINGS_FILE, RANKINGS_FILE, GROUPS_FILE = "findings.tsv", "rankings.tsv", "groups.tsv"
COMBINATIONS_FILE, PREDICTIONS_FILE = "combinations.tsv", "predictions.tsv"

Command = Callable[..., Any]

out_option = click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="goforest-results",
    show_default=True,
    metavar="DIR",
    help="The folder to write to.",
)
background_option = click.option(
    "--with-background", is_flag=True, help="Also show the background class, such as the unchanged genes."
)


def _mtry(_context: click.Context, _option: click.Parameter, text: str | None) -> int | str | None:
    return int(text) if text and text.isdecimal() else text


_FOREST_OPTIONS: dict[str, dict[str, Any]] = {
    "--trees": {
        "type": int,
        "metavar": "N",
        "help": f"Trees in each forest.  [default: until the rankings settle, at most {DEFAULT_TREES}]",
    },
    "--mtry": {
        "callback": _mtry,
        "metavar": "M",
        "help": f"Features drawn at each node: a number, or one of {', '.join(MTRY_RULES)}.  [default: auto]",
    },
    "--undersample/--no-undersample": {
        "default": True,
        "help": "Cut every class to the size of the smallest in each tree's sample.  [default: on]",
    },
    "--criterion": {"type": click.Choice(["entropy", "gini"]), "help": "[default: entropy]"},
    "--max-depth": {"type": int, "metavar": "N", "help": "[default: no limit]"},
    "--min-leaf": {"type": int, "metavar": "N", "help": "The fewest in-bag draws in a leaf.  [default: 1]"},
    "--seed": {"type": int, "metavar": "S", "help": "The same seed gives the same result.  [default: 0]"},
    "--jobs": {
        "type": click.IntRange(-1, 1024),
        "default": -1,
        "metavar": "J",
        "help": "Threads.  [default: all cores]",
    },
}


def forest_options(own: Mapping[str, Mapping[str, Any]] | None = None) -> Callable[[Command], Command]:
    """Add the forest's options. The command gets `settings` (a ForestSettings) and `jobs`.

    own: by flag, the keywords of `click.option` in which this command differs from the others.
    """

    def add(command: Command) -> Command:
        @functools.wraps(command)
        def with_settings(**arguments: Any) -> Any:
            given = {
                field.name: arguments.pop(field.name, None) for field in dataclasses.fields(ForestSettings)
            }
            settings = ForestSettings(**{name: value for name, value in given.items() if value is not None})
            return command(**arguments | {"settings": settings, "jobs": arguments["jobs"] or -1})

        for flag, keywords in reversed(_FOREST_OPTIONS.items()):
            click.option(flag, **{**keywords, **(own or {}).get(flag, {})})(with_settings)
        return with_settings

    return add


@contextmanager
def progress_bars() -> Iterator[Reporter]:
    """A Reporter that draws a bar for each stage on standard error. A total of 0 means that it is not known."""
    from rich import progress
    from rich.console import Console

    stage_column = progress.TextColumn("{task.description}", markup=False)
    time_column = progress.TimeRemainingColumn(elapsed_when_finished=True)
    columns = [stage_column, progress.BarColumn(), progress.TaskProgressColumn(), time_column]
    tasks: dict[str, progress.TaskID] = {}
    with progress.Progress(*columns, console=Console(stderr=True)) as bars:

        def report(stage: str, done: float, total: float) -> None:
            if stage not in tasks:
                for task in bars.tasks:
                    bars.update(task.id, visible=task.total is not None)
                tasks[stage] = bars.add_task(stage, total=None)
            bars.update(tasks[stage], completed=done, total=total or None)

        yield report


def of_group(report: Reporter, group: str) -> Reporter:
    """A Reporter whose stages name this group, if the input has several."""
    return lambda stage, done, total: report(f"{group}: {stage}" if group else stage, done, total)


def feature_text(term: object, name: object) -> str:
    """A feature's ID and name, or the name alone if that holds the ID."""
    return str(name) if str(name).startswith(str(term)) else f"{term}  {name}".rstrip()


def saved_file(place: Path) -> Path:
    """The analysis file that a user means by a file or an --out folder."""
    path = place / ANALYSIS_FILE if place.is_dir() else place
    if not path.exists():
        raise InputError(
            f"There is no saved analysis at {path}. Make one with `goforest run DATA --out DIR`."
        )
    return path
