"""A link only reads. Whoever changes an analysis that is not theirs gets a copy of their own."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from components.shell import selection
from components.shell.browser import browser_key
from components.widgets.text import md
from goforest.analysis import Analysis
from goforest.errors import InputError
from goforest.server.entry import guards
from goforest.server.group import GroupEntry
from goforest.server.store import Entry, store

_LAST_COPY, _COPIED, _REFUSAL = "last-copy", "copied", "refusal"


def is_own(entry: Entry | GroupEntry) -> bool:
    return store().shelves.may_change(browser_key(), entry.path)


def may_stop(entry: Entry) -> bool:
    """The server's owner may stop anyone's job."""
    return is_own(entry) or store().shelves.is_owner(browser_key())


def own(entry: GroupEntry) -> GroupEntry:
    """The entry that this browser may change: this one, or a new copy, which becomes the selected analysis.

    If there can be neither, the click ends here and the page says why.
    """
    with _refusing():
        if is_own(entry):
            entry.whole.check_free()
            return entry
        # The second click of a double click still names the original, though its copy is selected by then.
        selected = selection.current()
        again = st.session_state.get(_LAST_COPY) == (entry.id, selected.get("analysis"))
        if again and (copy := store().get(selected["analysis"])):
            return GroupEntry(copy, entry.index)
    owned = add_own(
        entry.analysis.for_each_group(
            lambda each: Analysis(
                each.prepared, each.settings, each.model, each.results, versions=each.versions
            )
        )
    )
    owned.whole.start_saving("Saving your copy")
    selection.select(**selected | {"analysis": owned.id})
    st.session_state.update({_LAST_COPY: (entry.id, owned.id), _COPIED: True})
    return owned


def add_own(analysis: Analysis) -> GroupEntry:
    """Put a new analysis on this browser's shelf. If there is no room, the click ends here and the page says why."""
    with _refusing():
        first = analysis.of_group(next(iter(analysis.groups)))
        return GroupEntry(store().add(first, browser_key()), len(analysis.earlier))


def show_notices() -> None:
    """Say what came of the last click: a copy, or a refusal."""
    if st.session_state.pop(_COPIED, False):
        st.toast(
            "This is now your own copy. The shared analysis stays as it was.", icon=":material/content_copy:"
        )
    if refusal := st.session_state.get(_REFUSAL):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.error(md(refusal), icon=":material/block:")
            st.button("Dismiss", key="dismiss-refusal", on_click=lambda: st.session_state.pop(_REFUSAL, None))


@contextmanager
def _refusing() -> Iterator[None]:
    st.session_state.pop(_REFUSAL, None)
    try:
        yield
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)
        st.rerun()


def _forbid_others(entry: Entry) -> None:
    """A page that forgets `own` fails, and changes nothing. A job's thread has no page; it was checked at its start."""
    if get_script_run_ctx(suppress_warning=True) and not is_own(entry):
        raise PermissionError("A page may change only what `own` gave it.")


guards.append(_forbid_others)
