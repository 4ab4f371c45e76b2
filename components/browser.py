"""Telling one browser from another, so that each lists only its own analyses."""

import streamlit as st

from components.store import store
from components.view import view
from goforest.shelves import is_token, new_token

COOKIE = "goforest_key"
_YEAR = 365 * 24 * 3600


def browser_key() -> str:
    """This browser's secret key. The owner's key is taken from the link that `goforest` prints."""
    offered = st.query_params.get("key")
    if offered is not None:
        del st.query_params["key"]
    if store().shelves.is_owner(offered):
        st.session_state[COOKIE] = offered
    elif COOKIE not in st.session_state:
        kept = st.context.cookies.get(COOKIE)
        st.session_state[COOKIE] = kept if is_token(kept) else new_token()
    return st.session_state[COOKIE]


def remember_browser() -> None:
    view(
        "", key="remember-browser", cookie=f"{COOKIE}={browser_key()}; max-age={_YEAR}; path=/; samesite=lax"
    )
