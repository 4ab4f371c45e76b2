"""The dashboard without a browser, through Streamlit's AppTest."""

import io
import json
import re
import shutil
import time
from pathlib import Path
from unittest import mock

import pandas as pd
import streamlit as st
from markupsafe import Markup
from streamlit.testing.v1 import AppTest

from components.shell.address import REPLACED
from components.shell.browser import COOKIE
from components.widgets.choices import word_for
from goforest.analysis import load_analysis, save_analysis
from goforest.server.shelves import new_token
from goforest.server.store import store

APP = Path(__file__).parents[2] / "app.py"
PATIENCE = 300  # seconds; enough to compile the engine on a busy machine
TEXT_FIELDS = ("body", "label", "help", "placeholder", "text", "alt", "code_text")


class Visitor:
    """One user's session. `app` is the AppTest."""

    def __init__(self):
        self.key = new_token()

    def add(self, analysis):
        """Put an Analysis, or a copy of a saved one, on the server as this visitor's own. Returns its ID."""
        path = store().shelves.new_path(self.key)
        shutil.copy(analysis, path) if isinstance(analysis, Path) else save_analysis(analysis, path)
        return path.stem

    def open(self, name="start", **selection):
        self.app = AppTest.from_file(APP, default_timeout=PATIENCE)
        self.app.session_state[COOKIE] = self.key
        self.app.query_params.update(selection)
        return self.visit(name)

    def visit(self, name):
        self.app.switch_page(f"pages/{name}.py")
        return self.draw()

    def draw(self):
        self.app.session_state[REPLACED] = [], None  # this visitor waits for each draw, so no click is hasty
        assert not self.app.run().exception
        return self

    def widget(self, kind, label):
        """The widget with the shortest label that begins with these words."""
        found = [widget for widget in self.app.get(kind) if widget.label.startswith(label)]
        assert found, [widget.label for widget in self.app.get(kind)]
        return min(found, key=lambda widget: len(widget.label))

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        return self.draw()

    def click(self, label):
        return self.set("button", label, True)

    def choose(self, label, option):
        """Pick the first option of a select box that has this text in it."""
        box = self.widget("selectbox", label)
        box.select_index(next(place for place, text in enumerate(box.options) if option in text))
        return self.draw()

    def show(self, label):
        """Open the tab with this label."""
        [tabs] = [tabs for tabs in self.app.get("tab_container") if label in [tab.label for tab in tabs.tabs]]
        if tabs.key:  # tabs without a key are all drawn at once
            self.app.session_state[tabs.key] = label
            self.app.query_params[tabs.key] = word_for(label)
        return self.draw()

    def views(self):
        """Open each of the page's tabs in turn."""
        yield self
        for label in [tab.label for tab in self.app.tabs][1:]:
            yield self.show(label)

    def download(self, key):
        """The file that the button with this key sends."""
        self.app.button(key).click()
        with mock.patch.object(st, "download_button", wraps=st.download_button) as sent:
            self.draw()
        self.app.download_button[0].click()  # as the browser does
        assert not self.draw().app.download_button
        return sent.call_args.args[1]

    def download_table(self, table):
        return pd.read_csv(io.BytesIO(self.download(f"{table}-tsv")), sep="\t")

    def wait_for(self, text):
        _until(lambda: text in self.draw().text)
        return self

    def wait_for_jobs(self):
        _until(lambda: not any(entry.running() for entry in store().entries()))
        return self.draw()

    @property
    def jobs(self):
        """The selected analysis's, also those that have ended."""
        return store().get(self.selection["analysis"]).jobs

    @property
    def selection(self):
        return dict(self.app.query_params)

    @property
    def saved(self):
        """The selected analysis, as its file has it."""
        return load_analysis(store().shelves.find(self.selection["analysis"]))

    @property
    def figures(self):
        return [json.loads(chart.proto.spec) for chart in self.app.get("plotly_chart")]

    def markup(self, key):
        return "".join(
            _markup(view) for view in self.app.get("bidi_component") if view.proto.id.endswith(f"-{key}")
        )

    def rows(self, table):
        """The cells' texts in each row of the table with this key."""
        body = self.markup(table).partition("<tbody>")[2]
        return [
            [_plain(cell) for cell in re.findall(r"<td.*?</td>", row, re.DOTALL)]
            for row in re.findall(r"<tr.*?</tr>", body, re.DOTALL)
        ]

    @property
    def text(self):
        return text_of(self.app)


def text_of(block):
    """What is shown, what pointing shows, and what the figures say."""
    texts = [text for node in block if getattr(node, "proto", None) for text in _texts(node)]
    return "\n".join(texts).replace("\u2060", "")


def _until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def _markup(view):
    return json.loads(view.proto.json)["html"]


def _plain(markup):
    markup = re.sub(r"<(style|script)[ >].*?</\1>", "", markup, flags=re.DOTALL)
    return Markup(markup.replace("<", " <")).striptags()


def _texts(node):
    if node.type in ("bidi_component", "html"):
        markup = node.proto.body if node.type == "html" else _markup(node)
        yield _plain(markup)
        yield from (Markup(title).unescape() for title in re.findall(r'title="(.*?)"', markup))
    elif node.type == "plotly_chart":
        yield from _figure_texts(json.loads(node.proto.spec))
    else:
        for text in (
            *(getattr(node.proto, field, "") for field in TEXT_FIELDS),
            *getattr(node, "options", ()),
        ):
            if text and isinstance(text, str):
                yield re.sub(r":material/\w+:|\\(?=\W)|(?<!\\)`", "", text)


def _figure_texts(part, shown=False):
    if isinstance(part, dict):
        for name, value in part.items():
            if name != "template":
                yield from _figure_texts(
                    value, name in ("text", "name", "ticktext", "hovertext", "hovertemplate")
                )
    elif isinstance(part, list):
        for value in part:
            yield from _figure_texts(value, shown)
    elif shown and isinstance(part, str):
        yield part.replace("<br>", " ")
