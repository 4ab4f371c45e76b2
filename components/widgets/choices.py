"""Widgets whose value lives in the page's address under `name`, unless it is the default.

Each returns its value. `name` is the widget's key too, unless `key` is given. Other keywords go to the widget.
"""

import functools
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from components.shell import address, selection
from components.shell.ownership import own
from goforest.server.group import GroupEntry

T = TypeVar("T")
Number = TypeVar("Number", int, float)
Widget = Callable[..., Any]
Options = Iterable[T] | Mapping[str, T]  # a mapping has each option by its word in the address

_FIRST: Any = object()


def one(widget: Widget, label: str, options: Options[T], name: str, default: T = _FIRST, **more: Any) -> T:
    """A select box, radio buttons, pills or the like. The default is the first option, unless given."""
    by_word = _by_word(options)
    words = {option: word for word, option in by_word.items()}
    default = next(iter(words)) if default is _FIRST else default
    value = address.value(name, by_word.__getitem__, default, _what(label))
    if default is None and widget in (st.selectbox, st.radio):
        more["index"] = None
    _draw(functools.partial(widget, label, list(words)), name, value, default, words.get, more)
    return value


def many(
    widget: Widget, label: str, options: Options[T], name: str, default: Sequence[T] = (), **more: Any
) -> list[T]:
    """A multiselect, or pills with `selection_mode="multi"`."""
    by_word = _by_word(options)
    words = {option: word for word, option in by_word.items()}
    value = address.values(name, by_word, default, _what(label))[: more.get("max_selections")]

    def spell(chosen: list[T]) -> list[str] | str:
        return [words[option] for option in chosen] or "none"

    _draw(functools.partial(widget, label, list(words)), name, value, list(default), spell, more)
    return value


def switch(label: str, name: str, default: bool = False, widget: Widget | None = None, **more: Any) -> bool:
    """A toggle, or another `widget` that is on or off."""
    value = is_on(name, default, _what(label))
    _draw(functools.partial(widget or st.toggle, label), name, value, default, _yes_or_no, more)
    return value


def is_on(name: str, default: bool = False, what: str = "a switch") -> bool:
    """A switch's value, where it is not drawn."""
    return address.value(name, {"yes": True, "no": False}.__getitem__, default, what)


def number(
    label: str,
    name: str,
    default: Any,
    least: Number,
    most: Number | None = None,
    widget: Widget | None = None,
    **more: Any,
) -> Any:
    """A number field, or a slider, for numbers of the type of `least`. With a default of None it may be empty."""

    def parse(text: str) -> Number:
        parsed = type(least)(text)
        if not least <= parsed <= (2**31 if most is None else most):
            raise ValueError(text)
        return parsed

    value = address.value(name, parse, default, _what(label))
    if default is None:
        more["value"] = None
    # Only a field whose default is empty can be emptied again, so a number cannot be given as the default.
    field = functools.partial(widget or st.number_input, label, least, most)
    _draw(field, name, value, default, str, more, is_typed=value is None)
    return value


def text(label: str, name: str, **more: Any) -> str:
    """A line of text, such as a search."""
    value = st.query_params.get(name, "")
    _draw(functools.partial(st.text_input, label), name, value, "", str, more, is_typed=True)
    return value


def expander(label: str, name: str, default: bool = False, **more: Any) -> Any:
    """Returns the container. Its `open` says whether its contents need drawing."""
    value = is_on(name, default, _what(label))
    return _draw(functools.partial(st.expander, label), name, value, default, _yes_or_no, more)


def word_for(title: str) -> str:
    """A title as a word for the address, without a count in brackets: "Dot plots (3)" is dot-plots."""
    return "-".join(re.findall(r"\w+", re.sub(r"\([\d,]+\)|:material/\w+:|['’]", "", title).lower()))


def _by_word(options: Options[T]) -> Mapping[str, T]:
    return options if isinstance(options, Mapping) else {str(option): option for option in options}


def _what(label: str) -> str:
    return "“" + re.sub(r"\\(?=\W)", "", label) + "”"


def _yes_or_no(on: bool) -> str:
    return "yes" if on else "no"


def _draw(
    widget: Widget,
    name: str,
    value: Any,
    default: Any,
    spell: Callable[[Any], Any],
    more: dict[str, Any],
    *,
    is_typed: bool = False,
) -> Any:
    def changed(new: Any) -> None:
        selection.select(**{name: None if new is None or new == default else spell(new)})

    key = more.pop("key", name)
    return selection.control(functools.partial(widget, **more), value, changed, key=key, is_typed=is_typed)


def own_with_choices(entry: GroupEntry, *names: str) -> GroupEntry:
    """As `own`. The widgets whose keys are a name and the entry's key keep their values."""
    owned = own(entry)
    if owned is not entry:
        for name in names:
            if (key := f"{name}-{entry.key}") in st.session_state:
                st.session_state[f"{name}-{owned.key}"] = st.session_state[key]
    return owned
