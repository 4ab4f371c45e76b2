"""Numbers, lists, times and nouns as they are written in a sentence."""

from collections.abc import Iterable
from typing import NamedTuple


def some(values: Iterable[object], limit: int = 5) -> str:
    """The first few values, for a message."""
    texts = [str(value) for value in values]
    shown = ", ".join(text if len(text) <= 60 else f"{text[:57]}..." for text in texts[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def count(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: 1 gene, 1,200 genes."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    """A rough time in words."""
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60), ("seconds", 1)):
        if seconds >= 1.5 * size:
            return f"{float(f'{seconds / size:.2g}'):,.0f} {unit}"
    return "a second"


class Nouns(NamedTuple):
    """What a dataset's rows and features are called. The fields have the words for GO data."""

    gene: str
    genes: str
    term: str
    terms: str
    annotation_count: str
    annotations: str
    yes_no_term: str  # a feature that a row has or lacks
    is_go: bool  # for the remarks that hold only for GO data


GO_NOUNS = Nouns("gene", "genes", "term", "terms", "annotation count", "annotations", "term", is_go=True)
TABLE_NOUNS = Nouns(
    "row", "rows", "feature", "features", "count of 1s", "1s", "yes-or-no feature", is_go=False
)
