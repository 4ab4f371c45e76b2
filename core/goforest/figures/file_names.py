"""What downloads are called."""

import re

from goforest.data import Dataset


def file_name(dataset: Dataset, *holds: str) -> str:
    """Without its suffix: the analysis, the group, and what the file holds."""
    words = (re.sub(r"[^\w+]+", "-", part)[:40].strip("-") for part in (dataset.name, dataset.group, *holds))
    return "_".join(filter(None, words))
