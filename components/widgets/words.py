"""Calling the selected analysis's rows and features what they are."""

import streamlit as st

from goforest.server.store import store
from goforest.words import GENES, Said, Words


def selected_words() -> Words:
    entry = store().already_open(st.query_params.get("analysis", ""))
    return entry.analysis.dataset.words if entry else GENES


def say(text: str, *values: object) -> Said:
    return selected_words()(text, *values)
