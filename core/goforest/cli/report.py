"""`goforest report`."""

from pathlib import Path

import click

from goforest.cli.shared import REPORT_FILE, progress_bars, saved_file


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
def report(folder: Path) -> None:
    """Write one self-contained HTML report.

    DIR is the --out folder of another command, and the report is DIR/report.html. DIR may also be an analysis
    file from the dashboard; the report then goes beside it.
    """
    from goforest.analysis import load_analysis, train
    from goforest.analysis.report import render_report

    analysis = load_analysis(saved_file(folder))
    if analysis.model is None and analysis.dataset.task == "classes":
        with progress_bars(analysis.dataset.words) as bars:
            analysis = train(analysis, report=bars)
    path = folder / REPORT_FILE if folder.is_dir() else folder.with_name(f"{folder.stem}.report.html")
    path.write_text(render_report(analysis), encoding="utf-8")
    click.echo(f"Wrote {path}")
