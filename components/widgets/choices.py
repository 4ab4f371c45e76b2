"""Keeping a form as it was filled in, when running it gives a visitor their own copy of the analysis."""

import streamlit as st

from components.shell.ownership import own
from goforest.server.group import GroupEntry


def own_with_choices(entry: GroupEntry, *names: str) -> GroupEntry:
    """As `own`. The widgets whose keys are a name and the entry's key keep their values."""
    owned = own(entry)
    if owned is not entry:
        for name in names:
            if (key := f"{name}-{entry.key}") in st.session_state:
                st.session_state[f"{name}-{owned.key}"] = st.session_state[key]
    return owned
