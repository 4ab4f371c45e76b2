"""A table that sorts, pages, selects and downloads. Only the page in view goes to the browser."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.widgets.buttons import download_button
from components.widgets.view import view
from goforest.figures.html.markup import html
from goforest.figures.html.tables import Column, table_html
from goforest.io.export import to_excel, to_tsv


def table(
    rows: pd.DataFrame,
    columns: Mapping[str, Column],
    *,
    key: str,
    pick: str | None = None,
    selected: Any = None,
    on_pick: Callable[[str], None] | None = None,
    page_size: int = 10,
    sortable: bool = True,
    about: Any = None,
    complete: Callable[[pd.DataFrame], pd.DataFrame] = lambda rows: rows,
    download: bool = True,
    name: str = "",
    empty: str = "Nothing to show.",
) -> None:
    """Show `rows`. A click on one calls `on_pick` with its value in the column `pick`, as text.

    about: what the rows are of. When it changes, the table returns to its own order and its first page.
    complete: adds columns that are too costly to make for all rows; it is given the rows in view, or to download.
    name: of the downloaded file, if not `key`.
    """
    if rows.empty:
        st.caption(empty)
        return
    state = st.session_state.setdefault(f"{key}-state", {})
    if state.get("about") != (about, len(rows)):
        state.update(about=(about, len(rows)), order=None, page=0)
    if state["order"] and state["order"][0] in rows:
        rows = rows.sort_values(state["order"][0], ascending=state["order"][1], kind="stable")
    first = state["page"] * page_size

    def clicked(click: dict[str, str]) -> None:
        if "pick" in click and on_pick:
            on_pick(click["pick"])
        elif "page" in click:
            state["page"] = min(max(int(click["page"]), 0), (len(rows) - 1) // page_size)
        elif (by := click.get("sort", "")) in rows:
            ascending = not columns[by].is_numeric or "rank" in by or by in ("p", "fdr")
            again = state["order"] == (by, ascending)  # a second click reverses the order
            state.update(order=(by, not ascending if again else ascending), page=0)

    shown = complete(rows.iloc[first : first + page_size])
    body = table_html(shown, columns, pick=pick, selected=selected, sortable=sortable, order=state["order"])
    with st.container(key=f"table-{key}", gap=None):
        view(body + _pager(state["page"], page_size, len(rows)), key=key, on_click=clicked)
        if download:
            download_buttons(lambda: complete(rows), key, name)


def download_buttons(make_table: Callable[[], pd.DataFrame], key: str, name: str = "") -> None:
    """TSV and Excel downloads of a table, which is made only when asked for."""
    name = re.sub(r"[^\w.+-]+", "-", name or key)[:80]
    formats = {
        "TSV": ("tsv", lambda: to_tsv(make_table())),
        "Excel": ("xlsx", lambda: to_excel({name: make_table()})),
    }
    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads-{key}"):
        for label, (suffix, make) in formats.items():
            download_button(label, make, f"{name}.{suffix}", key=f"{key}-{suffix}", type="tertiary")


def _pager(page: int, page_size: int, n_rows: int) -> Markup:
    if n_rows <= page_size:
        return Markup()
    last = (n_rows - 1) // page_size
    button = '<button data-page="{}" {}>{}</button>'
    return html(
        '<div class="pager">{}{}<span class="soft">{}</span></div>',
        html(button, page - 1, "disabled" if page == 0 else "", "Previous"),
        html(button, page + 1, "disabled" if page == last else "", "Next"),
        f"{page * page_size + 1:,}–{min((page + 1) * page_size, n_rows):,} of {n_rows:,}",
    )
