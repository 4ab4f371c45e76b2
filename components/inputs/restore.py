"""Bringing back what a browser had entered on the Data page, after a reload has emptied its session."""

from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from components.inputs.draft import FILES, PREFIX, RESULTS
from components.shell.browser import browser_key
from components.widgets.text import md
from goforest.io.files import MB, InputFile

MAX_DRAFTS = 40
MAX_DRAFT_BYTES = 12 * MB
_TOO_LARGE = "too-large-to-restore"
# A box sends its text only when it is left, which a reload straight after pasting never does.
_SEND_ON_PASTE = """<script>
document.onpaste = ({ target }) => {
  const enter = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
  if (target.matches(".st-key-form-inputs textarea")) setTimeout(() => target.dispatchEvent(enter), 50);
};
</script>"""


@dataclass
class Draft:
    """state: parts of the session state. too_large: what did not fit, by name."""

    state: dict[str, Any] = field(default_factory=dict)
    too_large: list[str] = field(default_factory=list)


@st.cache_resource(max_entries=MAX_DRAFTS, ttl=24 * 3600, show_spinner=False)
def _draft_of(browser: str) -> Draft:
    """In memory only, and reached only with the browser's secret key."""
    return Draft()


def restore_draft() -> None:
    """In a new session, fill the inputs as this browser left them. Call it before they are drawn."""
    if _TOO_LARGE not in st.session_state:
        draft = _draft_of(browser_key())
        # Each tab gets its own dictionaries, so that removing a file in one leaves it in the other.
        state = {key: dict(value) if isinstance(value, dict) else value for key, value in draft.state.items()}
        st.session_state.update(state | {_TOO_LARGE: draft.too_large})
    with st.container(key="restored", gap=None):
        st.html(_SEND_ON_PASTE, unsafe_allow_javascript=True)
        if names := st.session_state[_TOO_LARGE]:
            st.info(
                md(f"Your inputs are back, except what was too large to keep: {', '.join(names)}."),
                icon=":material/history:",
            )
            st.session_state[_TOO_LARGE] = []


def keep_draft() -> None:
    """Note the inputs as they are now."""
    entered = {
        key: value
        for key, value in st.session_state.to_dict().items()
        if key.startswith(PREFIX) and isinstance(value, str | int | float | list | None)
    }
    # The choices about a file are tied to that very object, so a pasted table's is kept too.
    pasted = {
        name: result
        for name, result in st.session_state.get(RESULTS, {}).items()
        if isinstance(result[1], InputFile)
    }
    draft = _draft_of(browser_key())
    draft.state, draft.too_large = within_limit(entered, st.session_state.get(FILES, {}), pasted)


def within_limit(
    entered: dict[str, Any], files: dict[str, InputFile], pasted: dict[str, tuple[Any, InputFile]]
) -> tuple[dict[str, Any], list[str]]:
    """The state that fits in a draft, the smallest things first, and the names of the rest."""
    state: dict[str, Any] = {FILES: {}, RESULTS: {}}
    things = [(len(str(value).encode(errors="replace")), state, key, value) for key, value in entered.items()]
    things += [(_size(file), state[FILES], key, file) for key, file in files.items()]
    things += [(_size(result[1]), state[RESULTS], key, result) for key, result in pasted.items()]
    room, too_large = MAX_DRAFT_BYTES, []
    for size, place, key, value in sorted(things, key=lambda thing: thing[0]):
        if (room := room - size) >= 0:
            place[key] = value
        else:
            too_large.append(value.name if isinstance(value, InputFile) else "pasted text")
    return state, list(dict.fromkeys(too_large))


def _size(file: InputFile) -> int:
    return len(file.content) if isinstance(file.content, bytes) else 0
