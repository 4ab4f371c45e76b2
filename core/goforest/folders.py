"""Where GO Forest keeps things between runs."""

import os
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    """The folder for downloads and parsed ontologies: `GOFOREST_DATA`, else the user's cache."""
    return Path(os.environ.get("GOFOREST_DATA") or platformdirs.user_cache_dir("goforest"))


def analyses_folder() -> Path:
    """The folder for the dashboard's saved analyses: `GOFOREST_ANALYSES`, else the user's data folder."""
    return Path(os.environ.get("GOFOREST_ANALYSES") or platformdirs.user_data_path("goforest") / "analyses")
