"""Getting ready while the user reads the first page."""

import functools
import importlib
import threading
from contextlib import suppress

from goforest.analysis import Analysis
from goforest.analysis.warmup import exercise_engine, start_compiling
from goforest.data import EXAMPLES, Dataset, load_example
from goforest.data.downloads import paper_is_downloaded
from goforest.errors import InputError

_loading = {name: threading.Lock() for name in EXAMPLES}


def with_findings(dataset: Dataset) -> Analysis:
    """Work out the findings before any saving or training competes for the processor."""
    analysis = Analysis.of(dataset)
    for group in analysis.groups.values():
        if group.findings:
            group.findings.table()
    return analysis


@functools.cache
def _load(name: str) -> Analysis:
    return with_findings(load_example(name))


def example(name: str) -> Analysis:
    """An example, with its findings, loaded once for all users."""
    with _loading[name]:
        return _load(name)


@functools.cache
def warm_up() -> None:
    def get_ready() -> None:
        exercise_engine()
        importlib.import_module("goforest.evaluation.cross_validation")  # scikit-learn, which takes a second

    threading.Thread(target=get_ready, name="Compiling", daemon=True).start()


@functools.cache
def preload_examples() -> None:
    """Load the examples that are on this machine. On the very first run, another process compiles meanwhile."""
    start_compiling()

    def load() -> None:
        for name, about in EXAMPLES.items():
            if not about.needs_download or paper_is_downloaded():
                with suppress(InputError):  # a click on the example shows it
                    example(name)

    threading.Thread(target=load, name="Loading examples", daemon=True).start()
