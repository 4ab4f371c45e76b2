"""Buttons that act on what is on the screen, even if the last thing typed was not confirmed with Enter.

A callback's arguments are those of the previous draw. So a click is only noted, and is acted on in the next draw.
Number fields near these buttons have no bounds of their own: the browser would hold back a number out of bounds,
and the click would use the one before it. The library refuses such a number by name instead.
"""

import threading
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

_CLICKED = "clicked"
DRAW_SECONDS = 60  # the longest that a download waits for the page to be drawn


def button(label: str, *, key: str, **style: Any) -> bool:
    """Whether it was clicked. Unlike Streamlit's, the click outlasts a draw that a job's progress cuts short."""
    st.button(label, key=key, on_click=_note_click, args=(key,), **style)
    return _take_click(key) and not style.get("disabled")


def forget_click(key: str) -> None:
    """For a button that this draw leaves out, so that it does not act when it is next drawn."""
    _take_click(key)


class _Download:
    """The browser asks for the file while the draw that its click set off is still running, so it has to wait."""

    def __init__(self, make: Callable[[], bytes]) -> None:
        self.make, self.drawn = make, threading.Event()

    def content(self) -> bytes:
        self.drawn.wait(DRAW_SECONDS)
        self.drawn.clear()
        return self.make()


def download_button(label: str, make: Callable[[], bytes], file_name: str, *, key: str, **style: Any) -> None:
    """A file that is made only when asked for."""
    # Weak, so that a page that was left does not keep its analysis in memory.
    downloads = st.session_state.setdefault("downloads", WeakValueDictionary())
    download = downloads.setdefault(key, _Download(make))
    download.make = make
    st.download_button(
        label,
        download.content,
        file_name,
        key=key,
        on_click=_note_click,
        args=(key,),
        icon=":material/download:",
        **style,
    )
    if _take_click(key):
        download.drawn.set()


def _note_click(key: str) -> None:
    st.session_state[f"{_CLICKED}-{key}"] = True


def _take_click(key: str) -> bool:
    return st.session_state.pop(f"{_CLICKED}-{key}", False)
