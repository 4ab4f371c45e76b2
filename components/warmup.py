"""Compiling the engine while the user reads the first page."""

import functools
import threading

from goforest.analysis.warmup import exercise_engine


@functools.cache
def warm_up() -> None:
    threading.Thread(target=exercise_engine, name="Compiling", daemon=True).start()
