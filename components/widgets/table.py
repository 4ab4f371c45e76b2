"""A table that sorts, pages, selects and downloads. Only the page in view goes to the browser."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.shell import address, selection
from components.widgets.buttons import download_button
from components.widgets.view import view
from goforest.figures.html.columns import sort_key
from goforest.figures.html.markup import html
from goforest.figures.html.tables import Column, Heading, table_html
from goforest.io.export import to_excel, to_tsv


class Folding(NamedTuple):
    """Rows in sections, by the column `by`. Until it is opened, a section shows its first row, its best by the column
    `rank`, and the selected one.

    `heading` is given a section's rows. The address lists the opened sections under `name`.
    """

    by: str
    heading: Callable[[pd.DataFrame], Markup]
    rank: str
    name: str = "open"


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
    folding: Folding | None = None,
) -> None:
    """Show `rows`. A click on one calls `on_pick` with its value in the column `pick`, as text.

    key: the address has the table's order under KEY-sort, and its page under KEY-page.
    about: what the rows are of. When it changes, the table returns to its own order and its first page.
    complete: adds columns that are too costly to make for all rows; it is given the rows in view, or to download.
    name: of the downloaded file, if not `key`.
    folding: if given, a page holds `page_size` sections. Downloads have all the rows.
    """
    if rows.empty:
        st.caption(empty)
        return
    sort_name, page_name = f"{key}-sort", f"{key}-page"
    _start_over_if_changed(key, (about, st.query_params.get("group"), len(rows)), sort_name, page_name)
    orders = {
        _order_word(by, ascending): (by, ascending)
        for by in columns
        for ascending in (True, False)
        if sortable and by in rows
    }
    order = address.value(sort_name, orders.__getitem__, None, "a table's order")
    if order:
        by = sort_key(rows, order[0]).reset_index(drop=True)
        rows = rows.iloc[by.sort_values(ascending=order[1], kind="stable").index]
    n_entries = rows[folding.by].nunique() if folding else len(rows)
    pages = range(1, (n_entries - 1) // page_size + 2)
    page = address.value(page_name, lambda text: pages.index(int(text)), 0, "a table's page")
    first = page * page_size

    def clicked(click: dict[str, str]) -> None:
        if "pick" in click and on_pick:
            on_pick(click["pick"])
        elif "page" in click:
            turned = min(int(click["page"]) + 1, pages[-1])
            selection.select(**{page_name: turned if turned > 1 else None})
        elif "open" in click and folding:
            address.catch_up()
            selection.select(**{folding.name: sorted(set(address.items(folding.name)) ^ {click["open"]})})
        elif (by := click.get("sort", "")) in rows:
            is_number = columns[by].is_numeric or by == "members"
            ascending = (
                not is_number or "rank" in by or by.split("_")[-1] == "fdr" or by in ("p", "p_adjusted")
            )
            if order == (by, ascending):  # a second click reverses the order
                ascending = not ascending
            selection.select(**{sort_name: _order_word(by, ascending), page_name: None})

    shown, headings = rows.iloc[first : first + page_size], None
    if folding:
        shown, headings = _fold(rows, folding, slice(first, first + page_size), pick, selected)
    body = table_html(
        complete(shown),
        columns,
        pick=pick,
        selected=selected,
        sortable=sortable,
        order=order,
        headings=headings,
    )
    with st.container(key=f"table-{key}", gap=None):
        view(body + _pager(page, page_size, n_entries), key=key, on_click=clicked)
        if download:
            download_buttons(lambda: complete(rows), key, name)


def _start_over_if_changed(key: str, about: Any, *names: str) -> None:
    """Take the table's order and page out of the address if they were chosen for other rows."""
    place = [st.query_params.get(name) for name in names]
    about_before, place_before = st.session_state.get(f"{key}-drawn", (about, place))
    if about != about_before and place == place_before and not address.is_from_history():
        address.drop(*names)
    st.session_state[f"{key}-drawn"] = about, [st.query_params.get(name) for name in names]


def _order_word(by: str, ascending: bool) -> str:
    return by if ascending else f"-{by}"


def _fold(
    rows: pd.DataFrame, folding: Folding, in_view: slice, pick: str | None, selected: Any
) -> tuple[pd.DataFrame, dict[int, Heading]]:
    """The rows to show of the sections in view, and their headings."""
    places: list[int] = []
    headings, is_selected = {}, (rows[pick] == selected).to_numpy() if pick else np.zeros(len(rows), bool)
    codes, sections = pd.factorize(rows[folding.by])
    for code, section in list(enumerate(map(str, sections)))[in_view]:
        own, is_open = np.flatnonzero(codes == code), section in address.items(folding.name)
        text = folding.heading(rows.iloc[own])
        headings[len(places)] = Heading(text, section, is_open if len(own) > 1 else None)
        always = own[0], own[rows[folding.rank].iloc[own].to_numpy(float, na_value=np.inf).argmin()]
        places += [int(place) for place in own if is_open or place in always or is_selected[place]]
    return rows.iloc[places], headings


def download_buttons(make_table: Callable[[], pd.DataFrame], key: str, name: str = "") -> None:
    """TSV and Excel downloads of a table, which is made only when asked for."""
    formats = {
        "TSV": ("tsv", lambda: to_tsv(make_table())),
        "Excel": ("xlsx", lambda: to_excel({key: make_table()})),
    }
    with st.container(horizontal=True, horizontal_alignment="right", key=f"downloads-{key}"):
        for label, (suffix, make) in formats.items():
            download_button(label, make, f"{name or key}.{suffix}", key=f"{key}-{suffix}", type="tertiary")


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
