"""`goforest check`."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.data_options import data_options, protect_inputs
from goforest.cli.interrupts import uninterrupted
from goforest.cli.shared import (
    ANALYSIS_FILE,
    FINDINGS_FILE,
    GENES_FILE,
    GROUPS_FILE,
    INPUT_REPORT,
    out_option,
)
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.io.writing import write_whole
from goforest.phrases import Nouns, count, some

if TYPE_CHECKING:
    from goforest.data import Dataset, InputReport

FAILED_CHECK = "failed-check"  # in place of input-report, which is of the folder's results
# These are likely names for a user's own files, so ours are known by how their headers end.
_HEADERS = {GENES_FILE: b"terms\tsymbol\tname", GROUPS_FILE: b"group\tgene\tclass"}


@click.command()
@data_options
@out_option
def check(load_data: Callable[[], Dataset], out: Path) -> None:
    """Read the input and report what became of every gene and term.

    Writes genes.tsv, and the report's lists and plot in the folder input-report. An input with several
    comparisons also gives groups.tsv.
    """
    from goforest.cli.claiming import claim
    from goforest.data.report import UnusableInputError, notes_in_common
    from goforest.figures.inputs import annotation_count_figure
    from goforest.io.export import to_tsv

    try:
        dataset = load_data()
    except UnusableInputError as error:
        _print_report(error.report, error.nouns)
        _print_notes(error.report.notes)
        claim(out, [])
        has_results = any((out / name).exists() for name in (GENES_FILE, ANALYSIS_FILE))
        folder = FAILED_CHECK if has_results else INPUT_REPORT
        files = _report_files({"": error.report}, folder)
        protect_inputs(out, files)
        _write(out, files)
        click.echo(f"\nWrote {folder}/ to {out}")
        raise
    parts = dataset.groups or {"": dataset}
    reports = {name: part.report for name, part in parts.items() if part.report}
    click.echo(f"{dataset.name}: {count(len(parts), 'group') if dataset.groups else _size(dataset)}")
    for source in dataset.sources:
        release = f", release {source.release}" if source.release else ""
        click.echo(f"{source.role}: {source.name}{release}{f' ({source.credit})' if source.credit else ''}")
    common = notes_in_common(reports.values()) if dataset.groups else []
    _print_notes(common)
    for name, part in parts.items():
        if name:
            click.echo(f"\nGroup {name}: {_size(part)}")
        _print_report(reports[name], part.nouns)
        _print_notes([note for note in reports[name].notes if note not in common])
        if part.is_annotated:
            medians = (f"{label} {counts.median():g}" for label, counts in part.counts_by_class().items())
            counted = "terms per gene" if part.is_go_data else "1s per row"
            click.echo(f"\nMedian number of {counted}: {', '.join(medians)}")
    files = {GENES_FILE: to_tsv(dataset.gene_table()), **_report_files(reports, INPUT_REPORT)}
    # One from an earlier run must not outlast its input.
    if dataset.groups or _has_header(out / GROUPS_FILE, _HEADERS[GROUPS_FILE]):
        files[GROUPS_FILE] = to_tsv(dataset.group_table())
    if dataset.is_annotated:
        files[f"{INPUT_REPORT}/annotation_counts.html"] = annotation_count_figure(dataset).to_html().encode()
    protect_inputs(out, files)
    claim(out, files)
    written = [name for name in _HEADERS if name in files]
    for name in written:
        if (out / name).exists() and not _has_header(out / name, _HEADERS[name]):
            raise InputError(
                f"{out / name} is not from GO Forest, and would be overwritten. Choose another --out."
            )
    if (out / ANALYSIS_FILE).exists() or (out / FINDINGS_FILE).exists():
        from goforest.cli.folder import Folder

        click.echo(Folder(out, dataset).write(files), nl=False)
    else:
        _write(out, files)
    click.echo(f"\nWrote {', '.join(written)} and {INPUT_REPORT}/ to {out}")


def _size(dataset: Dataset) -> str:
    genes, features = dataset.X.shape
    return f"{count(genes, dataset.nouns.gene)} and {count(features, 'feature')}"


def _has_header(path: Path, end: bytes) -> bool:
    return path.is_file() and path.read_bytes().partition(b"\n")[0].rstrip().endswith(end)


def _print_report(report: InputReport, nouns: Nouns) -> None:
    counts = report.shown_counts(nouns).reset_index()
    click.echo(f"\n{counts.to_string(index=False, max_rows=60, max_colwidth=40)}\n")
    for status, rows in report.gene_lists().items():
        if status not in ("matched", "used"):
            click.echo(f"{status.capitalize()} ({len(rows):,}): {some(rows['gene'], 8)}")
    click.echo(report.term_summary(nouns))


def _print_notes(notes: Iterable[Note]) -> None:
    for note in sorted(notes, key=lambda note: note.warning):
        start = "Warning: " if note.warning else "Note: "
        click.echo(textwrap.fill(start + note.text, 110, subsequent_indent="  ", break_on_hyphens=False))


def _report_files(reports: Mapping[str, InputReport], folder: str) -> dict[str, bytes]:
    """Every list, even if empty, so that none is left over from an earlier run. Groups share each file."""
    import pandas as pd

    from goforest.data.report import GENE_STATUSES
    from goforest.io.export import to_tsv

    lists = {
        group: dict.fromkeys(["matched", *GENE_STATUSES], report.genes[:0])
        | report.gene_lists()
        | {"terms": report.terms}
        for group, report in reports.items()
    }
    files = {}
    for name in next(iter(lists.values())):
        table = pd.concat({group: own[name] for group, own in lists.items()}, names=["group"])
        files[f"{folder}/{name.replace(' ', '_')}.tsv"] = to_tsv(
            table.reset_index("group", drop="" in reports)
        )
    return files


def _write(out: Path, files: dict[str, bytes]) -> None:
    with uninterrupted():
        write_whole(out, files)
