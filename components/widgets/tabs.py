"""Tabs of which only the open one is drawn."""

from collections.abc import Callable, Mapping

import streamlit as st


def open_tab(views: Mapping[str, Callable[[], None]], *, key: str) -> None:
    """`views` has the function that draws each tab, by its title."""
    for tab, draw in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                draw()
