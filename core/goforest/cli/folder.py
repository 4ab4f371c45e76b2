"""The --out folder. It holds one analysis and that analysis's tables; what a run outdates goes to earlier-TIME."""

import functools
import itertools
import json
import shutil
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import IO

import click
import pandas as pd

from goforest.analysis import Analysis, load_analysis
from goforest.analysis.files import write_analysis
from goforest.analysis.reuse import differing_settings, with_settings
from goforest.cli.claiming import claim
from goforest.cli.data_options import protect_inputs
from goforest.cli.interrupts import uninterrupted
from goforest.cli.shared import ANALYSIS_FILE, GENES_FILE, INPUT_REPORT, REPORT_FILE
from goforest.data import Dataset
from goforest.errors import InputError
from goforest.forest.settings import ForestSettings
from goforest.io.export import to_tsv
from goforest.io.writing import Content, blaming, write_whole
from goforest.report.compare import same_data
from goforest.report.wording import describe_dataset, describe_sources
from goforest.result import CALIBRATION, EVALUATION, TEST, Result
from goforest.stats.methods import METHODS

RANKINGS = "rankings.tsv"
FOREST_TABLES = [RANKINGS, "importance.tsv", "agreement.tsv"]
LATEST_TEST = "significance.tsv"
TEST_TABLES = {TEST.name(method): f"significance-{method}.tsv" for method in METHODS}
RESULT_TABLES = {
    EVALUATION: ["performance.tsv", "folds.tsv", "tuning.tsv", "tuned_rankings.tsv"],
    CALIBRATION: ["calibration.tsv"],
    **{name: [LATEST_TEST, table] for name, table in TEST_TABLES.items()},
}
RESULT_FILES = list(
    dict.fromkeys(itertools.chain(FOREST_TABLES, *RESULT_TABLES.values(), [REPORT_FILE, ANALYSIS_FILE]))
)


class Folder:
    """`saved` is the folder's analysis, if it has one of this dataset. Nothing moves until a run has finished."""

    def __init__(self, path: Path, dataset: Dataset) -> None:
        self.path, self.dataset = path, dataset
        protect_inputs(path, RESULT_FILES)
        claim(path, RESULT_FILES)
        try:
            saved = load_analysis(path / ANALYSIS_FILE) if (path / ANALYSIS_FILE).exists() else None
        except InputError as error:
            raise InputError(
                f"{path / ANALYSIS_FILE}: {error} Or move it away, or choose another --out."
            ) from error
        self.saved = saved if saved and same_data(saved.dataset, dataset) else None
        self._forest_dropped = False

    def begin(self, settings: ForestSettings, unused: Collection[str] = ()) -> Analysis:
        """The analysis to add to, as `with_settings` leaves it. Prints the dataset's sources and warnings."""
        dataset = self.dataset
        click.echo(f"{dataset.name}: {describe_dataset(dataset)}\n{describe_sources(dataset)}")
        for warning in dataset.report.warnings if dataset.report else ():
            click.echo(f"Warning: {warning}", err=True)
        if self.saved is None:
            return Analysis.of(dataset, settings)
        analysis = with_settings(self.saved, settings, unused)
        if self.saved.model is not analysis.model:  # its memory is needed for the next forest
            self.saved, self._forest_dropped = replace(self.saved, model=None), True
        return analysis

    def save(self, analysis: Analysis, tables: Mapping[str, pd.DataFrame]) -> str:
        """Write the analysis, and each table under its file name. Returns what to tell the user.

        Call it before printing any result, since printing ends the command if its reader, such as `head`, has left.
        """
        files: dict[str, Content] = {
            name: functools.partial(_write_table, table) for name, table in tables.items()
        }
        files[ANALYSIS_FILE] = functools.partial(write_analysis, analysis)
        outdated, origin = None, ""
        if self.saved and (outdated := self._outdated(self.saved, analysis)):
            changes = differing_settings(self.saved, analysis.settings)
            told = "; ".join(f"{name} was {old}, and is now {new}" for name, (old, new) in changes.items())
            outdated, origin = [*outdated, REPORT_FILE], f"other settings{told and f' ({told})'}"
        written = f"\n{self.write(files, outdated, origin)}Wrote {', '.join(files)} to {self.path}"
        if (self.path / REPORT_FILE).exists():
            written += f"\nRun `goforest report` again to bring {REPORT_FILE} up to date."
        return written

    def write(self, files: Mapping[str, Content], outdated: list[str] | None = None, origin: str = "") -> str:
        """Write these files and set aside what is `outdated` or of other data, or else change nothing.

        Returns a line on what was set aside, or none.
        """
        if self.saved is None:
            outdated, origin = self._of_other_data(), "another analysis"
        told: list[str] = []

        def set_aside() -> None:
            if outdated:
                told.append(self._set_aside(outdated, origin))

        with uninterrupted():
            write_whole(self.path, files, set_aside)
        return "".join(told)

    def _of_other_data(self) -> list[str]:
        """The results, and what `check` wrote unless that is of this dataset."""
        genes = self.path / GENES_FILE
        checked = genes.exists() and (self.path / INPUT_REPORT).exists()
        if checked and genes.read_bytes() != to_tsv(self.dataset.gene_table()):
            protect_inputs(self.path, [GENES_FILE])
            return [*RESULT_FILES, GENES_FILE, INPUT_REPORT]
        return RESULT_FILES

    def _outdated(self, saved: Analysis, analysis: Analysis) -> list[str]:
        """The tables that show a part of `saved` that `analysis` lacks, or has with other settings."""
        lost = {
            name: result
            for name, result in saved.results.items()
            if name not in analysis.results or _settings(result) != _settings(analysis.results[name])
        }
        names = [table for name in lost for table in RESULT_TABLES.get(name, [])]
        if self._forest_dropped or (saved.model and saved.model is not analysis.model):
            names += FOREST_TABLES
        if saved.test and TEST.name(saved.test.method.name) in lost and self._rankings_have_fdr():
            names.append(RANKINGS)
        return names

    def _rankings_have_fdr(self) -> bool:
        path = self.path / RANKINGS
        return path.exists() and b"fdr" in path.read_bytes().partition(b"\n")[0].split()

    def _set_aside(self, names: list[str], origin: str) -> str:
        """Move these to a new folder, with a copy of the other results, so that it is the whole earlier analysis."""
        moved = [name for name in dict.fromkeys(names) if (self.path / name).exists()]
        copied = [name for name in RESULT_FILES if name not in moved and (self.path / name).exists()]
        if not moved and not copied:
            return ""
        stem = f"earlier-{datetime.now():%Y%m%d-%H%M%S}"
        places = (self.path / (f"{stem}-{n}" if n > 1 else stem) for n in itertools.count(1))
        earlier = next(place for place in places if not place.exists())
        earlier.mkdir()
        try:
            with blaming(earlier):
                for name in copied:
                    shutil.copy2(self.path / name, earlier)
        except OSError:
            shutil.rmtree(earlier)
            raise
        for name in moved:
            (self.path / name).rename(earlier / name)
        return (
            f"{self.path} held results of {origin}. They are now in {earlier}: {', '.join(moved or copied)}\n"
        )


def _write_table(table: pd.DataFrame, file: IO[bytes]) -> None:
    file.write(to_tsv(table))


def _settings(result: Result) -> str:
    """In a form that is the same for a result that was read from a file."""
    return json.dumps(result.meta, default=lambda value: value.tolist())
