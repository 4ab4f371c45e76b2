"""The --out folder. It holds one analysis and that analysis's tables; what a run outdates goes to earlier-TIME.

Nothing here loads the forest's engine, which `goforest findings` does without.
"""

import itertools
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from goforest.cli.claiming import check_writable, claim, is_held_open
from goforest.cli.data_options import protect_inputs
from goforest.cli.interrupts import uninterrupted
from goforest.cli.shared import (
    ANALYSIS_FILE,
    COMBINATIONS_FILE,
    FINDINGS_FILE,
    GENES_FILE,
    GROUPS_FILE,
    INPUT_REPORT,
    PREDICTIONS_FILE,
    RANKINGS_FILE,
    REPORT_FILE,
)
from goforest.data import Dataset
from goforest.data.ends import with_ends
from goforest.enrichment.findings import Findings, findings_of_groups
from goforest.errors import InputError
from goforest.fingerprint import fingerprint
from goforest.io.export import to_tsv
from goforest.io.writing import Content, blaming, write_whole
from goforest.result import CALIBRATION, EVALUATION, TEST

if TYPE_CHECKING:
    from goforest.analysis import Analysis

FOREST_TABLES = [RANKINGS_FILE, PREDICTIONS_FILE, "importance.tsv", "agreement.tsv"]
LATEST_TEST = "significance.tsv"
RESULT_TABLES = {
    EVALUATION: ["performance.tsv", "folds.tsv", "tuning.tsv", "tuned_rankings.tsv"],
    CALIBRATION: ["calibration.tsv"],
}


def significance_file(method: str) -> str:
    return f"significance-{method}.tsv"


def findings_tsv(by_group: Mapping[str, Findings], with_background: bool) -> bytes:
    return to_tsv(pd.concat(found.table(with_background=with_background) for found in by_group.values()))


class Folder:
    """Nothing in it moves until a run has finished. `methods` are the tests whose tables the run may write."""

    def __init__(self, path: Path, dataset: Dataset, methods: Iterable[str] = ()) -> None:
        self.path, self.loaded, self.dataset = path, dataset, with_ends(dataset)
        self.result_files = [FINDINGS_FILE, COMBINATIONS_FILE, *FOREST_TABLES]
        self.result_files += itertools.chain(*RESULT_TABLES.values())
        self.result_files += [LATEST_TEST, *map(significance_file, methods), REPORT_FILE, ANALYSIS_FILE]
        protect_inputs(path, self.result_files)
        claim(path, self.result_files)
        self.has_its_analysis = (path / ANALYSIS_FILE).exists() and self._recognise_analysis()

    def _recognise_analysis(self) -> bool:
        """Whether the saved analysis is of this dataset. The tables of its tests count as result files."""
        manifest = _manifest(self.path / ANALYSIS_FILE)
        if "fingerprint" not in manifest:  # it is damaged, or in the first format
            saved = self.load()
            groups = (group.dataset for group in saved.groups.values())
            manifest = {"fingerprint": fingerprint(groups), "results": saved.results}
        tests = {significance_file(method) for method in TEST.among(manifest["results"])}
        self.result_files += sorted(
            tests & {path.name for path in self.path.iterdir()} - {*self.result_files}
        )
        return manifest["fingerprint"] == fingerprint(self.dataset.groups.values() or [self.dataset])

    def load(self) -> "Analysis":
        from goforest.analysis import load_analysis

        try:
            return load_analysis(self.path / ANALYSIS_FILE)
        except InputError as error:
            raise InputError(
                f"{self.path / ANALYSIS_FILE}: {error} Or move it away, or choose another --out."
            ) from error

    def reserve_groups_file(self) -> None:
        """groups.tsv is a likely name for a file of the user's own."""
        protect_inputs(self.path, [GROUPS_FILE])
        check_writable(self.path, [GROUPS_FILE])
        if (self.path / GROUPS_FILE).exists() and not self._has_groups_file():
            raise InputError(
                f"{self.path / GROUPS_FILE} is not from GO Forest, and would be overwritten. Choose another --out."
            )

    def write(self, files: Mapping[str, Content], outdated: list[str] | None = None, origin: str = "") -> str:
        """Write these files and set aside what is `outdated` or of other data, or else change nothing.

        Returns a line on what was set aside, or none.
        """
        if not self.has_its_analysis:
            outdated, origin = self._of_other_data(files.get(FINDINGS_FILE)), "another analysis"
            self.result_files = outdated
        told: list[str] = []
        held = [name for name in dict.fromkeys([*files, *(outdated or ())]) if is_held_open(self.path / name)]
        places = {name: _stamped(name) if name in held else name for name in files}

        def set_aside() -> None:
            if outdated:
                told.append(self._set_aside(outdated, origin, held))

        with uninterrupted():
            write_whole(self.path, {places[name]: content for name, content in files.items()}, set_aside)
        if held:
            instead = [f" The new {name} is {places[name]}." for name in held if name in files]
            raise InputError(
                f"{''.join(told)}The results are saved in {self.path}, but another program, such as Excel, holds "
                f"{' and '.join(held)} open, which is left out of date.{''.join(instead)}"
            )
        return "".join(told)

    def _of_other_data(self, findings: Content | None) -> list[str]:
        """The results, but for the tables that need no analysis and are as this dataset would give them."""
        names, genes = list(self.result_files), self.path / GENES_FILE
        if not (self.path / ANALYSIS_FILE).exists() and self._has_its_findings(findings):
            names.remove(FINDINGS_FILE)
        checked = genes.exists() and (self.path / INPUT_REPORT).exists()
        if checked and genes.read_bytes() != to_tsv(self.loaded.gene_table()):
            names += [GENES_FILE, INPUT_REPORT]
        if self._has_groups_file() and (self.path / GROUPS_FILE).read_bytes() not in (
            to_tsv(dataset.group_table()) for dataset in (self.dataset, self.loaded)
        ):
            names.append(GROUPS_FILE)
        protect_inputs(self.path, names)
        return names

    def _has_its_findings(self, new: Content | None) -> bool:
        path, dataset = self.path / FINDINGS_FILE, self.dataset
        if not path.exists() or not dataset.is_go_data or dataset.task != "classes":
            return False
        if (written := path.read_bytes()) == new:
            return True
        by_group = findings_of_groups(dataset)
        return any(written == findings_tsv(by_group, with_background) for with_background in (False, True))

    def _has_groups_file(self) -> bool:
        path = self.path / GROUPS_FILE
        return path.is_file() and path.read_bytes().startswith(b"group\tgene\tclass")

    def _set_aside(self, names: list[str], origin: str, held: list[str]) -> str:
        """Move these to a new folder, with a copy of the other results, so that it is the whole earlier analysis."""
        moved = [name for name in dict.fromkeys(names) if (self.path / name).exists() and name not in held]
        copied = [name for name in self.result_files if name not in moved and (self.path / name).exists()]
        if not moved and not copied:
            return ""
        stem = _stamped("earlier")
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


def _stamped(name: str) -> str:
    return str(Path(name).with_stem(f"{Path(name).stem}-{datetime.now():%Y%m%d-%H%M%S}"))


def _manifest(path: Path) -> dict[str, Any]:
    """What an analysis file says of itself; nothing if it cannot be read."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("manifest.json") as member:
            manifest = json.loads(member.read(2**24))
        return {"fingerprint": manifest["fingerprint"], "results": dict(manifest["results"])}
    except (
        zipfile.BadZipFile,
        zlib.error,
        OSError,
        EOFError,
        RuntimeError,
        LookupError,
        TypeError,
        ValueError,
    ):
        return {}
