"""The columns that several tables share, each explained once."""

from collections.abc import Mapping, Sequence

import pandas as pd
from markupsafe import Markup

from goforest.explain.groups import RuleGroups
from goforest.figures.html.markup import (
    MISSING,
    class_chip,
    html,
    joined,
    mix_bar,
    number,
    probability,
    separate_id,
    term_tags,
)
from goforest.figures.html.tables import Column, Row
from goforest.figures.rankings import IPM, Axis
from goforest.figures.style import ACCENT, FAINT, FDR_LEVEL
from goforest.phrases import Nouns
from goforest.words import Words

AND = " AND "


def _term(row: Row) -> Markup:
    folded = (
        html(' <span class="tag" title="{}">+{} alike</span>', row["alike_names"], row["alike"])
        if row.get("alike")
        else ""
    )
    known = pd.notna(row.get("annotated_in_class")) and pd.notna(row.get("annotated"))
    share = (
        f" {row['annotated_in_class']:,} of {row['annotated']:,} in class".replace(" ", "\u00a0")
        if known
        else ""
    )
    return html(
        "{}<small>{} {} {}{}</small>",
        row["name"] or row["term"],
        separate_id(row),
        term_tags(row),
        share[1:],
        folded,
    )


def _gene(row: Row) -> Markup:
    other_id = row["gene"] if row["symbol"] and row["symbol"] != row["gene"] else ""
    return html(
        "<b>{}</b> <span class='soft'>{}</span><small>{}</small>",
        row["symbol"] or row["gene"],
        other_id,
        row["name"],
    )


def interval(row: Row) -> str:
    return (
        f"{row['precision_low']:.2f}–{row['precision_high']:.2f}"
        if pd.notna(row.get("precision_low"))
        else ""
    )


def _fdr(row: Row) -> Markup:
    return html(
        '<span class="{}">{}</span>', "passes" if row["fdr"] <= FDR_LEVEL else "soft", probability(row["fdr"])
    )


def _annotated_share(row: Row) -> str:
    if pd.isna(row["ipm_annotated"]) or not row["ipm"]:
        return MISSING
    share = row["ipm_annotated"] / row["ipm"]
    bar = mix_bar(
        {"with it": share, "without it": 1 - share}, {"with it": ACCENT, "without it": FAINT}, ".0%"
    )
    return html("{}<small>{}</small>", bar, f"{share:.0%}")


COLUMNS = {
    "name": Column(
        "Term",
        "The feature's name[ and ID. BP is biological process, MF molecular function, CC cellular "
        "component|]. 9 of 25 in class: of the 25 genes that have the term, 9 are in this class.",
        _term,
    ),
    "gene": Column(
        "Gene", "The gene's [symbol, the identifier that you gave, and its full name|name or number].", _gene
    ),
    "rank": Column(
        "Score\u00a0rank", "The term's place for this class when terms are sorted by COMPACT+FV score.", ","
    ),
    "ipm_rank": Column("IPM\u00a0rank", "The term's place for this class when terms are sorted by IPM.", ","),
    "score": Column(
        "Score",
        "Precision, pulled towards the class's share of all genes when few genes support it. "
        "Unlike raw precision, it gives nearly the same ranking in every run.",
        ".3f",
    ),
    "precision": Column(
        "Precision",
        "When a rule that needs this term predicts this class, how often is it right? It is hits / coverage, on genes "
        "that the rule's tree never saw. The range is a 95% interval from resampling genes.",
        lambda row: html("{}<small>{}</small>", number(row["precision"], ".2f"), interval(row)),
        numeric=True,
    ),
    "lift": Column(
        "Lift",
        "Precision divided by the class's share of all genes. 1× is no better than picking genes at random.",
        lambda row: f"{row['lift']:.1f}×" if pd.notna(row["lift"]) else MISSING,
        numeric=True,
    ),
    "hits": Column(
        "Hits",
        "Correct predictions (hits), of all predictions (coverage) that these rules made for genes that their tree "
        "never saw. A gene counts again in every tree.",
        lambda row: html(
            "{}<small>{}</small>",
            number(row["hits"]),
            f"of {row['coverage']:,}" if pd.notna(row["hits"]) else "",
        ),
        numeric=True,
    ),
    "genes": Column(
        "Genes",
        "How many different genes, of any class, the rules covered. Trust a term more when this is large.",
        ",",
    ),
    "annotated": Column(
        "[Term size|Rows with it]", "How many genes in the dataset [are annotated with|have] the term.", ","
    ),
    "rules": Column(
        "Rules",
        "How many rules this row stands for. Each is a path from a tree's root to one of its leaves.",
        ",",
    ),
    "ipm": Column(
        "IPM",
        "The share of all the questions that the trees asked about genes of this class that were about this feature, "
        "whatever the answer. A class's values add up to 100%.",
        ".3%",
    ),
    "ipm_annotated": Column(
        "[Annotated|With it]",
        "The part of the IPM that comes from genes [annotated |]with the term. The rest comes from genes [that are not "
        "annotated, which says little about them|without it].",
        _annotated_share,
        numeric=True,
    ),
    "p": Column(
        "p",
        "The chance of a result this strong if the term were unrelated to the outcome.",
        lambda row: probability(row["p"]),
        True,
    ),
    "fdr": Column(
        "FDR",
        "False discovery rate: if you believe this term and all stronger ones, about this share of them are flukes. "
        "0.05 or less is in bold.",
        _fdr,
        numeric=True,
    ),
}


def columns(*names: str) -> dict[str, Column]:
    return {name: COLUMNS[name] for name in names}


def shared_columns(nouns: Nouns, *names: str) -> dict[str, Column]:
    return columns(*names)


def class_column(
    colours: Mapping[str, str],
    label: str = "Class",
    help: str = "The class that the gene is labelled with.",
    name: str = "class",
) -> Column:
    return Column(label, help, lambda row: class_chip(row[name], colours[row[name]]))


def gene_columns(colours: Mapping[str, str], label: str, say: Words) -> dict[str, Column]:
    """For genes that are described for the class `label`."""
    about = say("The share of the trees that never saw this gene that place it in class {}.", label)
    return {
        "gene": COLUMNS["gene"],
        "class": class_column(colours),
        "probability": Column(say("Votes for {}", label), about, ".2f"),
    }


def with_needs(groups: pd.DataFrame, found: RuleGroups, names: Sequence[str]) -> pd.DataFrame:
    """Rule groups with the names of their presences, in the column `needs`."""
    return groups.assign(
        needs=[AND.join(names[term] for term in terms) for terms in found.terms_of(groups["rule"].to_numpy())]
    )


def needs_column(label: str, help: str, if_none: str) -> Column:
    """For the rows of `with_needs`."""

    def cell(row: Row) -> Markup:
        if not row["needs"]:
            return html('<span class="soft">{}</span>', if_none)
        return joined((html("<b>{}</b>", name) for name in row["needs"].split(AND)), " and ")

    return Column(label, help, cell)


def ranking_columns(axis: Axis, rankings: pd.DataFrame) -> dict[str, Column]:
    """The table of a ranking by COMPACT+FV or by IPM."""
    place = {axis.rank: Column("#", f"The term's place among all terms, by {axis.title}.", ",")}
    if axis == IPM:
        return place | columns("name", "ipm", "ipm_annotated", "rank")
    return place | columns(
        "name", "score", "precision", "lift", "hits", "genes", *["fdr"] * ("fdr" in rankings)
    )
