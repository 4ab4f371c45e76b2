"""What a reader tells the input report."""

from typing import NamedTuple


class Note(NamedTuple):
    """Something that was done to the input. A warning is one that may change the conclusions."""

    text: str
    warning: bool = False


class LeftOut(NamedTuple):
    """A word or row that a reader set aside before matching. `status` is one of GENE_STATUSES."""

    text: str
    status: str
    detail: str = ""


def no_identifier(text: str, detail: str) -> LeftOut:
    """A title, a label or a remark, cut to a length that a report can show."""
    return LeftOut(text[:200], "no identifier", detail)
