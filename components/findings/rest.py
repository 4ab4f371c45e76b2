"""What the themes leave out: the genes that none explains, and the classes in which nothing passes."""

import streamlit as st

from components.findings.genes import genes_table
from components.findings.theme import term_columns
from components.shell.navigation import page_link
from components.shell.page import Page
from components.widgets import choices
from components.widgets.table import table
from components.widgets.text import md
from goforest.data.members import class_genes, is_ranked
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.enrichment.findings import ClassFindings
from goforest.figures.file_names import file_name
from goforest.phrases import count

FEW_GENES, LARGE_SHARE = 50, 0.2


def show_weaker(page: Page, found: ClassFindings) -> None:
    if weaker := found.weaker:
        st.markdown(f"**{md(found.label)}:** significant, but too weak for a theme: {md(weaker)}.")


def show_unexplained(page: Page, found: ClassFindings, place: int) -> None:
    """`place` is the class's among those on the page."""
    dataset, n_left = page.analysis.dataset, len(found.unexplained)
    if not n_left:
        return
    title = f"**{md(found.label)}:** no theme explains {n_left:,} of its {count(len(found.genes), 'gene')}"
    box = choices.expander(title, f"no-theme-{place + 1}")
    if box.open:
        with box:
            st.caption(
                "They lack every theme's lead term. Some have other terms of a theme; Genes shows each one's terms."
            )
            genes = class_genes(dataset, found.label)
            name = file_name(dataset, found.label, "genes in no theme")
            genes_table(
                page, genes[genes.index.isin(found.unexplained)], key=f"unexplained-{place}", name=name
            )


def show_nothing_passes(page: Page, found: ClassFindings, place: int) -> None:
    """Say so, with the nearest misses and what might help."""
    with st.container(border=True):
        st.subheader(f"No term stands out in {md(found.label)}", anchor=False)
        claim = f"no term is more common in its {count(len(found.genes), 'gene')} than in other genes"
        if is_ranked(page.analysis.dataset) and found.label != page.analysis.dataset.background:
            claim = "no term's genes lie nearer to this end of the list than other genes"
        st.markdown(f"At a false discovery rate of {FDR_LEVEL:.0%}, {claim} that are as well annotated.")
        left, right = st.columns([3, 2], gap="large")
        with left:
            st.markdown("**The nearest misses.** Random genes give such terms too, so do not report them.")
            table(
                found.nearest,
                term_columns(page),
                key=f"nearest-{place}",
                sortable=False,
                download=False,
                empty="No term has more of these genes than expected.",
            )
        with right:
            st.markdown("**What might help**\n" + "".join(f"\n- {text}" for text in _advice(page, found)))
            page_link("data", "Go to ")


def _advice(page: Page, found: ClassFindings) -> list[str]:
    advice = []
    ranked = is_ranked(page.analysis.dataset)
    if ranked:
        advice.append("Give every gene that you measured, and not only those that changed.")
    elif len(found.genes) < FEW_GENES:
        advice.append("A short list shows only strong themes. A looser threshold gives more genes.")
    elif len(found.genes) > LARGE_SHARE * len(page.analysis.dataset.y):
        advice.append("This class holds a large share of all genes. A stricter threshold keeps the clearest.")
    if not ranked and "log_fold" not in page.analysis.dataset.genes:
        advice.append("If the list mixes genes that go up and down, give them as two classes.")
    return [
        *advice,
        "Check in the input report that most of your genes were recognised.",
        "Newer annotations may know more about these genes.",
    ]
