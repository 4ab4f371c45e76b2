"""Every group's themes at a glance."""

import pandas as pd
import streamlit as st

from components.findings.figure import choose_width
from components.shell import selection
from components.shell.page import Page
from components.widgets import choices
from components.widgets.table import download_buttons
from components.widgets.text import show
from components.widgets.view import diagram
from goforest.enrichment.comparison import usual_themes
from goforest.figures.diagrams.grid import column_pick, grid_figure, read_pick
from goforest.figures.html.markup import html


def show_grid(page: Page) -> None:
    """A click on a dot selects its group, class and term; one on a column selects the group."""
    groups = page.analysis.findings_by_group
    with st.spinner("Finding every group's themes"):
        usual = usual_themes(groups)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("All groups", anchor=False, width="content")
        with st.popover("Adjust", icon=":material/tune:", key="adjust-grid"):
            number = choices.number("Themes from each group and class", "grid-themes", usual, 1)
            width = choose_width("Size of the grid", "grid-size")
        st.space("stretch")
        st.caption("Every group's terms with their genes", width="content")
        with st.container(width=130):
            download_buttons(
                lambda: pd.concat(findings.table() for findings in groups.values()), "findings-of-all-groups"
            )
    figure = grid_figure(
        groups,
        hint="Click a dot to open that theme, or a column to see that group's themes.",
        per_class=number,
        width=width,
        selected=(page.analysis.group, page.label, st.query_params.get("term", "")),
    )
    diagram(figure, key="grid", on_pick=lambda pick: selection.select(**read_pick(pick)))
    show(html('<h3 data-opened="{}" tabindex="-1">Group {}</h3>', column_pick(page.group), page.group))
