"""The DATA options, which every command that reads genes shares."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from goforest.errors import InputError

if TYPE_CHECKING:
    from goforest.data import Dataset


# Flags, what they take (a word for the help, or the choices), and their help.
_OPTIONS: list[tuple[str, str | list[str], str]] = [
    (
        "--example",
        ["pbmc3k", "mammary", "androgen", "paper"],
        "An example; paper is downloaded on first use.",
    ),
    ("--labels", "FILE", "A gene and class table, the result of a test such as DESeq2's, or a list."),
    ("--list lists", "[NAME=]FILE", "A gene list for one class. Repeatable."),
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
        ["classes", "numbers"],
        "How to read a numeric outcome. numbers takes a result's log2 fold change.",
    ),
    ("--where", "COLUMN=VALUE", "Keep only these rows; also != < <= > >=. Repeatable."),
    ("--drop", "COLUMN", "Leave out a column of a matrix. Repeatable."),
    ("--missing", ["fill", "drop-rows", "refuse"], "For empty cells of a matrix.  [default: fill]"),
    ("--de-effect-column", "COLUMN|none", "The fold change of a result.  [default: recognised]"),
    ("--de-fdr-column", "COLUMN|none", "The FDR, or adjusted p-value, of a result.  [default: recognised]"),
    ("--de-scale", ["log2", "ln", "log10", "linear"], "The fold change's scale.  [default: recognised]"),
    ("--de-fdr", "Q", "Up and down have an FDR below this.  [default: 0.05]"),
    ("--de-log-fold", "L", "Up and down have at least this log2 fold change.  [default: 1; markers 0.25]"),
    (
        "--lists-as",
        ["groups", "classes"],
        "Compare each list with the background, or with the others.  [default: groups if they overlap]",
    ),
    ("--group", "NAME", "Keep only this group, of an input with several comparisons. Repeatable."),
    ("--rename-group", "OLD=NEW", "Give a group another name. Repeatable."),
    (
        "--annotations",
        "FILE|go|reactome|hallmark",
        "GAF, GPAD, gene2go, GMT, a table with GO IDs, or a built-in set. Repeatable.  [default: go, for human "
        "or mouse as recognised]",
    ),
    ("--pathways", "reactome,hallmark", "Add these built-in pathways, for human or mouse."),
    ("--identifiers", "FILE", "Further names for the annotated genes: gene_info, GPI or a BioMart table."),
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
    ("--relations", "is_a,part_of|is_a|none", "The edges to propagate over.  [default: is_a,part_of]"),
    (
        "--evidence",
        "CODES",
        "Use only these codes or groups, such as experimental,TAS.  [default: all but ND]",
    ),
    ("--without-evidence", "CODES", "Leave out these codes or groups, such as IEA."),
    (
        "--without-qualifiers",
        "NAMES",
        "Leave out acts_upstream_of, contributes_to or colocalizes_with; weak is all three.  [default: all kept]",
    ),
    ("--aspects", "BP,MF,CC", "The aspects of GO to use.  [default: all]"),
    ("--min-genes", "N", "Drop terms with fewer genes.  [default: 10]"),
    ("--max-genes", "N", "Drop terms with more genes."),
    ("--min-class-size", "N", "Leave out smaller classes.  [default: 10 to 30, by the others]"),
]
_NUMBERS = {"de_fdr": float, "de_log_fold": float}
_SMALLEST = {"min_genes": 0, "max_genes": 1, "min_class_size": 2}
# Their values may be joined by commas.
_JOINED = ("relations", "evidence", "without_evidence", "without_qualifiers", "aspects", "pathways")
_REPEATABLE = ("lists", "annotations", "where", "drop", "group", "rename_group", *_JOINED)


def data_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the DATA options. The command gets `load_data`, a function that returns the dataset."""
    names = [flags.split()[-1].lstrip("-").replace("-", "_") for flags, _, _ in _OPTIONS]

    @functools.wraps(command)
    def with_data(**arguments: Any) -> Any:
        given = {name: arguments.pop(name) for name in names}
        return command(**arguments, load_data=functools.partial(_load, given))

    for name, (flags, takes, text) in zip(names[::-1], _OPTIONS[::-1], strict=True):
        kind = click.IntRange(_SMALLEST[name]) if name in _SMALLEST else _NUMBERS.get(name)
        value: Any = (
            {"type": kind, "metavar": takes} if isinstance(takes, str) else {"type": click.Choice(takes)}
        )
        click.option(*flags.split(), multiple=name in _REPEATABLE, help=text, **value)(with_data)
    return with_data


def _load(given: dict[str, Any]) -> Dataset:
    from goforest.data import load_dataset

    options: dict[str, Any] = given | {
        "aspects": map(str.upper, given["aspects"]),
        "lists": _lists(given["lists"]),
        "rename_group": dict(map(_renaming, given["rename_group"])),
    }
    for name in _JOINED:
        options[name] = tuple(word.strip() for word in ",".join(options[name]).split(",") if word.strip())
    options |= {name: options[name] or None for name in _REPEATABLE}
    if options["relations"] == ("none",):
        options["relations"] = ()
    return load_dataset(**options)


def _renaming(text: str) -> tuple[str, str]:
    old, sign, new = text.partition("=")
    if not sign:
        raise InputError(f"The renaming {text} is not like OLD=NEW.", "rename_group", example="0=T cells")
    return old, new


def _lists(given: Iterable[str]) -> dict[str, str]:
    from goforest.io.files import InputFile

    lists: dict[str, str] = {}
    for text in given:
        name, _, file = text.partition("=")
        if not file or Path(text).exists():
            name, file = InputFile.of(text).stem, text
        if name in lists:
            raise InputError(f"Two lists are called {name}. Name each one.", "lists", example="up=FILE")
        lists[name] = file
    return lists


def refuse_repeats(command: click.Command, arguments: list[str]) -> None:
    """Refuse an option of one value that is given twice, since click would keep only the last."""
    context = click.Context(command, resilient_parsing=True)
    for option, times in Counter(command.make_parser(context).parse_args(list(arguments))[2]).items():
        if times > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            hint = " For a file for each class, use --list NAME=FILE." if option.name == "labels" else ""
            raise click.UsageError(f"{option.opts[0]} takes one value, and was given {times} times.{hint}")


def protect_inputs(out: Path, written: Iterable[str]) -> None:
    """Refuse to write these files to `out` if a DATA option of the running command names one of them."""
    given = click.get_current_context().params
    names = [*_lists(given["lists"]).values(), *given["annotations"]]
    names += [given[name] for name in ("labels", "matrix", "background", "identifiers", "ontology")]
    inputs = [Path(name) for name in names if name and Path(name).is_file()]
    for path in (out / name for name in written):
        if path.exists() and any(map(path.samefile, inputs)):
            raise InputError(f"{path} is an input, and would be overwritten. Choose another --out.")
