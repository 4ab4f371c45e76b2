"""Downloading, sharing, reopening and deleting analyses."""

import io
from typing import IO
from urllib.parse import urlencode, urljoin

import streamlit as st

from components.shell import selection
from components.shell.browser import browser_key
from components.shell.ownership import is_own, own
from components.shell.page import Page, begin_page
from components.shell.shelf import saved_analyses, show_shelf
from components.widgets.buttons import download_button
from components.widgets.text import md
from goforest.analysis import load_analysis
from goforest.analysis.files import write_analysis
from goforest.errors import InputError
from goforest.io.export import to_excel
from goforest.report.page import render_report
from goforest.report.workbook import result_tables
from goforest.server.shelves import SUFFIX
from goforest.server.store import store


def analysis_file(page: Page) -> bytes:
    write_analysis(page.analysis, buffer := io.BytesIO())
    return buffer.getvalue()


def rename(page: Page) -> None:
    if name := st.session_state[f"name-{page.entry.id}"].strip():
        own(page.entry).whole.change_and_save(lambda analysis: analysis.with_name(name))


def rename_group(page: Page) -> None:
    entry, key = own(page.entry), page.key("group-name")
    try:
        entry.change_and_save(lambda analysis: analysis.with_group_name(st.session_state[key]))
    except InputError as error:
        st.session_state["group-name-error"] = str(error)
    else:
        if selection.current().get("group") == page.group:
            selection.select(**selection.current() | {"group": entry.analysis.group})


def show_groups(page: Page) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        page.group_picker()
        key = page.key("group-name")
        st.text_input(
            "This group's name",
            page.group,
            max_chars=200,
            width=264,
            key=key,
            on_change=rename_group,
            args=(page,),
        )
    if message := st.session_state.pop("group-name-error", ""):
        st.error(md(message), icon=":material/error:")


def delete(analysis_id: str) -> None:
    store().delete(analysis_id, browser_key())
    selection.select(analysis=None)


def show_saving(page: Page) -> None:
    """Always one element, so that the buttons below stay in place while a new name is saved."""
    if not is_own(page.entry):
        st.caption("You opened this analysis by its link. Running anything on it makes a copy of your own.")
    elif not page.entry.whole.unsaved:
        st.caption("This analysis is saved as you go.")
    else:
        st.caption("The latest changes are not saved yet.")


def show_current(page: Page) -> None:
    analysis = page.analysis.of_group(next(iter(page.analysis.groups)))  # so no file depends on the selection
    st.subheader(md(analysis.dataset.name), anchor=False)
    show_saving(page)
    downloads = {
        "Report": (
            "One web page with the figures, the methods and citations. It opens offline.",
            "report.html",
            lambda: render_report(analysis).encode(),
        ),
        "All tables": (
            f"An Excel workbook of any findings, the rankings, the {page.nouns.genes} and every test that has run.",
            "tables.xlsx",
            lambda: to_excel(result_tables(analysis)),
        ),
        "Analysis file": (
            "The data, settings and forest. Upload it here again, or give it to the command line.",
            f"analysis{SUFFIX}",
            lambda: analysis_file(page),
        ),
    }
    for column, (label, (about, name, make)) in zip(
        st.columns(3, border=True), downloads.items(), strict=True
    ):
        with column:
            kind = "primary" if label == "Report" else "secondary"
            download_button(label, make, f"goforest-{name}", key=f"download-{name}", type=kind)
        column.caption(about)
    if len(analysis.groups) > 1:
        st.caption(f"Each download holds all {len(analysis.groups)} groups.")
    st.markdown(
        "**Link.** Anyone who can reach this server can open the analysis with it, at your present selection, "
        "but cannot change it. To send one view, with its tab and filters, copy that page's own address."
    )
    first = selection.first_page(analysis)
    link = urljoin(st.context.url or "", f"{first}?{urlencode(selection.changed())}")
    st.code(link, language=None, wrap_lines=True)
    if is_own(page.entry):
        st.text_input(
            "Name",
            analysis.dataset.name,
            max_chars=200,
            width=500,
            key=f"name-{page.entry.id}",
            on_change=rename,
            args=(page,),
        )
        if len(analysis.groups) > 1:
            show_groups(page)
    if page.entry.id in set(saved_analyses()["id"]):  # the server's owner lists, and may delete, everyone's
        with st.popover("Delete this analysis", icon=":material/delete:", type="tertiary"):
            st.markdown("This cannot be undone, and its link will stop working.")
            st.button("Delete for good", on_click=delete, args=(page.entry.id,), type="primary")


def open_upload(file: IO[bytes]) -> None:
    """It is done in the draw, since a callback is lost if another draw interrupts it."""
    try:
        entry = store().add(load_analysis(file), browser_key())
    except InputError as error:
        st.error(md(error), icon=":material/error:")
        return
    entry.start_saving()
    st.session_state["uploads"] += 1  # which empties the box, so that the file is opened only once
    selection.go(selection.first_page(entry.analysis), analysis=entry.id)
    st.rerun()


current = begin_page("saved", "Download an analysis, send its link, or open an earlier one.")
if current:
    show_current(current)
else:
    with st.container(border=True):
        st.markdown("No analysis is open. Open a saved one below, or start a new one.")
        selection.link("start", "Go to Start", ":material/home:")
show_shelf("Your saved analyses", stay=True)
st.subheader("Open an analysis file", anchor=False)
if uploaded := st.file_uploader(
    f"A {SUFFIX} file, downloaded from this page or written by the command line",
    key=f"upload-{st.session_state.setdefault('uploads', 0)}",
):
    open_upload(uploaded)
