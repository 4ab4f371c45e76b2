"""The GAF qualifiers that claim less than "this gene does this"."""

from collections.abc import Iterable

import pandas as pd

from goforest.errors import InputError
from goforest.phrases import some

WEAK = "weak"
# Each as a pattern of its names, and of its IDs in the Relation Ontology, which GPAD 2.0 uses.
WEAK_QUALIFIERS = {
    "acts_upstream_of": r"acts_upstream_of|RO:000226[34]|RO:000403[2-5]",
    "contributes_to": r"contributes_to|RO:0002326",
    "colocalizes_with": r"colocalizes_with|RO:0002325",
}


def chosen_qualifiers(choices: Iterable[str]) -> list[str]:
    """The keys of WEAK_QUALIFIERS that these names, or `weak` for all, stand for."""
    choices = [choice.lower() for choice in choices]
    if unknown := [choice for choice in choices if choice not in (WEAK, *WEAK_QUALIFIERS)]:
        raise InputError(f"Unknown qualifier {some(unknown)}. Choose from {some([WEAK, *WEAK_QUALIFIERS])}.")
    return [name for name in WEAK_QUALIFIERS if name in choices or WEAK in choices]


def has_qualifier(qualifiers: pd.Series, name: str) -> pd.Series:
    """Which of a link table's qualifiers are of this kind."""
    spellings = qualifiers.cat.categories.astype("str")
    return qualifiers.isin(spellings[spellings.str.contains(WEAK_QUALIFIERS[name], case=False)])
