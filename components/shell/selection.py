"""What is selected, and how it is shown. It lives in the page's address and nowhere else."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from components.shell import address
from goforest.analysis import Analysis

# These follow from page to page. Any other name in the address belongs to its page.
PARTS = ("analysis", "group", "class", "term", "with", "rule", "gene")
FILTERS = ("sources", "aspects", "min-size", "max-size", "min-support", "significant", "fold")
FOLLOWING = (*PARTS, "search", *FILTERS, "all-terms", "background", "left", "right")
# What a change of each part leaves without meaning.
_STRANDS = {
    "group": ("with", "rule", "open"),
    "class": ("with", "rule", "open"),
    "term": ("with", "rule"),
    "with": ("rule",),
}
_DESTINATION = "destination"


def current() -> dict[str, str]:
    """The whole address."""
    return address.read()


def changed(**changes: Any) -> dict[str, str]:
    """The address for another page: what follows from this one, after these changes."""
    return _apply({name: value for name, value in current().items() if name in FOLLOWING}, changes)


def select(**changes: Any) -> None:
    """Change this page's address. Call it from a callback, so that the whole page is drawn for the new one."""
    address.catch_up()
    address.write(_apply(current(), changes))


def go(page: str, **changes: Any) -> None:
    """From a callback, open another page with a changed selection."""
    address.catch_up()
    st.session_state[_DESTINATION] = (page, changed(**changes))


def follow() -> None:
    """Begin a draw: carry out a `go`."""
    address.catch_up()
    if destination := st.session_state.pop(_DESTINATION, None):
        st.switch_page(f"pages/{destination[0]}.py", query_params=destination[1])


def _apply(before: dict[str, str], changes: dict[str, Any]) -> dict[str, str]:
    """`label` is the class, and `with_` is `with`. None removes a name. What a change leaves stranded is dropped."""
    names = {"label": "class", "with_": "with"}
    texts = {names.get(name, name): address.as_text(value) for name, value in changes.items()}
    moved = {name for name, text in texts.items() if text != before.get(name, "")}
    stranded = (
        list(before) if "analysis" in moved else [lost for name in moved for lost in _STRANDS.get(name, ())]
    )
    if moved & {"group", "class", "search", "all-terms", *FILTERS}:  # also of tables in tabs that are closed
        stranded += [name for name in before if name.endswith("-page")]
    after = {name: text for name, text in before.items() if name not in stranded} | texts
    return {name: after[name] for name in (*PARTS, *after) if after.get(name)}


def first_page(analysis: Analysis) -> str:
    """Where an analysis opens. Findings sends the analyses that have none on to this page."""
    if analysis.dataset.task != "classes":
        return "significance"
    return "findings" if analysis.dataset.is_go_data else "rankings" if analysis.n_trees else "train"


def link(page: str, label: str, icon: str | None = None, help: str | None = None, **changes: Any) -> None:
    """A link to a page that carries the selection along."""
    st.page_link(f"pages/{page}.py", label=label, icon=icon, help=help, query_params=changed(**changes))


def picker(
    widget: Callable[..., Any],
    label: str,
    options: Sequence[Any],
    value: Any,
    on_pick: Callable[[Any], None],
    *,
    key: str,
    **more: Any,
) -> None:
    """A choice widget that shows a part of the selection and changes it."""
    control(functools.partial(widget, label, options, **more), value, on_pick, key=key)


def control(
    widget: Callable[..., Any],
    value: Any,
    on_change: Callable[[Any], None],
    *,
    key: str,
    is_typed: bool = False,
) -> Any:
    """Draw a widget with the value that the address has for it.

    The value is set in every draw, since the session may still hold it for a widget that the browser has dropped.
    That would wipe out what is being typed, so a field that `is_typed` gets it as its default while it has it.
    """
    if is_typed and st.session_state.get(key, value) == value:
        widget = functools.partial(widget, value=value)
    else:
        st.session_state[key] = value
    return widget(key=key, on_change=lambda: on_change(st.session_state[key]))
