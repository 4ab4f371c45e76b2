"""The one selection: analysis, group, class, term, rule and gene. It lives in the URL and nowhere else."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from goforest.analysis import Analysis

PARTS = ("analysis", "group", "class", "term", "rule", "gene")
_DESTINATION = "destination"


def current() -> dict[str, str]:
    return {part: st.query_params[part] for part in PARTS if st.query_params.get(part)}


def changed(**changes: Any) -> dict[str, str]:
    """The selection after these changes; `label` is the class. What a change leaves stranded is dropped."""
    before = current()
    changes = {("class" if part == "label" else part): value for part, value in changes.items()}
    moved = {part for part, value in changes.items() if str(value) != before.get(part)}
    stranded = PARTS if "analysis" in moved else ("rule",) if moved & {"group", "class", "term"} else ()
    after = {part: value for part, value in before.items() if part not in stranded} | changes
    return {part: str(after[part]) for part in PARTS if after.get(part) is not None}


def select(**changes: Any) -> None:
    """Change the selection. Call it from a callback, so that the whole page is drawn for the new one."""
    if (after := changed(**changes)) != st.query_params.to_dict():
        st.query_params.from_dict(after)


def go(page: str, **changes: Any) -> None:
    """From a callback, open another page with a changed selection."""
    st.session_state[_DESTINATION] = (page, changed(**changes))


def follow() -> None:
    """Carry out a `go`."""
    if destination := st.session_state.pop(_DESTINATION, None):
        st.switch_page(f"pages/{destination[0]}.py", query_params=destination[1])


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
    st.session_state[key] = value
    widget(label, options, key=key, on_change=lambda: on_pick(st.session_state[key]), **more)
