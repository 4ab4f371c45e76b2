"""A link only reads. Whoever changes an analysis that is not theirs gets a copy of their own."""

from components import selection
from components.browser import browser_key
from components.store import Entry, store


def is_own(entry: Entry) -> bool:
    return store().shelves.may_change(browser_key(), entry.path)


def own(entry: Entry) -> Entry:
    """The entry that this browser may change: this one, or a new copy, which becomes the selected analysis."""
    if is_own(entry):
        return entry
    copy = store().add(entry.analysis, browser_key())
    selection.select(**selection.current() | {"analysis": copy.id})
    return copy
