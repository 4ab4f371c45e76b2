"""Ctrl-C ends a command at once, unless it is saving.

A KeyboardInterrupt would not: the compiler swallows it or prints a traceback, and busy threads delay the exit.
"""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

STDERR = 2
SHOW_CURSOR = "\x1b[?25h"  # progress bars hide it


@contextmanager
def stopping_at_once() -> Iterator[None]:
    def stop(*_: object) -> None:
        _say(f"{SHOW_CURSOR}\nStopped." if os.isatty(STDERR) else "\nStopped.")
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)  # so that a shell's loop stops too

    with _on_interrupt(stop):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Put off Ctrl-C until this block has saved its results."""
    pressed = False

    def put_off(*_: object) -> None:
        nonlocal pressed
        pressed = True
        _say("\nSaving the results first.")

    with _on_interrupt(put_off):
        yield
    if pressed:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def _on_interrupt(handler: Callable[..., None]) -> Iterator[None]:
    """Only the main thread gets signals, and a script's background job must go on ignoring this one."""
    earlier = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(earlier):
        yield
        return
    signal.signal(signal.SIGINT, handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, earlier)


def _say(text: str) -> None:
    with suppress(OSError):
        os.write(
            STDERR, f"{text}\n".encode()
        )  # not through sys.stderr, which may be in the middle of a write
