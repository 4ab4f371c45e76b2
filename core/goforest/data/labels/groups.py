"""Several comparisons in one input: their order, their names, and lists that overlap."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Literal, get_args

import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.identifiers.matching import matcher_for
from goforest.data.labels.records import Labels
from goforest.errors import InputError
from goforest.io.notes import LeftOut, Note
from goforest.phrases import count, some

ListsAs = Literal["groups", "classes"]
MAX_GROUPS = 500
_NUMBER = r"\d+(?:\.\d+)?"
# Lists overlap if one shares more than this many genes, and more than this part of itself, with the others.
_STRAY_GENES, _STRAY_SHARE = 2, 0.05


def natural_order(names: Iterable[str]) -> list[str]:
    """Names that differ only in their numbers are sorted by them. The others keep their places."""
    shapes = {name: re.sub(_NUMBER, "0", name) for name in names}
    by_number = sorted(shapes, key=lambda name: [float(number) for number in re.findall(_NUMBER, name)])
    alike = {
        shape: iter([name for name in by_number if shapes[name] == shape]) for shape in set(shapes.values())
    }
    return [next(alike[shape]) for shape in shapes.values()]


def check_group_count(groups: int, name: str) -> None:
    if groups > MAX_GROUPS:
        raise InputError(f"{name} has {groups:,} groups; the limit is {MAX_GROUPS}.")


def grouped(
    groups: Mapping[str, Labels], name: str, notes: Sequence[Note], left_out: Sequence[LeftOut] = ()
) -> Labels:
    """The labels of a whole input. `notes` and `left_out` are those that belong to no one group."""
    check_group_count(len(groups), name)
    groups = {group: groups[group] for group in natural_order(groups)}
    first = next(iter(groups.values()))
    source = first.source._replace(name=name)
    return replace(first, source=source, notes=tuple(notes), left_out=tuple(left_out), groups=groups)


def group_left_out(name: str, genes: Iterable[str], why: object) -> tuple[Note, list[LeftOut]]:
    """What the report says of a group that gives no comparison."""
    rows = [LeftOut(gene, "small class", f"in the group {name}, which is left out") for gene in genes]
    return Note(f"The group {name} is left out. {why}", warning=True), rows


def split_lists(labels: Labels, annotations: Annotations, lists_as: ListsAs | None) -> Labels:
    """Each list as a group of its own, if the lists overlap or the user says so."""
    if lists_as not in (None, *get_args(ListsAs)):
        raise InputError(f"Lists are read as groups or as classes, not as {lists_as}.", "lists_as")
    if labels.groups or labels.numeric or labels.statistics is not None:
        if lists_as == "classes" or (lists_as and not labels.groups):
            raise InputError(
                f"{labels.source.name} is not read as gene lists, so leave this out.", "lists_as"
            )
        return labels
    names = [name for name in labels.values.unique() if name]
    if lists_as == "classes" or len(names) < 2:
        return labels
    if not lists_as and not (labels.are_lists and _overlap(labels, annotations)):
        return labels
    check_group_count(len(names), labels.source.name)
    why = "Each list is" if lists_as else "The lists overlap, so each is"
    text = (
        f"{why} a group: it is compared with the background, and keeps the genes that it shares with others."
    )
    groups = {
        str(name): replace(
            labels,
            genes=labels.genes.iloc[rows],
            values=labels.values.iloc[rows],
            wants_background=True,
            notes=(),
            left_out=(),
            methods=(*labels.methods, f"Each of {len(names)} lists was analysed separately."),
        )
        for name in names
        for rows in [(labels.values == name).to_numpy()]
    }
    unlisted = (LeftOut(gene, "no outcome") for gene in labels.genes[labels.values == ""])
    return grouped(groups, labels.source.name, (*labels.notes, Note(text)), (*labels.left_out, *unlisted))


def _overlap(labels: Labels, annotations: Annotations) -> bool:
    genes = matcher_for(annotations).match(labels.genes.reset_index(drop=True))[0]["gene"]
    pairs = pd.DataFrame({"gene": genes, "list": labels.values.array}).drop_duplicates()
    pairs = pairs[(pairs["gene"] >= 0) & (pairs["list"] != "")]
    shared = pairs.duplicated("gene", keep=False).groupby(pairs["list"])
    return bool(((shared.sum() > _STRAY_GENES) & (shared.mean() > _STRAY_SHARE)).any())


def chosen_names(
    names: Sequence[str], keep: Sequence[str] | None, renames: Mapping[str, str] | None
) -> dict[str, str]:
    """For each group that is kept, the name that it goes by. `keep` may give either name."""
    if not names and (keep or renames):
        raise InputError(
            "The input is one comparison, so it has no groups.", "group" if keep else "rename_group"
        )
    shown = {name: name for name in names}
    for old, new in (renames or {}).items():
        shown[_find(old, {name: name for name in names}, "rename_group")] = str(new).strip()[:200]
    if "" in shown.values() or len(set(shown.values())) < len(shown):
        raise InputError("Each group needs a name of its own.", "rename_group")
    spellings = {name: name for name in names} | {new: old for old, new in shown.items()}
    wanted = [keep] if isinstance(keep, str) else keep or ()
    kept = {_find(name, spellings, "group") for name in wanted} or set(names)
    return {old: new for old, new in shown.items() if old in kept}


def _find(name: str, spellings: Mapping[str, str], option: str) -> str:
    name = str(name).strip()
    for spelling in sorted(spellings, key=lambda spelling: spelling != name):
        if spelling.casefold() == name.casefold():
            return spellings[spelling]
    known = {group: spelling for spelling, group in spellings.items()}.values()
    raise InputError(
        f"There is no group {name}. There are {count(len(known), 'group')}: {some(known, 20)}.", option
    )
