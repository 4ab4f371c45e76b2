"""Showing text that users wrote. Streamlit reads Markdown in most labels and messages."""

import re

import streamlit as st

from goforest.figures.html.markup import html

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes, addresses and arrows are rewritten even when escaped; an invisible joiner keeps them apart.
_REWRITTEN = re.compile(r":(?=[\w+/-]+:|//)|(?<=www)\.|@|-(?=[->])|<(?=[-=])|[>~](?==)", re.IGNORECASE)


def md(text: object) -> str:
    """Text that stays as it is wherever Streamlit reads Markdown: labels, captions, messages and options."""
    apart = _REWRITTEN.sub("\\g<0>\u2060", " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", apart)


def show(markup: str) -> None:
    """Show what `goforest.figures.html.markup` made. A plain string is shown as text."""
    st.html(str(html('<div class="gf">{}</div>', markup)))
