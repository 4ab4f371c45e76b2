"""Where the dashboard keeps analyses, and who may see which.

An analysis has an unguessable ID, and whoever has the ID may open it. It lies on the *shelf* of the browser that
made it. A browser's secret key lists only that shelf. The owner's key, which `goforest` prints, lists them all.
"""

import hashlib
import re
import secrets
import time
from pathlib import Path

from goforest.folders import analyses_folder

SUFFIX = ".goforest"
PARTIAL = ".partial"
_TOKEN = re.compile(r"[0-9a-f]{32}")


def new_token() -> str:
    return secrets.token_hex(16)


def is_token(text: object) -> bool:
    return isinstance(text, str) and _TOKEN.fullmatch(text) is not None


class Shelves:
    def __init__(self) -> None:
        self.folder = analyses_folder()
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def owner_key(self) -> str:
        path = self.folder / "owner.key"
        if not path.exists() or not is_token(path.read_text()):
            path.touch(mode=0o600)
            path.write_text(new_token())
        return path.read_text()

    def is_owner(self, key: object) -> bool:
        return is_token(key) and secrets.compare_digest(str(key), self.owner_key())

    def new_path(self, key: str) -> Path:
        """Where a new analysis on this key's shelf goes. The file's stem is its ID."""
        self._shelf(key).mkdir(exist_ok=True)
        return self._shelf(key) / f"{new_token()}{SUFFIX}"

    def find(self, analysis_id: str) -> Path | None:
        return next(self.folder.glob(f"*/{analysis_id}{SUFFIX}"), None) if is_token(analysis_id) else None

    def paths(self, key: str) -> list[Path]:
        """The analyses that this key may list and delete."""
        shelf = "*" if self.is_owner(key) else self._shelf(key).name
        return list(self.folder.glob(f"{shelf}/*{SUFFIX}"))

    def may_change(self, key: str, path: Path) -> bool:
        """Whether this key may change the analysis at `path`."""
        return self.is_owner(key) or path.parent == self._shelf(key)

    def sweep(self) -> None:
        """Delete what crashes left half written."""
        for path in self.folder.glob(f"*/.*{PARTIAL}"):
            if path.stat().st_mtime < time.time() - 3600:
                path.unlink(missing_ok=True)

    def _shelf(self, key: str) -> Path:
        return self.folder / hashlib.sha256(key.encode()).hexdigest()[:24]
