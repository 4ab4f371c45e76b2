"""Taking a folder for one command at a time."""

import tempfile
from collections.abc import Collection
from pathlib import Path

import click
from filelock import FileLock, Timeout

from goforest.errors import InputError
from goforest.io.writing import PARTIAL, blaming

LOCK = ".goforest.lock"


def claim(folder: Path, names: Collection[str]) -> None:
    """Keep other commands out of this folder until the running one ends. It must be able to write these files.

    Each command adds to the analysis that it read at its start, so of two at once, one would undo the other.
    """
    check_writable(folder, names)
    lock = FileLock(folder / LOCK, mode=0o666, is_singleton=True)  # colleagues may share the folder
    try:
        lock.acquire(blocking=False)
    except Timeout:
        click.echo(f"Waiting for another goforest command to finish with {folder}.", err=True)
        lock.acquire()
    click.get_current_context().call_on_close(lock.release)
    for name in names:
        for left_by_a_crash in folder.glob(f".{Path(name).name}.*{PARTIAL}"):
            left_by_a_crash.unlink()


def is_held_open(path: Path) -> bool:
    """Whether another program keeps this file from being moved or replaced, as Excel does on Windows."""
    try:
        path.rename(path)
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def check_writable(folder: Path, names: Collection[str]) -> None:
    """Make the folder, and refuse now what would fail after the work."""
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(bytes(4096))
    for path in (folder / name for name in names):
        if path.is_dir():
            raise InputError(f"{path} is a folder, where a file must be written. Move it away.")
