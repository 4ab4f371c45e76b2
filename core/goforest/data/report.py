"""The input report: what became of every gene and term on the way to a dataset."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from goforest.errors import InputError
from goforest.io.notes import LeftOut, Note
from goforest.phrases import GO_NOUNS, Nouns

GENE_STATUSES = {
    "used": "In the dataset.",
    "unmatched": "The annotations have no gene under this identifier.",
    "ambiguous": "The identifier fits several genes, so none was chosen.",
    "duplicate": "Already counted, under this or another identifier.",
    "conflicting": "It was given two classes, so it is left out of both.",
    "unannotated": "The gene is known, but has no annotation that passes the filters.",
    "no outcome": "The row has no class or value, or no test result.",
    "small class": "Its class is too small to learn from.",
    "missing cells": "The row of the matrix has an empty cell.",
    "several genes": "The row measures several genes at once, so it counts for none.",
    "no identifier": "The text is a title, a label or a remark, or the row has no identifier.",
    "filtered out": "The row does not meet the row filter.",
}
_MAIN_COLUMNS = ("given", "matched", "unmatched", "ambiguous", "duplicate", "unannotated", "used")
TERM_STATUSES = {
    "kept": "A feature of the dataset.",
    "too few genes": "Annotates fewer of the dataset's genes than the lower limit.",
    "too many genes": "Annotates more of the dataset's genes than the upper limit.",
    "other aspect": "Belongs to an aspect of GO that was not chosen.",
    "replaced": "Retired by the ontology; its genes count for the replacement.",
    "obsolete": "Retired by the ontology, with no replacement.",
    "not in ontology": "The ontology lacks this term.",
    "not a feature": "A column that was dropped, or that cannot be learnt from.",
}
GENE_COLUMNS = ("gene", "class", "status", "id", "symbol", "detail")
TERM_COLUMNS = ("term", "name", "genes", "status")
NO_CLASS = "(none)"


def with_left_out(genes: pd.DataFrame, left_out: Sequence[LeftOut]) -> pd.DataFrame:
    """A report's `genes`, followed by a row for each thing that was set aside."""
    rows = pd.DataFrame(list(left_out), columns=["gene", "status", "detail"])
    return pd.concat(
        [genes, rows.reindex(columns=GENE_COLUMNS, fill_value="").astype("str")], ignore_index=True
    )


@dataclass(frozen=True, eq=False)
class InputReport:
    """What became of the input. A dataset's `report` is one.

    Attributes
    ----------
    genes : pandas.DataFrame
        A row for each identifier given. Columns: gene (as spelt), class, status (see GENE_STATUSES), id and
        symbol (of the gene that it matched, else empty) and detail.
    terms : pandas.DataFrame
        A row for each term met. Columns: term, name, genes (a count) and status (see TERM_STATUSES).
    notes : tuple of Note
        What was done to the input, each with a `text` and whether it is a `warning`.

    Examples
    --------
    >>> from goforest.data import load_dataset
    >>> report = load_dataset(lists={"hits": ["TP53", "ATM", "BRCA1", "BRCA2", "RAD51", "NOSUCH1"]}).report
    >>> report.gene_lists()["unmatched"]["gene"].tolist()
    ['NOSUCH1']
    """

    genes: pd.DataFrame
    terms: pd.DataFrame
    notes: tuple[Note, ...] = ()

    @property
    def warnings(self) -> list[str]:
        return [note.text for note in self.notes if note.warning]

    def gene_counts(self) -> pd.DataFrame:
        """Count the identifiers of each class by their fate.

        Returns
        -------
        pandas.DataFrame
            A row for each class. Columns: given, matched, and one for each status.
        """
        classes = self.genes["class"].replace("", NO_CLASS)
        counts = self.genes.groupby([classes, "status"]).size().unstack(fill_value=0)
        counts = counts.reindex(columns=[*list(GENE_STATUSES)[1:], "used"], fill_value=0)
        counts.insert(0, "given", counts.sum(axis=1))
        counts.insert(1, "matched", (self.genes["id"] != "").groupby(classes).sum())
        counts = counts.sort_index(key=lambda names: names == NO_CLASS, kind="stable")
        return counts.rename_axis(index="class", columns=None)

    def shown_counts(self, nouns: Nouns = GO_NOUNS) -> pd.DataFrame:
        """`gene_counts` without the rarer fates that no gene met. The rows of a table are not matched to anything."""
        counts, always = (
            self.gene_counts(),
            _MAIN_COLUMNS if nouns.is_go else ("given", "used"),
        )
        shown = (name for name in counts if name in always or (name != "matched" and counts[name].any()))
        return counts[list(shown)]

    def term_counts(self) -> dict[str, int]:
        """How many terms met each fate, leaving out the fates that none met."""
        counts = self.terms["status"].value_counts()
        return {status: int(counts[status]) for status in TERM_STATUSES if status in counts}

    def term_summary(self, nouns: Nouns = GO_NOUNS) -> str:
        """`term_counts` as a sentence."""
        fates = ", ".join(f"{number:,} {fate}" for fate, number in self.term_counts().items())
        return f"{nouns.terms.capitalize()}: {fates.replace(' too ', ' with too ') or 'none'}."

    def gene_lists(self) -> dict[str, pd.DataFrame]:
        """The rows that matched a gene, and the rows of each status that occurs."""
        lists = {"matched": self.genes[self.genes["id"] != ""]}
        lists |= {status: self.genes[self.genes["status"] == status] for status in GENE_STATUSES}
        return {name: rows for name, rows in lists.items() if len(rows)}


def notes_in_common(reports: Iterable[InputReport]) -> list[Note]:
    """The notes that every group's report has."""
    first, *others = reports
    return [note for note in first.notes if all(note in other.notes for other in others)]


class UnusableInputError(InputError):
    """The files were read but give no dataset to learn from. The report shows why."""

    def __init__(self, cause: InputError | str, report: InputReport, nouns: Nouns = GO_NOUNS) -> None:
        cause = InputError(cause) if isinstance(cause, str) else cause
        super().__init__(str(cause), *cause.options, example=cause.example)
        self.report, self.nouns = report, nouns
