"""Telling one browser from another, so that each lists only its own analyses."""

import streamlit as st

from components.widgets.view import view
from goforest.server.shelves import new_token
from goforest.server.store import store

COOKIE = "goforest_key"
_YEAR = 365 * 24 * 3600


def browser_key() -> str:
    """This browser's secret key. The owner's key is taken from the link that `goforest` prints."""
    offered = st.query_params.get("key")
    if offered is not None:
        del st.query_params["key"]
    shelves = store().shelves
    if shelves.is_owner(offered):
        st.session_state[COOKIE] = offered
    elif not shelves.is_valid(st.session_state.get(COOKIE)):
        # A browser that has only a cookie with the plain name, from an earlier version, keeps its analyses.
        kept = st.context.cookies.get(_cookie_name(), st.context.cookies.get(COOKIE))
        st.session_state[COOKIE] = kept if shelves.is_valid(kept) else new_token()
    return st.session_state[COOKIE]


def remember_browser() -> None:
    cookie = f"{_cookie_name()}={browser_key()}; max-age={_YEAR}; path=/; samesite=lax"
    view("", key="remember-browser", cookie=cookie)


def _cookie_name() -> str:
    """All ports of a host share their cookies, so each folder of analyses names its own."""
    return f"{COOKIE}_{store().shelves.id[:12]}"
