"""Where the dashboard keeps analyses, and who may see which.

An analysis has an unguessable ID, and whoever has the ID may open it. It lies on the *shelf* of the browser that
made it. A browser's secret key lists only that shelf. The owner's key, which `goforest` prints, lists them all.
The shelf of an owner's key is marked, so that the key is known to be retired once another has replaced it.
"""

import hashlib
import re
import secrets
import time
from pathlib import Path

from filelock import FileLock

from goforest.folders import analyses_folder
from goforest.io.writing import PARTIAL

SUFFIX = ".goforest"
ABANDONED_SECONDS = 3600  # no save takes this long, so another server is not still writing the file
_OWNERS = ".owner"
_TOKEN = re.compile(r"[0-9a-f]{32}")


def new_token() -> str:
    return secrets.token_hex(16)


def is_token(text: object) -> bool:
    return isinstance(text, str) and _TOKEN.fullmatch(text) is not None


def lock_path(path: Path) -> Path:
    """The file that a server locks while it works on the analysis at `path`."""
    return path.with_name(f".{path.stem}.lock")


class Shelves:
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or analyses_folder()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.id = self._token("folder.id")
        self._mark(self.owner_key())

    def owner_key(self) -> str:
        return self._token("owner.key")

    def is_owner(self, key: object) -> bool:
        return is_token(key) and secrets.compare_digest(str(key), self.owner_key())

    def is_valid(self, key: object) -> bool:
        """Whether this is a key, and not an owner's key that has been replaced."""
        return is_token(key) and (self.is_owner(key) or not self.is_owners(self.shelf(str(key))))

    def is_owners(self, shelf: Path) -> bool:
        return (shelf / _OWNERS).exists()

    def shelf(self, key: str) -> Path:
        return self.folder / hashlib.sha256(key.encode()).hexdigest()[:24]

    def new_path(self, key: str) -> Path:
        """Where a new analysis on this key's shelf goes. The file's stem is its ID."""
        if self.is_owner(key):
            self._mark(key)
        self.shelf(key).mkdir(exist_ok=True)
        return self.shelf(key) / f"{new_token()}{SUFFIX}"

    def find(self, analysis_id: str) -> Path | None:
        return next(self.folder.glob(f"*/{analysis_id}{SUFFIX}"), None) if is_token(analysis_id) else None

    def paths(self, key: str) -> list[Path]:
        """The analyses that this key may list and delete."""
        if not self.is_valid(key):
            return []
        shelf = "*" if self.is_owner(key) else self.shelf(key).name
        return list(self.folder.glob(f"{shelf}/*{SUFFIX}"))

    def may_change(self, key: str, path: Path) -> bool:
        """Whether the analysis at `path` is this key's own. Not even the owner overwrites another's results."""
        if self.is_owner(key):
            return self.is_owners(path.parent)
        return self.is_valid(key) and path.parent == self.shelf(key)

    def sweep(self) -> None:
        """Delete what crashes left half written."""
        for path in self.folder.glob(f"*/.*{PARTIAL}"):
            if path.stat().st_mtime < time.time() - ABANDONED_SECONDS:
                path.unlink(missing_ok=True)

    def _mark(self, owner_key: str) -> None:
        self.shelf(owner_key).mkdir(exist_ok=True)
        (self.shelf(owner_key) / _OWNERS).touch()

    def _token(self, name: str) -> str:
        """The token in this file, which is made if it is missing. Servers that start together get the same one."""
        path = self.folder / name
        if path.exists() and is_token(token := path.read_text()):
            return token
        with FileLock(self.folder / ".lock"):
            if not path.exists() or not is_token(path.read_text()):
                path.touch(mode=0o600)
                path.write_text(new_token())
            return path.read_text()
