"""`goforest report`."""

from pathlib import Path

import click

from goforest.cli.interrupts import uninterrupted
from goforest.cli.shared import REPORT_FILE, background_option, progress_bars, saved_file
from goforest.io.writing import write_whole


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, path_type=Path))
@background_option
def report(folder: Path, with_background: bool) -> None:
    """Write one self-contained HTML report.

    DIR is the --out folder of another command, and the report is DIR/report.html. DIR may also be an analysis
    file from the dashboard; the report then goes beside it.
    """
    from goforest.analysis import load_analysis, train
    from goforest.cli.claiming import check_writable, claim
    from goforest.report.page import render_report

    saved = saved_file(folder)
    if folder.is_dir():
        path = folder / REPORT_FILE
        claim(folder, [path.name])
    else:
        path = folder.with_name(f"{folder.stem}.report.html")
        check_writable(path.parent, [path.name])
    analysis = load_analysis(saved)
    if analysis.dataset.task == "classes" and not all(group.model for group in analysis.groups.values()):
        with progress_bars() as bars:
            analysis = analysis.for_each_group(
                lambda group: group if group.model else train(group, report=bars)
            )
    page = render_report(analysis, with_background=with_background).encode()
    with uninterrupted():
        write_whole(path.parent, {path.name: page})
    click.echo(f"Wrote {path}")
