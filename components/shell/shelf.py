"""The list of this browser's saved analyses."""

import functools
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from components.shell import selection
from components.shell.browser import browser_key
from components.widgets.table import table
from goforest.analysis.files import read_manifest
from goforest.errors import InputError
from goforest.figures.html.tables import Column
from goforest.forest.settings import ForestSettings
from goforest.report.wording import describe_settings
from goforest.server.store import store

COLUMNS = {
    "name": Column("Analysis", "The dataset's name. Click a row to open the analysis."),
    "forest": Column(
        "Forest",
        "The trees grown so far, any unusual settings, and the random seed. Train explains each setting.",
    ),
    "created": Column("Started", "When the analysis was made.", lambda row: when(row["created"])),
    "megabytes": Column("MB", "The size of its file.", ".1f"),
}


def when(created: pd.Timestamp) -> str:
    """A time as the browser's clock shows it."""
    return f"{created - pd.Timedelta(minutes=st.context.timezone_offset or 0):%d %b %Y, %H:%M}"


@functools.lru_cache(maxsize=4096)
def _describe(path: Path, modified: float, size: int) -> dict[str, Any]:
    known = {"id": path.stem, "megabytes": size / 1e6}
    try:
        manifest = read_manifest(path)
        groups = [manifest, *manifest["groups"]]
        largest = max(groups, key=lambda group: group["trees"])
        n_trees, dataset = largest["trees"], manifest["dataset"]
        forest = describe_settings(ForestSettings(**largest["settings"]), n_trees) if n_trees else "none"
        if n_trees and len(groups) > 1:
            forest = f"{sum(group['trees'] > 0 for group in groups)} of {len(groups)} groups, up to {forest}"
        return known | {
            "name": str(dataset["name"]),
            "forest": forest,
            "created": pd.to_datetime(manifest["created"], utc=True),
            "ranked": dataset["task"] == "classes" and n_trees > 0,
            "page": "findings",
        }
    except (InputError, LookupError, TypeError, ValueError):
        created = pd.Timestamp(modified, unit="s", tz="UTC")
        return known | {
            "name": "A file that cannot be read",
            "forest": "",
            "created": created,
            "ranked": False,
            "page": "saved",
        }


def saved_analyses() -> pd.DataFrame:
    """A row for each, the newest first."""
    files = ((path, path.stat()) for path in store().shelves.paths(browser_key()))
    rows = [_describe(path, status.st_mtime, status.st_size) for path, status in files]
    return pd.DataFrame(rows, columns=["id", "ranked", "page", *COLUMNS]).sort_values(
        "created", ascending=False
    )


def show_shelf(heading: str, page_size: int = 10, stay: bool = False) -> None:
    """A click opens an analysis: on this page if `stay`, else on the page that suits it."""
    saved = saved_analyses()

    def open_one(analysis_id: str) -> None:
        if stay:
            selection.select(analysis=analysis_id)
        else:
            selection.go(
                next(iter(saved.loc[saved["id"] == analysis_id, "page"]), "saved"), analysis=analysis_id
            )

    if len(saved):
        st.subheader(heading, anchor=False)
        chosen = selection.current().get("analysis")
        table(
            saved,
            COLUMNS,
            key="shelf",
            pick="id",
            selected=chosen,
            on_pick=open_one,
            page_size=page_size,
            download=False,
        )
