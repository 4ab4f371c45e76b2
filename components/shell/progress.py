"""Showing jobs and failed saves, and drawing the page again when they change."""

import streamlit as st

from components.shell import address
from components.shell.ownership import is_own, may_stop
from components.widgets.text import md
from goforest.phrases import duration
from goforest.server.entry import SAVING
from goforest.server.jobs import Job
from goforest.server.store import Entry, store

POLL_SECONDS = 0.3


def show_jobs(entry: Entry, version: int, running: set[str]) -> None:
    """`version` and `running` are the state of the analysis and the jobs that the page is being drawn for."""
    for name, job in list(entry.jobs.items()):
        if job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.error(md(f"{job.label}: {job.error}"), icon=":material/error:")
                if is_own(entry):
                    st.button("Dismiss", key=f"dismiss-{name}", on_click=entry.dismiss, args=(name,))
    if running:
        _watch(entry.id, version, running)


def show_unsaved() -> None:
    """Say what could not be saved, of all this browser's analyses."""
    failed = _failed_saves()
    for message in failed:
        st.error(md(message), icon=":material/sync_problem:")
    if failed:
        _watch_saves(failed)


def _failed_saves() -> list[str]:
    return [
        f"Not saved in “{entry.analysis.dataset.name}”: {', '.join(entry.unsaved_parts())}. {reason}. "
        "GO Forest keeps trying. To be safe, download the analysis file from Save and share."
        for entry in store().entries()
        if (reason := entry.save_error) and is_own(entry)
    ]


@st.fragment(run_every=1)
def _watch_saves(shown: list[str]) -> None:
    address.catch_up()
    if _failed_saves() != shown:
        st.rerun()


@st.fragment(run_every=POLL_SECONDS)
def _watch(analysis_id: str, version: int, running: set[str]) -> None:
    address.catch_up()
    entry = store().already_open(analysis_id)
    if entry is None or entry.version != version or set(entry.running()) != running:
        st.rerun()
    for name, job in entry.running().items():
        with st.container(horizontal=True, vertical_alignment="bottom", key=f"job-{name}"):
            st.progress(job.fraction, md(_describe(job)))
            if name != SAVING and may_stop(entry):
                st.button(
                    "Cancel",
                    key=f"cancel-{name}",
                    on_click=_cancel,
                    args=(entry, job),
                    disabled=job.cancelled,
                    size="small",
                )


def _cancel(entry: Entry, job: Job) -> None:
    if may_stop(entry):
        job.cancel()


def _describe(job: Job) -> str:
    if job.cancelled:
        return "Stopping"
    if place := job.place:
        return f"{job.label}: number {place} in the queue. It starts by itself, also if you leave the page."
    stage = f"{job.group}: {job.stage}" if job.group and job.group not in job.stage else job.stage
    if left := job.seconds_left():
        return f"{stage}, about {duration(left)} left"
    return stage
