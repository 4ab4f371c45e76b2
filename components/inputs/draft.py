"""What a user has entered so far. It lives in that user's session; `restore` keeps it over a reload."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from components.widgets.text import md
from goforest.errors import InputError
from goforest.io.cells import table_sheets, workbook_sheets
from goforest.io.files import MAX_WHOLE, MB, InputFile
from goforest.io.kinds import kind_of

MAX_PASTED = 5_000_000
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


def upload(label: str, name: str, help: str, streamed: bool = False) -> InputFile | None:
    """An uploader that shrinks to the file's name once it has one. Streamed files may be larger."""
    files, key = st.session_state.setdefault(FILES, {}), f"upload-{name}"

    def keep() -> None:
        if uploaded := st.session_state[key]:
            files[name] = InputFile(uploaded.name, uploaded.getvalue())

    if name not in files:
        most, whole = st.get_option("server.maxUploadSize"), MAX_WHOLE // MB
        st.file_uploader(
            label, key=key, help=help, on_change=keep, max_upload_size=most if streamed else min(most, whole)
        )
        if streamed and most > whole:
            st.caption(
                f"That limit is for GAF, GPAD and gene2go. Any other file may be {whole} MB, unpacked."
            )
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":primary[:material/description:] **{md(files[name].name)}**")
        st.button(
            "Remove",
            f"remove-{name}",
            on_click=files.pop,
            args=(name, None),
            icon=":material/close:",
            type="tertiary",
        )
    return files[name]


def paste(label: str, name: str, placeholder: str, help: str) -> str:
    text = st.text_area(label, height=130, placeholder=placeholder, help=help, **kept(f"text-{name}"))
    if len(text) > MAX_PASTED:
        raise InputError(f"The pasted text is over the limit of {MAX_PASTED:,} characters.")
    return text


def sheet_picker(file: InputFile, name: str, together: bool = False) -> str | None:
    """A choice of sheet, if the file is a workbook with several. With `together`, it may be left open."""

    def read() -> tuple[list[str], int]:
        sheets = workbook_sheets(file) if kind_of(file) == "workbook" else {}
        return list(sheets), list(sheets).index(table_sheets(sheets)[0]) if sheets else 0

    sheets, first = remember(f"sheets-{name}", (file,), read)
    if together:
        return st.selectbox(
            "Sheet", sheets, None, placeholder="All, each on its own", **kept(f"sheets-{name}", file)
        )
    return st.selectbox("Sheet", sheets, first, **kept(f"sheet-{name}", file)) if len(sheets) > 1 else None
