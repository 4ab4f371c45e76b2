"""Keeping a form as it was filled in, when running it gives a visitor their own copy of the analysis."""

import streamlit as st

from components.shell.ownership import own
from goforest.server.store import Entry


def own_with_choices(entry: Entry, *names: str) -> Entry:
    """As `own`. The widgets whose keys are a name and the analysis's ID keep their values."""
    owned = own(entry)
    if owned is not entry:
        for name in names:
            if (key := f"{name}-{entry.id}") in st.session_state:
                st.session_state[f"{name}-{owned.id}"] = st.session_state[key]
    return owned
