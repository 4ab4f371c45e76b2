"""The DATA options, which every command that reads genes shares."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goforest.errors import InputError

if TYPE_CHECKING:
    from goforest.data import Dataset


def _words(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...] | None:
    """A repeatable option whose values may also be joined by commas."""
    words = tuple(word.strip() for text in given for word in text.split(",") if word.strip())
    if option.name == "aspects":
        words = tuple(map(str.upper, words))
    return () if words == ("none",) and option.name == "relations" else words or None


def _repeated(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> tuple[str, ...] | None:
    return given or None


def _lists(
    _context: click.Context, _option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    lists: dict[str, str] = {}
    for text in given:
        name, _, file = text.partition("=")
        if not file or Path(text).exists():
            name, file = Path(re.sub(r"\.(gz|bz2|xz|zst|zip)$", "", text)).stem, text
        if name in lists:
            raise InputError(f"Two lists are called {name}. Name each one, as in --list up=FILE.")
        lists[name] = file
    return lists or None


_MANY: dict[str, Any] = {"multiple": True, "callback": _repeated}
_WORDS: dict[str, Any] = {"multiple": True, "callback": _words}
_COUNT: dict[str, Any] = {"type": click.IntRange(1), "metavar": "N"}
# Flags, what they take, and their help.
_OPTIONS: list[tuple[str, str | dict[str, Any], str]] = [
    (
        "--example",
        {"type": click.Choice(["androgen", "paper"])},
        "An example; paper is downloaded on first use.",
    ),
    ("--labels", "FILE", "A gene and class table, the result of a test such as DESeq2's, or a list."),
    (
        "--list lists",
        {"metavar": "[NAME=]FILE", "multiple": True, "callback": _lists},
        "A gene list for one class. Repeatable.",
    ),
    ("--matrix", "FILE", "A ready matrix: ARFF, CSV, TSV, Excel or Parquet."),
    (
        "--background",
        "FILE|annotated|protein-coding|none",
        "Its unlabelled genes are one more class.  [default: all genes for lists, else none]",
    ),
    ("--sheet", "NAME", "The sheet of an Excel file."),
    ("--gene-column", "COLUMN", "The column that names the genes or rows."),
    ("--outcome --class-column outcome", "COLUMN", "The column of classes, numbers or survival times."),
    ("--event", "COLUMN[=VALUE]", "For survival in a matrix: the column that marks observed events."),
    (
        "--task",
        {"type": click.Choice(["classes", "numbers"])},
        "How to read a numeric outcome. numbers takes a result's log2 fold change.",
    ),
    ("--where", {"metavar": "COLUMN=VALUE", **_MANY}, "Keep only these rows; also != < <= > >=. Repeatable."),
    ("--drop", {"metavar": "COLUMN", **_MANY}, "Leave out a column of a matrix. Repeatable."),
    (
        "--missing",
        {"type": click.Choice(["fill", "drop-rows", "refuse"])},
        "For empty cells of a matrix.  [default: fill]",
    ),
    ("--de-effect-column", "COLUMN|none", "The fold change of a result.  [default: recognised]"),
    ("--de-fdr-column", "COLUMN|none", "The FDR, or adjusted p-value, of a result.  [default: recognised]"),
    (
        "--de-scale",
        {"type": click.Choice(["log2", "ln", "log10", "linear"])},
        "The scale of the fold change.  [default: recognised]",
    ),
    ("--de-fdr", {"type": float, "metavar": "Q"}, "Up and down have an FDR below this.  [default: 0.05]"),
    (
        "--de-log-fold",
        {"type": float, "metavar": "L"},
        "Up and down have at least this log2 fold change.  [default: 1]",
    ),
    ("--annotations", "FILE", "GAF, GPAD, gene2go, GMT, or a table with GO IDs.  [default: built-in human]"),
    (
        "--organism",
        "NAME",
        "Download the current annotations and GO for human, mouse, rat, zebrafish, fly, worm, yeast, pombe "
        "or arabidopsis.",
    ),
    ("--taxon", "ID", "The species to take from gene2go or a GAF: an NCBI number, a name above, or all."),
    ("--annotation-gene-column", "COLUMN", "The gene column of an annotation table."),
    ("--annotation-sheet", "NAME", "The sheet of an annotation workbook."),
    ("--ontology", "FILE", "An OBO file.  [default: built-in GO]"),
    (
        "--relations",
        {"metavar": "is_a,part_of|is_a|none", **_WORDS},
        "The edges to propagate over.  [default: is_a,part_of]",
    ),
    (
        "--evidence",
        {"metavar": "CODES", **_WORDS},
        "Use only these evidence codes or groups, such as experimental,TAS.  [default: all but ND]",
    ),
    ("--without-evidence", {"metavar": "CODES", **_WORDS}, "Leave out these codes or groups, such as IEA."),
    ("--aspects", {"metavar": "BP,MF,CC", **_WORDS}, "The aspects of GO to use.  [default: all]"),
    ("--min-genes", {**_COUNT, "type": click.IntRange(0)}, "Drop terms with fewer genes.  [default: 10]"),
    ("--max-genes", _COUNT, "Drop terms with more genes."),
    (
        "--min-class-size",
        {**_COUNT, "type": click.IntRange(2)},
        "Leave out smaller classes.  [default: 10 to 30, by the others]",
    ),
]


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the DATA options. The command gets `load_data`, a function that returns the dataset."""
    options = [
        click.Option(flags.split(), help=text, **({"metavar": takes} if isinstance(takes, str) else takes))
        for flags, takes, text in _OPTIONS
    ]

    @functools.wraps(command)
    def with_data(**arguments: Any) -> Any:
        given = {option.name: arguments.pop(str(option.name)) for option in options}
        return command(**arguments, load_data=functools.partial(_load, given))

    # click collects a command's options here, last first.
    parameters = [*getattr(command, "__click_params__", []), *reversed(options)]
    for parameter in parameters:
        if isinstance(parameter, click.Option) and not (parameter.multiple or parameter.is_flag):
            _refuse_repeats(parameter)
    with_data.__click_params__ = parameters  # type: ignore[attr-defined]
    return with_data


def _refuse_repeats(option: click.Option) -> None:
    """click keeps only the last value of a repeated option, so collect them all and insist on one."""
    callback = option.callback

    def only(context: click.Context, parameter: click.Parameter, given: tuple[Any, ...]) -> Any:
        if len(given) > 1:
            hint = " For a file for each class, use --list NAME=FILE." if option.name == "labels" else ""
            values = " and ".join(map(str, given))
            raise InputError(f"{option.opts[0]} takes one value, and was given {values}.{hint}")
        value = given[0] if given else None
        return callback(context, parameter, value) if callback else value

    option.multiple, option.callback = True, only
    if isinstance(option.default, str | float | int | Path):
        option.default = (option.default,)


def _load(options: dict[Any, Any]) -> Dataset:
    from goforest.data import load_dataset

    return load_dataset(**options)


def protect_inputs(out: Path, written: Iterable[str]) -> None:
    """Refuse to write these files to `out` if a DATA option of the running command names one of them."""
    given = click.get_current_context().params
    names = list((given["lists"] or {}).values())
    names += [given[name] for name in ("labels", "matrix", "background", "annotations", "ontology")]
    inputs = [Path(name) for name in names if name and Path(name).is_file()]
    for path in (out / name for name in written):
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"{path} is an input, and would be overwritten. Choose another --out.")
