"""Buttons that act on what is on the screen, even if the last thing typed was not confirmed with Enter.

A callback's arguments are those of the previous draw. So a click is only noted, and is acted on in the next draw.
Number fields near these buttons have no bounds of their own: the browser would hold back a number out of bounds,
and the click would use the one before it. The library refuses such a number by name instead.
"""

import secrets
from collections.abc import Callable
from typing import Any

import streamlit as st

_CLICKED = "clicked"
_FILES = "files-to-send"

# Hides the button of a finished file, and presses it once, as soon as the browser has drawn it.
_SEND = """<style>.st-key-FILE { display: none }</style>
<script>
window["FILE"] ??= setInterval(() => {
    const button = document.querySelector(".st-key-FILE button:enabled");
    if (button) {
        clearInterval(window["FILE"]);
        button.click();
    }
}, 20);
</script>"""


def button(label: str, *, key: str, **style: Any) -> bool:
    """Whether it was clicked. Unlike Streamlit's, the click outlasts a draw that a job's progress cuts short."""
    group = st.query_params.get("group", "")  # a click just before a switch must not act on the next group
    st.button(label, key=key, on_click=_note_click, args=(key, group), **style)
    return _take_click(key) == group and not style.get("disabled")


def forget_click(key: str) -> None:
    """For a button that this draw leaves out, so that it does not act when it is next drawn."""
    _take_click(key)


def download_button(label: str, make: Callable[[], bytes], file_name: str, *, key: str, **style: Any) -> None:
    """A file that is made only when asked for, in the draw that follows the click.

    Streamlit's own deferred download fails if the page is drawn again during the click, as it is after typing.
    """
    files = st.session_state.setdefault(_FILES, {})
    with st.container(width="content", gap=None):
        st.button(label, key=key, on_click=_note_click, args=(key,), icon=":material/download:", **style)
        if f"{_CLICKED}-{key}" in st.session_state:
            # The click is taken last, so that a draw that is cut short leaves it to the next one.
            try:
                with st.spinner("Making the file"):
                    files[key] = f"file-{secrets.token_hex(8)}", make()
            except Exception:
                forget_click(key)
                raise
            forget_click(key)
        if key in files:
            name, content = files[key]
            st.html(_SEND.replace("FILE", name), unsafe_allow_javascript=True)
            st.download_button(label, content, file_name, key=name, on_click=files.pop, args=(key, None))


def _note_click(key: str, group: str = "") -> None:
    st.session_state[f"{_CLICKED}-{key}"] = group


def _take_click(key: str) -> str | None:
    """The group that was on screen, if there was a click."""
    return st.session_state.pop(f"{_CLICKED}-{key}", None)
