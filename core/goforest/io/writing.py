"""Writing files whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PARTIAL = ".partial"  # ends the name of a file that is still being written

Content = bytes | Callable[[IO[bytes]], object]
"""A file's bytes, or a function that writes them."""


def write_whole(
    folder: Path, files: Mapping[str, Content], when_ready: Callable[[], object] = lambda: None
) -> None:
    """Write all these files, or leave all as they were: none is replaced until each is complete on the disk.

    A name may have a subfolder. `when_ready` is called just before the files are replaced, and may move the old ones.
    """
    partials = {
        folder / name: folder / f".{Path(name).name}.{secrets.token_hex(4)}{PARTIAL}" for name in files
    }
    try:
        for (path, partial), content in zip(partials.items(), files.values(), strict=True):
            with blaming(path), partial.open("wb") as file:
                with suppress(OSError):  # there may be no old file, or the disk has no modes
                    shutil.copymode(path, partial)  # so that a private file stays private
                if isinstance(content, bytes):
                    file.write(content)
                else:
                    content(file)
                file.flush()
                os.fsync(file.fileno())
        when_ready()
        for path, partial in partials.items():
            with blaming(path):
                path.parent.mkdir(exist_ok=True)
                partial.replace(path)
    finally:
        for partial in partials.values():
            with suppress(OSError):
                partial.unlink()


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Make an error name this path, where it would name a temporary file or, on a full disk, none."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error
