"""The columns that several tables share, each explained once."""

from collections.abc import Mapping, Sequence

import pandas as pd
from markupsafe import Markup

from goforest.data.members import SEPARATOR
from goforest.enrichment.fdr import FDR_LEVEL
from goforest.explain.groups import RuleGroups
from goforest.figures.html.markup import (
    MISSING,
    class_chip,
    html,
    joined,
    mix_bar,
    number,
    percent,
    probability,
    separate_id,
    term_tags,
)
from goforest.figures.html.tables import Column, Row
from goforest.figures.rankings import IPM, Axis
from goforest.figures.style import ACCENT, FAINT
from goforest.phrases import Nouns

AND = " AND "
NAMED_GENES = 6  # in a cell; pointing at it names up to POINTED_GENES, and downloads have them all
POINTED_GENES = 200


def gene_names(members: str, most: int = NAMED_GENES) -> Markup:
    """The first of a term's `members`, and how many more there are."""
    symbols = members.split(SEPARATOR)

    def first(n: int) -> str:
        return ", ".join(symbols[:n]) + (f" +{len(symbols) - n:,}" if len(symbols) > n else "")

    return html('<span class="genes" title="{}">{}</span>', first(POINTED_GENES), first(most))


def _share(row: Row, noun: str) -> str:
    if pd.isna(row.get("annotated_in_class")) or pd.isna(row.get("annotated")):
        return ""
    return f"{int(row['annotated_in_class']):,} of {int(row['annotated']):,} {noun}".replace(" ", "\u00a0")


def members_cell(row: Row, most: int = NAMED_GENES) -> Markup:
    """As in "12 of 18 genes", and then the names of the 12."""
    if pd.isna(row["members"]):
        return Markup()
    return html("<b>{}</b> {}", _share(row, "genes"), gene_names(row["members"], most))


def _term(row: Row, *, with_genes: bool) -> Markup:
    tags = [term_tags(row)]
    if row.get("alike"):
        tags.append(html('<span class="tag" title="{}">+{} alike</span>', row["alike_names"], row["alike"]))
    if row.get("loosely_tied"):
        about = "Under half of its genes in the class are those of the theme's lead term."
        tags.append(html('<span class="tag" title="{}">loosely tied</span>', about))
    if row.get("found_as"):
        tags.append(html('<span class="soft">({})</span>', row["found_as"]))
    name, identity = row["name"] or row["term"], joined([separate_id(row), *tags], " ")
    if with_genes and "members" in row:
        return html(
            '{} <span class="id">{}</span><div class="members">{}</div>', name, identity, members_cell(row)
        )
    return html("{}<small>{} {}</small>", name, identity, _share(row, "in class") if with_genes else "")


def _gene(row: Row) -> Markup:
    other_id = row["gene"] if row["symbol"] and row["symbol"] != row["gene"] else ""
    template = "<b>{}</b> <span class='soft'>{}</span><small>{}</small>"
    return html(template, row["symbol"] or row["gene"], other_id, row["name"])


def interval(row: Row, name: str = "precision") -> str:
    """The range between the columns `<name>_low` and `<name>_high`, if there is one."""
    return f"{row[f'{name}_low']:.2f}–{row[f'{name}_high']:.2f}" if pd.notna(row.get(f"{name}_low")) else ""


def _hits(row: Row) -> Markup:
    coverage = f"of {row['coverage']:,}" if pd.notna(row["hits"]) else ""
    return html("{}<small>{}</small>", number(row["hits"]), coverage)


def _fdr(fdr: float) -> Markup:
    return html('<span class="{}">{}</span>', "passes" if fdr <= FDR_LEVEL else "soft", probability(fdr))


def _annotated_share(row: Row) -> str:
    if pd.isna(row["ipm_annotated"]) or not row["ipm"]:
        return MISSING
    share = row["ipm_annotated"] / row["ipm"]
    bar = mix_bar(
        {"with it": share, "without it": 1 - share}, {"with it": ACCENT, "without it": FAINT}, ".0%"
    )
    return html("{}<small>{}</small>", bar, f"{share:.0%}")


def sort_key(rows: pd.DataFrame, name: str) -> pd.Series:
    """What the column `name` shows, which is not always the rows' value of that name, in a form that sorts."""
    if name == "ipm_annotated":
        return rows[name] / rows["ipm"].where(rows["ipm"] > 0)
    if name == "members" and "annotated_in_class" in rows:
        return rows["annotated_in_class"]
    values = rows[name]
    shown, otherwise = {"name": ("name", "term"), "gene": ("symbol", "gene")}.get(name, ("", ""))
    if shown in rows and otherwise in rows:
        values = rows[shown].where(rows[shown].fillna("") != "", rows[otherwise])
    if not pd.api.types.is_string_dtype(values):
        return values
    # Numbers are padded to one length, so that row 2 comes before row 10.
    padded = values.astype("str").str.lower().str.replace(r"(\d+)", r"000000000\1", regex=True)
    return padded.str.replace(r"0*(\d{10})", r"\1", regex=True)


def shared_columns(nouns: Nouns, *names: str) -> dict[str, Column]:
    """The columns of these names, worded for a dataset.

    `name` shows a term's genes under it, where the rows have them, unless the column `members` is asked for too.
    """
    if nouns.is_go:
        name = "name and ID. BP is biological process, MF molecular function, CC cellular component"
        identity = "symbol, the identifier that you gave, and its full name"
        size, have, having = "Term size", "are annotated with", "Annotated"
        ipm_parts = (
            "genes annotated with the term. The rest comes from genes that are not annotated, which says little about "
            "them"
        )
    else:
        name, identity = "name", "name or number"
        size, have, having = "Rows with it", "have", "With it"
        ipm_parts = "rows with the feature. The rest comes from rows without it"
    share = f"of the 25 {nouns.genes} that have the {nouns.term}, 9 are in this class."
    named = " Their names follow: point at them for more, or download the table for all."
    share = f"9 of 25 genes: {share}{named}" if nouns.is_go else f"9 of 25 in class: {share}"
    apart = "members" in names
    place = f"The {nouns.term}'s place for this class when {nouns.terms} are sorted by"
    known = {
        "name": Column(
            nouns.term.capitalize(),
            f"The feature's {name}." if apart else f"The feature's {name}. {share}",
            lambda row: _term(row, with_genes=not apart),
        ),
        "members": Column("Genes in the class", share, lambda row: members_cell(row, 2 * NAMED_GENES)),
        "gene": Column(nouns.gene.capitalize(), f"The {nouns.gene}'s {identity}.", _gene),
        "rank": Column("Score\u00a0rank", f"{place} COMPACT+FV score.", ","),
        "ipm_rank": Column("IPM\u00a0rank", f"{place} IPM.", ","),
        "score": Column(
            "Score",
            f"Precision, pulled towards the class's share of all {nouns.genes} when few {nouns.genes} support it. "
            "Unlike raw precision, it gives nearly the same ranking in every run.",
            ".3f",
        ),
        "precision": Column(
            "Precision",
            f"When a rule that needs this {nouns.term} predicts this class, how often is it right? It is hits / "
            f"coverage, on {nouns.genes} that the rule's tree never saw. The range is a 95% interval from resampling "
            f"{nouns.genes}.",
            lambda row: html("{}<small>{}</small>", number(row["precision"], ".2f"), interval(row)),
            numeric=True,
        ),
        "lift": Column(
            "Lift",
            f"Precision divided by the class's share of all {nouns.genes}. 1× is no better than picking {nouns.genes} "
            "at random.",
            lambda row: f"{row['lift']:.1f}×" if pd.notna(row["lift"]) else MISSING,
            numeric=True,
        ),
        "hits": Column(
            "Hits",
            f"Correct predictions (hits), of all predictions (coverage) that these rules made for {nouns.genes} that "
            f"their tree never saw. A {nouns.gene} counts again in every tree.",
            _hits,
            numeric=True,
        ),
        "genes": Column(
            "Support",
            f"How many different {nouns.genes}, of any class, the rules covered. Trust a {nouns.term} more when this "
            "is large.",
            ",",
        ),
        "annotated": Column(size, f"How many {nouns.genes} in the dataset {have} the {nouns.term}.", ","),
        "rules": Column(
            "Rules",
            "How many rules this row stands for. Each is a path from a tree's root to one of its leaves.",
            ",",
        ),
        "ipm": Column(
            "IPM",
            f"The share of all the questions that the trees asked about {nouns.genes} of this class that were about "
            "this feature, whatever the answer. A class's values add up to 100%.",
            ".3%",
        ),
        "ipm_annotated": Column(
            having, f"The part of the IPM that comes from {ipm_parts}.", _annotated_share, numeric=True
        ),
        "p": Column(
            "p",
            f"The chance of a result this strong if the {nouns.term} were unrelated to the outcome.",
            lambda row: probability(row["p"]),
            numeric=True,
        ),
        "fdr": Column(
            "FDR",
            f"False discovery rate: if you believe this {nouns.term} and all stronger ones, about this share of them "
            f"are flukes. {FDR_LEVEL} or less is in bold.",
            lambda row: _fdr(row["fdr"]),
            numeric=True,
        ),
        "decoy_fdr": Column(
            "Decoy FDR",
            "The false discovery rate by the decoy test, which asks whether the forest's rules with the "
            f"{nouns.term} are more precise than chance.",
            lambda row: _fdr(row["decoy_fdr"]),
            numeric=True,
        ),
    }
    return {name: known[name] for name in names}


def class_column(colours: Mapping[str, str], help: str, label: str = "Class", name: str = "class") -> Column:
    return Column(label, help, lambda row: class_chip(row[name], colours[row[name]]))


def gene_columns(colours: Mapping[str, str], label: str, nouns: Nouns) -> dict[str, Column]:
    """For genes that are described for the class `label`."""
    about = (
        f"Of the {nouns.genes} that look this much like class {label}, the share that is in it. It comes from models "
        f"that never saw this {nouns.gene}."
    )
    return shared_columns(nouns, "gene") | {
        "class": class_column(colours, f"The class that the {nouns.gene} is labelled with."),
        "probability": Column(
            f"Probability of {label}", about, lambda row: percent(row["probability"]), numeric=True
        ),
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


def place_columns(axis: Axis, nouns: Nouns) -> dict[str, Column]:
    """What every ranking's table begins with."""
    place = Column("#", f"The {nouns.term}'s place among all {nouns.terms}, by {axis.title}.", ",")
    return {axis.rank: place} | shared_columns(nouns, "name")


def ranking_columns(axis: Axis, rankings: pd.DataFrame, nouns: Nouns) -> dict[str, Column]:
    """The table of a ranking by COMPACT+FV or by IPM."""
    by_ipm, by_rules = (
        ["ipm", "ipm_annotated", "rank"],
        ["score", "precision", "lift", "hits", "genes", "fdr"],
    )
    if "members" in rankings:  # the genes' names need the room
        by_ipm, by_rules = ["ipm", "ipm_annotated"], ["fdr", "decoy_fdr", "score", "precision", "hits"]
    if rankings["annotated"].isna().all():  # numbers have only an IPM
        by_ipm = ["ipm"]
    names = [name for name in (by_ipm if axis == IPM else by_rules) if name in rankings]
    return place_columns(axis, nouns) | shared_columns(nouns, *names)
