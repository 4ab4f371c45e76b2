"""The --out folder. It holds one analysis and that analysis's tables; what a run outdates goes to earlier-TIME."""

import itertools
import json
import shutil
from collections.abc import Collection, Mapping
from datetime import datetime
from pathlib import Path

import click
import pandas as pd

from goforest.analysis import Analysis, load_analysis, save_analysis
from goforest.analysis.compare import same_data
from goforest.analysis.reuse import differing_settings, with_settings
from goforest.analysis.wording import describe_dataset, describe_sources
from goforest.cli.data_options import protect_inputs
from goforest.cli.shared import ANALYSIS_FILE, GENES_FILE, INPUT_REPORT, REPORT_FILE
from goforest.data import Dataset
from goforest.errors import InputError
from goforest.export import to_tsv
from goforest.forest.settings import ForestSettings
from goforest.result import CALIBRATION, EVALUATION, TEST, Result

RANKINGS = "rankings.tsv"
FOREST_TABLES = [RANKINGS, "importance.tsv", "agreement.tsv"]
# By how the name of their result starts.
RESULT_TABLES = {
    EVALUATION: ["performance.tsv", "folds.tsv", "tuning.tsv", "tuned_rankings.tsv"],
    TEST: ["significance.tsv"],
    CALIBRATION: ["calibration.tsv"],
}
RESULT_FILES = [*FOREST_TABLES, *itertools.chain(*RESULT_TABLES.values()), REPORT_FILE, ANALYSIS_FILE]


class Folder:
    """`saved` is the folder's analysis, if it has one of this dataset. Nothing moves until a run has finished."""

    def __init__(self, path: Path, dataset: Dataset) -> None:
        self.path, self.dataset = path, dataset
        protect_inputs(path, RESULT_FILES)
        path.mkdir(parents=True, exist_ok=True)
        try:
            saved = load_analysis(path / ANALYSIS_FILE) if (path / ANALYSIS_FILE).exists() else None
        except InputError as error:
            raise InputError(
                f"{path / ANALYSIS_FILE}: {error} Or move it away, or choose another --out."
            ) from error
        self.saved = saved if saved and same_data(saved.dataset, dataset) else None

    def begin(self, settings: ForestSettings, unused: Collection[str] = ()) -> Analysis:
        """The analysis to add to, as `with_settings` leaves it. Prints the dataset's sources and warnings."""
        dataset = self.dataset
        click.echo(f"{dataset.name}: {describe_dataset(dataset)}\n{describe_sources(dataset)}")
        for warning in dataset.report.warnings if dataset.report else ():
            click.echo(f"Warning: {warning}", err=True)
        return with_settings(self.saved, settings, unused) if self.saved else Analysis.of(dataset, settings)

    def save(self, analysis: Analysis, tables: Mapping[str, pd.DataFrame]) -> str:
        """Write the analysis, and each table under its file name. Returns what to tell the user.

        Call it before printing any result, since printing ends the command if its reader, such as `head`, has left.
        """
        moved = ""
        if self.saved is None:
            moved = self.clear_other_data()
        elif outdated := self._outdated(self.saved, analysis):
            changes = differing_settings(self.saved, analysis.settings)
            told = "; ".join(f"{name} was {old}, and is now {new}" for name, (old, new) in changes.items())
            moved = self._set_aside([*outdated, REPORT_FILE], f"other settings{told and f' ({told})'}")
        save_analysis(analysis, self.path / ANALYSIS_FILE)
        for name, table in tables.items():
            (self.path / name).write_bytes(to_tsv(table))
        update = (
            f"\nRun `goforest report` again to bring {REPORT_FILE} up to date."
            * (self.path / REPORT_FILE).exists()
        )
        return f"\n{moved}Wrote {', '.join([*tables, ANALYSIS_FILE])} to {self.path}{update}"

    def clear_other_data(self) -> str:
        """Set aside the results, and what `check` wrote unless that is of this dataset. Returns a line, or none."""
        genes = self.path / GENES_FILE
        checked = genes.exists() and (self.path / INPUT_REPORT).exists()
        other = checked and genes.read_bytes() != to_tsv(self.dataset.gene_table())
        protect_inputs(self.path, [GENES_FILE] * other)
        return self._set_aside(RESULT_FILES + [GENES_FILE, INPUT_REPORT] * other, "another analysis")

    def _outdated(self, saved: Analysis, analysis: Analysis) -> list[str]:
        """The tables that show a part of `saved` that `analysis` lacks, or has with other settings."""
        lost = {
            name: result
            for name, result in saved.results.items()
            if name not in analysis.results or _settings(result) != _settings(analysis.results[name])
        }
        names = FOREST_TABLES * (saved.model is not None and saved.model is not analysis.model)
        for start, tables in RESULT_TABLES.items():
            names += tables * any(name.startswith(start) for name in lost)
        quoted = any(result is saved.test for result in lost.values()) and self._rankings_have_fdr()
        return names + [RANKINGS] * quoted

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
        for name in copied:
            shutil.copy2(self.path / name, earlier)
        for name in moved:
            (self.path / name).rename(earlier / name)
        return (
            f"{self.path} held results of {origin}. They are now in {earlier}: {', '.join(moved or copied)}\n"
        )


def _settings(result: Result) -> str:
    """In a form that is the same for a result that was read from a file."""
    return json.dumps(result.meta, default=lambda value: value.tolist())
