"""What to call a dataset's rows and features. Texts are written for genes and terms, and reworded for a table."""

import re
from collections.abc import Mapping

_CHOICE = re.compile(r"\[([^][|]*)\|([^][|]*)\]")


class Said(str):
    """Text that is worded already. It may hold users' text, and so is never reworded."""


class Words:
    """Called with one of our own texts, and the values for its `{}`, which stay as they are.

    Where another noun is not enough, a text has both wordings: [for genes|for a table].
    """

    def __init__(self, side: int, nouns: Mapping[str, str]) -> None:
        self._side = side
        self._nouns = {**nouns, **{old.capitalize(): new.capitalize() for old, new in nouns.items()}}
        self._found = re.compile(rf"(?<!GO )\b({'|'.join(self._nouns)})(?=s?\b)(?! Ontology)")

    def __call__(self, text: str, *values: object) -> Said:
        if isinstance(text, Said):
            return text
        text = _CHOICE.sub(lambda choice: choice[self._side], text)
        if self._nouns:
            text = self._found.sub(lambda noun: self._nouns[noun[1]], text)
        return Said(text.format(*values) if values else text)


GENES = Words(1, {})
TABLE = Words(2, {"gene": "row", "term": "feature", "annotation count": "count of 1s", "annotation": "1"})
