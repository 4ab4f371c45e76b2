"""What a user has entered so far. It lives in that user's session; `restore` keeps it over a reload."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from goforest.errors import InputError

PREFIX = "data-"  # of all that the page keeps in the session
FILES, RESULTS = f"{PREFIX}files", f"{PREFIX}results"
Value = TypeVar("Value")


def kept(name: str, about: Any = None) -> dict[str, Any]:
    """Keywords for a widget whose value outlasts a visit to other pages, until `about` changes."""
    return {
        "key": f"{PREFIX}{name}" if about is None else f"{PREFIX}{name}-{hash(about)}",
        "persist_state": "session",
    }


def remember(
    name: str, inputs: tuple[Any, ...], compute: Callable[[], Value], busy: str = "Reading"
) -> Value:
    """The result of `compute`, or its InputError, worked out again only when `inputs` change."""
    results = st.session_state.setdefault(RESULTS, {})
    if name not in results or results[name][0] != inputs:
        with st.spinner(busy):
            try:
                results[name] = (inputs, compute())
            except InputError as error:
                results[name] = (inputs, error)
    result = results[name][1]
    if isinstance(result, InputError):
        raise result.with_traceback(None)
    return result
