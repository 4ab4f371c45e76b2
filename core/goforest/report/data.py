"""A dataset in plain words. `goforest findings` prints these, so they need nothing of the forest."""

from collections.abc import Collection

import numpy as np

from goforest.data import Dataset
from goforest.phrases import count, some


def describe_dataset(dataset: Dataset) -> str:
    size = f"{count(dataset.X.shape[0], dataset.nouns.gene)}, {count(dataset.X.shape[1], 'feature')}"
    if dataset.task != "classes":
        return f"{size}; outcome {dataset.outcome}"
    sizes = dict(zip(*np.unique(dataset.y, return_counts=True), strict=True))
    return f"{size}; classes {', '.join(f'{label} ({sizes[label]:,})' for label in dataset.classes)}"


def describe_groups(names: Collection[str]) -> str:
    return f"{count(len(names), 'group')}: {some(names, 12)}"


def input_warnings(dataset: Dataset) -> list[str]:
    """Those of every group, each once."""
    reports = [group.report for group in dataset.groups.values() or [dataset] if group.report]
    return list(dict.fromkeys(warning for report in reports for warning in report.warnings))


def describe_sources(dataset: Dataset) -> str:
    """Where the data came from, with release dates and credits."""
    details = (
        (s, "; ".join(filter(None, [s.release and f"release {s.release}", s.credit])))
        for s in dataset.sources
    )
    return " ".join(f"{s.role}: {s.name}{f' ({detail})' if detail else ''}." for s, detail in details)
