"""`goforest check`."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.data_options import data_options, protect_inputs
from goforest.cli.interrupts import uninterrupted
from goforest.cli.shared import ANALYSIS_FILE, GENES_FILE, INPUT_REPORT, out_option
from goforest.errors import InputError
from goforest.io.writing import write_whole
from goforest.phrases import Nouns, count, some

if TYPE_CHECKING:
    from goforest.data import Dataset, InputReport

FAILED_CHECK = "failed-check"  # in place of input-report, which is of the folder's results


@click.command()
@data_options
@out_option
def check(load_data: Callable[[], Dataset], out: Path) -> None:
    """Read the input and report what became of every gene and term.

    Writes genes.tsv, and the report's lists and plot in the folder input-report.
    """
    from goforest.cli.claiming import claim
    from goforest.data.report import UnusableInputError
    from goforest.figures.inputs import annotation_count_figure
    from goforest.io.export import to_tsv

    try:
        dataset = load_data()
    except UnusableInputError as error:
        _print_report(error.report, error.nouns)
        claim(out, [])
        has_results = any((out / name).exists() for name in (GENES_FILE, ANALYSIS_FILE))
        folder = FAILED_CHECK if has_results else INPUT_REPORT
        files = _report_files(error.report, folder)
        protect_inputs(out, files)
        _write(out, files)
        click.echo(f"\nWrote {folder}/ to {out}")
        raise
    assert dataset.report is not None
    genes, features = dataset.X.shape
    click.echo(f"{dataset.name}: {count(genes, dataset.nouns.gene)} and {count(features, 'feature')}")
    for source in dataset.sources:
        release = f", release {source.release}" if source.release else ""
        click.echo(f"{source.role}: {source.name}{release}{f' ({source.credit})' if source.credit else ''}")
    _print_report(dataset.report, dataset.nouns)
    files = {GENES_FILE: to_tsv(dataset.gene_table()), **_report_files(dataset.report, INPUT_REPORT)}
    if dataset.is_annotated:
        medians = (f"{name} {counts.median():g}" for name, counts in dataset.counts_by_class().items())
        counted = "terms per gene" if dataset.is_go_data else "1s per row"
        click.echo(f"\nMedian number of {counted}: {', '.join(medians)}")
        files[f"{INPUT_REPORT}/annotation_counts.html"] = annotation_count_figure(dataset).to_html().encode()
    protect_inputs(out, files)
    claim(out, files)
    _protect_own_list(out / GENES_FILE)
    if (out / ANALYSIS_FILE).exists():
        from goforest.cli.folder import Folder

        click.echo(Folder(out, dataset).write(files), nl=False)
    else:
        _write(out, files)
    click.echo(f"\nWrote genes.tsv and {INPUT_REPORT}/ to {out}")


def _protect_own_list(path: Path) -> None:
    """genes.tsv is a likely name for a file of the user's own."""
    if path.exists() and not path.read_bytes().partition(b"\n")[0].rstrip().endswith(b"terms\tsymbol\tname"):
        raise InputError(f"{path} is not from GO Forest, and would be overwritten. Choose another --out.")


def _print_report(report: InputReport, nouns: Nouns) -> None:
    counts = report.shown_counts(nouns).reset_index()
    click.echo(f"\n{counts.to_string(index=False, max_rows=60, max_colwidth=40)}\n")
    for status, rows in report.gene_lists().items():
        if status not in ("matched", "used"):
            click.echo(f"{status.capitalize()} ({len(rows):,}): {some(rows['gene'], 8)}")
    click.echo(report.term_summary(nouns))
    for note in sorted(report.notes, key=lambda note: note.warning):
        start = "Warning: " if note.warning else "Note: "
        click.echo(textwrap.fill(start + note.text, 110, subsequent_indent="  ", break_on_hyphens=False))


def _report_files(report: InputReport, folder: str) -> dict[str, bytes]:
    """Every list, even if empty, so that none is left over from an earlier run."""
    from goforest.data.report import GENE_STATUSES
    from goforest.io.export import to_tsv

    lists = dict.fromkeys(["matched", *GENE_STATUSES], report.genes[:0]) | report.gene_lists()
    tables = lists | {"terms": report.terms}
    return {f"{folder}/{name.replace(' ', '_')}.tsv": to_tsv(table) for name, table in tables.items()}


def _write(out: Path, files: dict[str, bytes]) -> None:
    with uninterrupted():
        write_whole(out, files)
