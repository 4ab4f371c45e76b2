"""`goforest findings`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from goforest.cli.data_options import data_options
from goforest.cli.shared import FINDINGS_FILE, background_option, out_option

if TYPE_CHECKING:
    from goforest.data import Dataset


@click.command()
@data_options
@out_option
@background_option
def findings(load_data: Callable[[], Dataset], out: Path, with_background: bool) -> None:
    """Find each class's themes and their genes, without a forest.

    Writes findings.tsv, with a row for each significant term.
    """
    from goforest.cli.folder import Folder, findings_tsv
    from goforest.cli.printing import print_dataset, print_findings
    from goforest.data.ends import with_ends
    from goforest.enrichment.findings import findings_of_groups

    dataset = load_data()
    by_group = findings_of_groups(with_ends(dataset))
    folder = Folder(out, dataset)
    print_dataset(folder.dataset)
    set_aside = folder.write({FINDINGS_FILE: findings_tsv(by_group, with_background)})
    print_findings(by_group, with_background)
    click.echo(f"\n{set_aside}Wrote {FINDINGS_FILE} to {out}")
