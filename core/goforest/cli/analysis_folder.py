"""The --out folder of a command that adds to the saved analysis."""

import functools
import json
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import IO

import click
import pandas as pd

from goforest.analysis import Analysis, require_classes
from goforest.analysis.files import write_analysis
from goforest.analysis.reuse import differing_settings, with_settings
from goforest.analysis.state import with_usual_trees
from goforest.cli.folder import FOREST_TABLES, LATEST_TEST, RESULT_TABLES, Folder, significance_file
from goforest.cli.printing import print_dataset
from goforest.cli.shared import ANALYSIS_FILE, RANKINGS_FILE, REPORT_FILE
from goforest.data import Dataset
from goforest.data.ends import with_ends
from goforest.forest.settings import ForestSettings
from goforest.io.export import to_tsv
from goforest.io.writing import Content
from goforest.result import TEST, Result
from goforest.stats.methods import METHODS


def _tables_of(result: str) -> list[str]:
    of_tests = {TEST.name(name): [LATEST_TEST, significance_file(name)] for name in METHODS}
    return (RESULT_TABLES | of_tests).get(result, [])


def check_trainable(dataset: Dataset, settings: ForestSettings, what: str) -> None:
    """Refuse now, if any group cannot have this forest."""
    for group in dataset.groups.values() or [dataset]:
        require_classes(with_ends(group), what)
        settings.mtry_for(group.X.shape[1])


class AnalysisFolder(Folder):
    """`saved` is the folder's analysis, if it has one of this dataset."""

    def __init__(self, path: Path, dataset: Dataset) -> None:
        super().__init__(path, dataset, METHODS)
        self.saved = self.load() if self.has_its_analysis else None
        self._forest_dropped = False

    def begin(self, settings: ForestSettings, unused: Collection[str] = ()) -> Analysis:
        """The analysis to add to, as `with_settings` leaves it. Prints the dataset's sources and warnings."""
        print_dataset(self.dataset)
        if settings.trees != click.get_current_context().params["trees"]:  # so the number is not the user's
            settings = with_usual_trees(settings, len(self.dataset.groups) or 1)
        if self.saved is None:
            return Analysis.of(self.dataset, settings)
        analysis = self.saved.for_each_group(lambda group: with_settings(group, settings, unused))
        if _lost_a_forest(self.saved, analysis):  # its memory is needed for the next forest
            self.saved = self.saved.for_each_group(lambda group: replace(group, model=None))
            self._forest_dropped = True
        return analysis

    def save(self, analysis: Analysis, tables: Mapping[str, pd.DataFrame], report: str = "") -> str:
        """Write the analysis, each table under its file name, and any report. Returns what to tell the user.

        Call it before printing any result, since printing ends the command if its reader, such as `head`, has left.
        """
        files: dict[str, Content] = {
            name: functools.partial(_write_table, table) for name, table in tables.items()
        }
        if report:
            files[REPORT_FILE] = report.encode()
        files[ANALYSIS_FILE] = functools.partial(write_analysis, analysis)
        outdated, origin = None, ""
        if self.saved and (outdated := self._outdated(self.saved, analysis)):
            changes = differing_settings(self.saved, analysis.settings)
            told = "; ".join(f"{name} was {old}, and is now {new}" for name, (old, new) in changes.items())
            outdated, origin = [*outdated, REPORT_FILE], f"other settings{told and f' ({told})'}"
        written = f"\n{self.write(files, outdated, origin)}Wrote {', '.join(files)} to {self.path}"
        if not report and (self.path / REPORT_FILE).exists():
            written += f"\nRun `goforest report` again to bring {REPORT_FILE} up to date."
        return written

    def _outdated(self, saved: Analysis, analysis: Analysis) -> list[str]:
        """The tables that show a part of `saved` that `analysis` lacks, or has with other settings."""
        names = list(FOREST_TABLES) if self._forest_dropped or _lost_a_forest(saved, analysis) else []
        for old, new in zip(saved.groups.values(), analysis.groups.values(), strict=True):
            lost = [
                name
                for name, result in old.results.items()
                if name not in new.results or _settings(result) != _settings(new.results[name])
            ]
            names += [table for name in lost for table in _tables_of(name)]
            if self._rankings_show_any(old, lost):
                names.append(RANKINGS_FILE)
        return names

    def _rankings_show_any(self, saved: Analysis, results: list[str]) -> bool:
        """Whether rankings.tsv has the FDR of one of these. The findings' own FDR depends on no setting."""
        path = self.path / RANKINGS_FILE
        if not results or saved.test is None or not path.exists():
            return False
        method, column = ("decoy", b"decoy_fdr") if saved.findings else (saved.test.method.name, b"fdr")
        with path.open("rb") as file:
            return TEST.name(method) in results and column in file.readline().split()


def _lost_a_forest(saved: Analysis, analysis: Analysis) -> bool:
    pairs = zip(saved.groups.values(), analysis.groups.values(), strict=True)
    return any(old.model and old.model is not new.model for old, new in pairs)


def _write_table(table: pd.DataFrame, file: IO[bytes]) -> None:
    file.write(to_tsv(table))


def _settings(result: Result) -> str:
    """In a form that is the same for a result that was read from a file."""
    return json.dumps(result.meta, default=lambda value: value.tolist())
