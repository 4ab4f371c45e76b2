"""What the tool answers, and one click to an example."""

import streamlit as st

from components.shell import selection
from components.shell.page import begin_page
from components.shell.shelf import show_shelf
from components.shell.training import run_example
from components.shell.warmup import preload_examples
from components.widgets.text import md
from goforest.data import EXAMPLES
from goforest.data.downloads import paper_is_downloaded
from goforest.errors import InputError

STEPS = {
    "lightbulb": (
        "See the findings at once",
        "Each GO term is tested in a way that well-studied genes cannot fool. Those that pass are folded into "
        "a few themes, each with your own genes named.",
    ),
    "forest": (
        "Ask the forest why",
        "Meanwhile a random forest of decision trees grows. It shows which terms predict a class most "
        "precisely, which the trees lean on, and the rules that join them.",
    ),
    "download": (
        "Leave with a figure",
        "Save the figures as SVG or PNG, the tables with their genes, and a report with a methods paragraph "
        "for your paper.",
    ),
}

begin_page(
    "start",
    "Give GO Forest a gene list, or genes in classes such as up, down and unchanged. It finds the few themes "
    "that are more than chance, and the GO terms that predict each class.",
    title="What do your genes have in common?",
)

with st.container(border=True, horizontal=True, vertical_alignment="center"):
    st.markdown(
        "**Bring your own genes.** Paste a list, or drop a DESeq2, edgeR, limma or Seurat result, or any table. "
        "Any species works.",
        width="stretch",
    )
    st.button(
        "Load genes", type="primary", icon=":material/upload_file:", on_click=selection.go, args=("data",)
    )

wanted = None
cards = st.columns(len(EXAMPLES), border=True)
for card, (name, example) in zip(cards, EXAMPLES.items(), strict=True):
    with card:
        st.caption("Example")
        st.subheader(example.title, anchor=False)
        missing = example.needs_download and not paper_is_downloaded()
        download = " The first run downloads it (6 MB)." if missing else ""
        st.markdown(example.description + download)
        with st.container(height="stretch", vertical_alignment="bottom"):
            if st.button(
                "Run this example",
                key=f"example-{name}",
                icon=":material/play_arrow:",
            ):
                wanted = name

with st.container():
    if wanted:
        try:
            run_example(wanted)
        except InputError as error:
            st.error(md(error), icon=":material/error:")

for column, (icon, (title, text)) in zip(st.columns(len(STEPS), gap="medium"), STEPS.items(), strict=True):
    column.markdown(f"**:primary[:material/{icon}:] {title}**  \n{text}")

show_shelf("Pick up where you left off", page_size=4)
st.caption(
    "Methods: [Fabris et al. 2018](https://doi.org/10.1093/bioinformatics/bty087) and "
    "[Nembrini 2019](https://doi.org/10.1093/bioinformatics/bty1025)."
)
preload_examples()
