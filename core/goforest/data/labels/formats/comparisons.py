"""A table of several comparisons, stacked or side by side. Each is read as a table of its own would be."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data.labels.columns import measured_columns
from goforest.data.labels.differential import GROUP, Contrast, group_column, stray_repeats, survey
from goforest.data.labels.groups import check_group_count, group_left_out, grouped, natural_order
from goforest.data.labels.label_table import LabelTable
from goforest.data.labels.markers import is_marker_table, marker_reader
from goforest.data.labels.records import Labels
from goforest.data.labels.statistics import has_test_statistics, holds_numbers
from goforest.data.labels.thresholds import NoHitError
from goforest.data.outcomes import unify_spellings
from goforest.io import headers
from goforest.io.notes import LeftOut, Note
from goforest.phrases import count, some

Reader = Callable[[LabelTable], Labels]
_REPEATED_SCORES = 0.4  # of the rows; two ranked lists of the same genes repeat half
_CONTRAST = re.compile(r"(contrast|comparison|coef)s?(id|name)?")


def read_comparisons(given: LabelTable, read_one: Reader) -> Labels | None:
    table, options = given.table, given.options
    if options.one_list:
        return None
    columns = stacking_columns(given)
    parts, left_out = {"": given}, list(table.left_out)
    if columns:
        names = unify_spellings(table.text(columns[0]))
        unnamed = (names == "").to_numpy()
        for column in columns[1:]:
            names = names + " / " + unify_spellings(table.text(column))
        left_out += [LeftOut(gene, "no outcome", "its group is empty") for gene in given.genes[unnamed]]
        codes, spellings = pd.factorize(names.mask(unnamed))
        check_group_count(len(spellings), table.name)
        parts = {
            name: given.part(np.flatnonzero(codes == code), columns) for code, name in enumerate(spellings)
        }
    contrasts = survey(table).contrasts
    is_chosen = options.outcome or options.de_effect_column or options.de_fdr_column
    places = [f"by the column {' and '.join(columns)}"] if columns else []
    if len(contrasts) > 1 and not is_chosen:
        places.append("side by side")
        parts = {
            f"{name} / {_name_of(contrast)}".removeprefix(" / "): part.part(
                np.arange(len(part.table)), de_effect_column=contrast.effects[0]
            )
            for name, part in parts.items()
            for contrast in contrasts
        }
    elif not columns:
        return None
    elif given.options.want_calls and is_marker_table(table, columns[0]):
        read_one = marker_reader(list(parts.values()))
    return read_parts(parts, read_one, table.name, " and ".join(places), left_out)


def read_parts(
    parts: Mapping[str, LabelTable], read_one: Reader, name: str, place: str, left_out: list[LeftOut]
) -> Labels:
    """A group for each part. One without a hit is left out, unless all are."""
    groups: dict[str, Labels] = {}
    notes: list[Note] = []
    faults: list[NoHitError] = []
    for group in natural_order(parts):
        try:
            labels = read_one(parts[group])
        except NoHitError as error:
            note, rows = group_left_out(group, parts[group].genes, "None of its genes passes the thresholds.")
            notes, left_out, faults = [*notes, note], [*left_out, *rows], [*faults, error]
            continue
        if labels.groups:
            groups |= {f"{group} / {inner}": own for inner, own in labels.groups.items()}
            notes, left_out = [*notes, *labels.notes], [*left_out, *labels.left_out]
        else:
            sentence = f"The input held {count(len(parts), 'group')} ({place}), each analysed separately."
            groups[group] = replace(labels, methods=(sentence, *labels.methods))
    if not groups:
        raise faults[0]
    found = Note(f"Read as {count(len(parts), 'group')}, {place}: {some(natural_order(parts), 12)}.")
    return grouped(groups, name, [found, *notes], left_out)


def stacking_columns(given: LabelTable) -> list[str]:
    """The columns that tell stacked comparisons apart, such as a cell type and a contrast."""
    table, genes, outcome = given.table, given.genes, given.options.outcome
    called, has_statistics = headers.named(table.columns, GROUP), has_test_statistics(table)
    if not has_statistics and not (called and set(measured_columns(table, given.gene_columns)) - {*called}):
        return []
    column = group_column(table, genes)
    if not column or outcome in (column, *called) or (outcome and not holds_numbers(table, outcome)):
        return []
    codes = pd.DataFrame({name: pd.factorize(table.text(name))[0] for name in [column, *called]})
    codes = codes.assign(**{"": pd.factorize(genes)[0]})[genes != ""]

    def repeats(columns: list[str]) -> int:
        return int(codes.duplicated(["", *columns]).sum())

    columns = [column]
    for other in called:
        if repeats(columns) - repeats([*columns, other]) >= stray_repeats(len(codes)):
            columns.append(other)
    if is_marker_table(table) or headers.named([column], _CONTRAST):
        return columns
    # Unless it explains why genes repeat, the column may only describe the genes of one comparison.
    is_test = has_statistics or is_marker_table(table, column)
    needed = stray_repeats(len(codes)) if is_test else _REPEATED_SCORES * len(codes)
    return columns if repeats([]) - repeats(columns) >= needed else []


def _name_of(contrast: Contrast) -> str:
    """A contrast's name as its columns spell it."""
    spelt = re.search(r"[\W_]*".join(map(re.escape, contrast.name.split())), contrast.effects[0], re.I)
    return (spelt[0] if spelt else contrast.name) or contrast.effects[0]
