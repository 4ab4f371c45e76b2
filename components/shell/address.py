"""Reading and writing the page's address, which holds the whole view.

Streamlit's own `bind="query-params"` makes no history entries, and drops a value that it does not know without a word.
"""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from components.widgets.text import md

T = TypeVar("T")

REPLACED = "replaced-addresses"
_NOTICES, _ACCEPTED = "address-notices", "accepted-values"
_IN_FLIGHT = 2.0  # seconds that a new address may need to reach the browser
_HISTORY = (Path(__file__).parents[1] / "assets" / "history.js").read_text(encoding="utf-8")


def read() -> dict[str, str]:
    return {name: value for name, value in st.query_params.items() if value}


def write(address: Mapping[str, str]) -> None:
    if address != (before := read()):
        replaced, _ = st.session_state.get(REPLACED, ([], None))
        replaced = [*replaced[-9:], (time.monotonic(), _page(), before)]
        st.session_state[REPLACED] = replaced, dict(address)
        st.query_params.from_dict(address)


def catch_up() -> None:
    """A hasty click is sent with the address from before the click ahead of it. Keep what that one changed.

    So is a fragment's poll, which may wait behind a draw for any time. A fragment calls this before `st.rerun`.
    """
    replaced, latest = st.session_state.get(REPLACED, ([], None))
    if latest is None or (address := read()) == latest:
        return
    is_poll = bool((context := get_script_run_ctx()) and context.fragment_ids_this_run)
    recent = [
        (where, old) for when, where, old in replaced if is_poll or time.monotonic() - when < _IN_FLIGHT
    ]
    if (_page(), address) in recent and not is_from_history():
        st.query_params.from_dict(latest)
    else:
        del st.session_state[REPLACED]


def drop(*names: str) -> None:
    write({name: value for name, value in read().items() if name not in names})


def is_from_history() -> bool:
    """Whether this draw is for Back or Forward."""
    return bool((context := get_script_run_ctx()) and context.is_history_navigation)


def as_text(value: Any) -> str:
    """A value as the address has it. A list's items are joined by commas. None is left out."""
    if isinstance(value, list | tuple):
        return ",".join(str(item).replace("%", "%25").replace(",", "%2C") for item in value)
    return "" if value is None else str(value)


def items(name: str) -> list[str]:
    """The list that the address has under this name."""
    return _split(st.query_params.get(name, ""))


def value(name: str, parse: Callable[[str], T], default: T, what: str) -> T:
    """What the address has under this name. If `parse` raises ValueError or LookupError, the page says so."""
    if not (text := st.query_params.get(name)):
        return default
    try:
        parsed = parse(text)
    except (ValueError, LookupError):
        reject(name, f"This link asks for “{text}” as {what}, which is not on offer here. It is ignored.")
        return default
    accept(name)
    return parsed


def accept(name: str) -> None:
    """Note that the address has a good value under this name."""
    st.session_state.setdefault(_ACCEPTED, {})[name] = st.query_params.get(name)


def reject(name: str, message: str) -> None:
    """Say that the value under this name is no good. If it was until the user changed something else, drop it."""
    if st.session_state.get(_ACCEPTED, {}).pop(name, "") == st.query_params.get(name):
        drop(name)
    elif name in st.query_params:
        not_found(message)


def values(name: str, options: Mapping[str, T], default: Iterable[T], what: str) -> list[T]:
    """As `value`, for a list. `options` has what each word stands for; "none" is the empty list."""

    def parse(text: str) -> list[T]:
        return [] if text == "none" and text not in options else [options[word] for word in _split(text)]

    return value(name, parse, list(default), what)


def begin_notices() -> None:
    """Keep this place on the page for `not_found`."""
    st.session_state[_NOTICES] = st.empty(), []


def not_found(message: str) -> None:
    """Say at the top of the page, once, that the address names something that is not there."""
    place, said = st.session_state[_NOTICES]
    if message not in said:
        said.append(message)
        place.warning("  \n".join(map(md, said)), icon=":material/link_off:")


def merge_history() -> None:
    """Have the browser keep one history entry for each action."""
    st.html(f"<script>{_HISTORY}</script>", unsafe_allow_javascript=True)


def _split(text: str) -> list[str]:
    return list(dict.fromkeys(unquote(item) for item in text.split(",") if item))


def _page() -> str:
    return context.page_script_hash if (context := get_script_run_ctx()) else ""
