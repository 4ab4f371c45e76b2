"""A user's file, on disk or uploaded, packed or not."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

import charset_normalizer
from xopen import xopen

from goforest.errors import InputError
from goforest.phrases import some

MB = 1_000_000
MAX_WHOLE = 400 * MB  # unpacked, for a file that is read at once
MAX_STREAMED = 30_000 * MB  # unpacked, for GAF, GPAD and gene2go
MAX_PACKING = 200  # real files unpack to 5 to 30 times their size
PACKED_SUFFIX = r"(?i:\.(?:gz|bz2|xz|zst|zip))"
_BLOCK = 8 * MB
_HEAD = 1 << 18
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True, eq=False)
class InputFile:
    """A name for messages, and either a path or the bytes of an upload."""

    name: str
    content: Path | bytes

    @classmethod
    def of(cls, file: "FileLike") -> "InputFile":
        return file if isinstance(file, InputFile) else cls(Path(file).name or str(file), Path(file))

    @property
    def stem(self) -> str:
        return Path(re.sub(f"{PACKED_SUFFIX}$", "", self.name)).stem

    @cached_property
    def start(self) -> bytes:
        """The first unpacked bytes."""
        with self._open(MAX_STREAMED) as (stream, _):
            return stream.read(_HEAD)

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank."""
        lines = _lines(_decode(self.start))
        whole = lines if len(self.start) < _HEAD else lines[:-1] or lines
        return [line for line in whole if line.strip()]

    def read(self) -> bytes:
        """All the unpacked bytes."""
        with self._open(MAX_WHOLE) as (stream, _):
            data = stream.read(MAX_WHOLE + 1)
        self.limit(len(data), MAX_WHOLE)
        return data

    def lines(self) -> list[str]:
        return _lines(_decode(self.read()))

    def blocks(self) -> Iterator[str]:
        """The text in pieces of whole lines, for files too large to hold."""
        encoding = "utf-16" if self.start.startswith(b"\xff\xfe") else "utf-8-sig"
        with self._open(MAX_STREAMED) as (stream, raw):
            text, size = io.TextIOWrapper(stream, encoding, "replace"), 0
            while block := text.read(_BLOCK):
                rest = text.readline(MB)
                if len(rest) == MB:
                    raise InputError(f"{self.name} has a line of over a million characters.")
                size += len(block) + len(rest)
                self.limit(size, MAX_STREAMED)
                if size > max(10 * _BLOCK, MAX_PACKING * raw.tell()):
                    raise InputError(
                        f"{self.name} unpacks to over {MAX_PACKING} times its size, which is the limit."
                    )
                yield block + rest

    def limit(self, size: int, limit: int) -> None:
        if size > limit:
            raise InputError(
                f"{self.name} is too large: the limit for this kind of file is {limit // MB:,} MB, unpacked."
            )

    @contextmanager
    def _open(self, limit: int) -> Iterator[tuple[Any, Any]]:
        """The unpacked stream and the raw one. A workbook, though a zip, stays packed."""
        with self._raw() as raw:
            if not raw.seekable():
                raise InputError(f"{self.name} is a pipe, which cannot be read twice. Save it as a file.")
            is_zip = raw.read(4) == b"PK\x03\x04"
            self.limit(raw.seek(0, io.SEEK_END), limit)
            raw.seek(0)
            try:
                if is_zip:
                    stream = self._member(zipfile.ZipFile(raw), limit) or raw
                    stream.seek(0)
                else:
                    stream = xopen(raw, "rb", threads=0)
                yield stream, raw
            except (InputError, MemoryError):
                raise
            except Exception as error:  # each format's library has errors of its own
                kind = "zip or Excel" if is_zip else "bzip2, xz, zstd or gzip"
                raise InputError(
                    f"{self.name} is a {kind} file that is cut off or damaged. Get it again."
                ) from error

    def _raw(self) -> IO[bytes]:
        if isinstance(self.content, bytes):
            return io.BytesIO(self.content)
        try:
            file = io.FileIO(self.content)
        except OSError as error:
            raise InputError(f"{self.content!s:.300} cannot be read: {error.strerror or error}.") from error
        file.name = ""  # so that xopen goes by the content: browsers unpack downloads and keep the .gz
        return io.BufferedReader(file)

    def _member(self, archive: zipfile.ZipFile, limit: int) -> IO[bytes] | None:
        self.limit(sum(member.file_size for member in archive.infolist()), limit)
        if _WORKBOOK_PARTS.intersection(archive.namelist()):
            return None
        if "word/document.xml" in archive.namelist():
            raise InputError(f"{self.name} is a Word document. Save its content as plain text or CSV.")
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")
        ]
        if len(names) != 1:
            raise InputError(f"{self.name} holds {len(names)} files ({some(names)}). Unzip it and give one.")
        try:
            return archive.open(names[0])
        except RuntimeError as error:
            raise InputError(
                f"{self.name} has a password or an unusual compression. Unzip it first."
            ) from error


FileLike = InputFile | Path | str


def _decode(data: bytes) -> str:
    encodings = ["utf_8", "utf_16", "cp1252", "mac_roman"]
    guesses = charset_normalizer.from_bytes(
        data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False
    )
    return str(
        min(guesses, key=lambda guess: min(map(encodings.index, guess.could_be_from_charset)), default="")
    )


def _lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
