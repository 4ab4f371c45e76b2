"""Showing text that users wrote. Streamlit reads Markdown in most labels and messages."""

import re

import streamlit as st

from goforest.figures.html.markup import html

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes, addresses and arrows are rewritten even when escaped; an invisible joiner keeps them apart.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|(?<=www)\.|@|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)
# The joiner would break a web address that is copied, so that is set as code, which nothing rewrites.
_ADDRESS = re.compile(r"(?<![\w`])((?:https?://|www\.)[\w.-]+(?::\d+)?[\w./?=&%#+~,-]*[\w/])")


def md(text: object) -> str:
    """Text that stays as it is wherever Streamlit reads Markdown: labels, captions, messages and options."""
    parts = _ADDRESS.split(" ".join(str(text).split()))  # every second part is an address
    return "".join(f"`{part}`" if place % 2 else _escape(part) for place, part in enumerate(parts))


def _escape(text: str) -> str:
    return _PUNCTUATION.sub(r"\\\g<0>", _REWRITTEN.sub("\\g<0>\u2060", text))


def show(markup: str) -> None:
    """Show what `goforest.figures.html.markup` made. A plain string is shown as text."""
    st.html(str(html('<div class="gf">{}</div>', markup)))
