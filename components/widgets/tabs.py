"""Tabs of which only the open one is drawn. The address names it under `key`, unless it is the first."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from components.shell import address, selection
from components.widgets.choices import word_for


def choose_tab(titles: Sequence[str], *, key: str) -> tuple[str, Any]:
    """The open tab's title and its container."""
    by_word = {word_for(title): title for title in titles}
    title = address.value(key, by_word.__getitem__, titles[0], "the tab")

    def opened(new: str) -> None:
        selection.select(**{key: None if new == titles[0] else word_for(new)})

    tabs = selection.control(functools.partial(st.tabs, titles), title, opened, key=key)
    return title, tabs[titles.index(title)]


def open_tab(views: Mapping[str, Callable[[], None]], *, key: str) -> None:
    """`views` has the function that draws each tab, by its title."""
    title, tab = choose_tab(list(views), key=key)
    with tab:
        views[title]()
