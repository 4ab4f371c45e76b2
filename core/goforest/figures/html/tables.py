"""Tables as HTML, for the pages and the report. Long names wrap, and every column explains itself."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from goforest.figures.html.markup import html, joined, number

Row = Mapping[str, Any]


class Column(NamedTuple):
    """How to show a column. `show` is a number format, None for text, or a function of the whole row.

    A function's text is escaped unless it is Markup. `numeric` says whether a function's cells align right.
    """

    label: str
    help: str
    show: str | Callable[[Row], str] | None = None
    numeric: bool = False

    @property
    def is_numeric(self) -> bool:
        return self.numeric or isinstance(self.show, str)

    def cell(self, row: Row, name: str) -> str:
        if callable(self.show):
            return self.show(row)
        if self.show is None:
            return "" if pd.isna(row[name]) else str(row[name])
        return number(row[name], self.show)


class Heading(NamedTuple):
    """A line across a table, above a section of its rows. `is_open` is None if the section cannot fold."""

    text: Markup
    section: str
    is_open: bool | None


def table_html(
    table: pd.DataFrame,
    columns: Mapping[str, Column],
    *,
    pick: str | None = None,
    selected: Any = None,
    sortable: bool = False,
    order: tuple[str, bool] | None = None,
    headings: Mapping[int, Heading] | None = None,
) -> Markup:
    """`pick` names the column whose value identifies a clicked row; `order` is (column, ascending).

    `headings` has those that stand above rows, by the row's place.
    """
    heads = []
    for name, column in columns.items():
        arrow = ("\u00a0↑" if order[1] else "\u00a0↓") if order and order[0] == name else ""
        sort = html(' data-sort="{}" tabindex="0"', name) if sortable and name in table else ""
        if arrow:
            sort += html(' aria-sort="{}"', "ascending" if "↑" in arrow else "descending")
        head = '<th class="{}" title="{}"{}><span>{}</span>{}</th>'
        heads.append(html(head, _align(column), column.help, sort, column.label, arrow))
    rows = []
    for place, row in enumerate(table.to_dict("records")):
        if headings and place in headings:
            rows.append(_heading(headings[place], len(columns)))
        cells = joined(
            html('<td class="{}">{}</td>', _align(c), c.cell(row, name)) for name, c in columns.items()
        )
        clickable = html(' data-pick="{}" tabindex="0"', row[pick]) if pick and pd.notna(row[pick]) else ""
        chosen = "selected" if pick and selected is not None and str(row[pick]) == str(selected) else ""
        rows.append(html('<tr class="{}"{}>{}</tr>', chosen, clickable, cells))
    return html(
        '<div class="scroll"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>',
        joined(heads),
        joined(rows),
    )


def _heading(heading: Heading, n_columns: int) -> Markup:
    arrow = control = Markup()
    if heading.is_open is not None:
        state = ("Open", "▾") if heading.is_open else ("Folded", "▸")
        arrow = html('<span class="arrow" role="img" aria-label="{}">{}</span>', *state)
        control = html(' data-open="{}" tabindex="0"', heading.section)
    return html(
        '<tr class="heading"{}><td colspan="{}">{}{}</td></tr>', control, n_columns, arrow, heading.text
    )


def _align(column: Column) -> str:
    return "number" if column.is_numeric else "text"
