"""Showing an analysis's jobs, and drawing the page again when they have changed it."""

import streamlit as st

from components.store import Entry, store
from components.text import md
from components.words import say
from goforest.stats.planning import duration

POLL_SECONDS = 0.3


def show_jobs(entry: Entry, version: int, running: set[str]) -> None:
    """`version` and `running` are the state of the analysis and the jobs that the page is being drawn for."""
    for name, job in list(entry.jobs.items()):
        if job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.error(md(f"{job.label}: {job.error}"), icon=":material/error:")
                st.button("Dismiss", key=f"dismiss-{name}", on_click=entry.dismiss, args=(name,))
    if running:
        _watch(entry.id, version, running)


@st.fragment(run_every=POLL_SECONDS)
def _watch(analysis_id: str, version: int, running: set[str]) -> None:
    entry = store().get(analysis_id)
    if entry is None or entry.version != version or set(entry.running()) != running:
        st.rerun()
    for name, job in entry.running().items():
        left = job.seconds_left()
        text = (
            "Stopping"
            if job.cancelled
            else say(job.stage) + (f", about {duration(left)} left" if left else "")
        )
        with st.container(horizontal=True, vertical_alignment="bottom", key=f"job-{name}"):
            st.progress(job.fraction, md(text))
            st.button(
                "Cancel", key=f"cancel-{name}", on_click=job.cancel, disabled=job.cancelled, size="small"
            )
