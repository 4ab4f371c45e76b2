"""Several sources of annotations as one: GO beside pathways and a user's own sets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from goforest.data.annotations.organisms import describe_taxon
from goforest.data.annotations.records import Annotations, merge_genes
from goforest.data.identifiers.lending import find_twins
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.phrases import count, some


def combine(parts: Sequence[Annotations]) -> Annotations:
    """A gene has the terms of every part. The part with the most identifiers says which genes are the same."""
    if len(parts) == 1:
        return parts[0]
    _require_one_species(parts)
    notes = [note for part in parts for note in part.notes]
    base = max(parts, key=lambda part: len(part.aliases))
    whole = replace(base, links=_coded(base.links))
    for part in (part for part in parts if part is not base):
        if part.genes is whole.genes:
            whole = replace(whole, links=_stacked(whole.links, _coded(part.links)))
            continue
        twins = find_twins(part, whole)["gene"].to_numpy()
        annotated = twins[part.links["gene"].unique()]
        shared = f"{(annotated >= 0).sum():,} of the {count(len(annotated), 'gene')}"
        text = f"{shared} of {part.source.name} are known to the other annotations."
        notes.append(Note(text, warning=bool((annotated >= 0).mean() < 0.5)))
        whole = _joined(whole, part, twins)
    sources = [source for part in parts for source in (part.source, *part.further_sources)]
    return replace(
        whole,
        source=sources[0],
        further_sources=tuple(sources[1:]),
        term_names={term: name for part in reversed(parts) for term, name in part.term_names.items()},
        term_files={
            term: part.source.name for part in reversed(parts) for term in part.links["term"].cat.categories
        },
        taxa=frozenset().union(*(part.taxa for part in parts)),
        notes=tuple(notes),
    )


def _require_one_species(parts: Sequence[Annotations]) -> None:
    stated = [part for part in parts if part.taxa]
    if stated and not frozenset.intersection(*(part.taxa for part in stated)):
        each = (f"{part.source.name} for {some(map(describe_taxon, sorted(part.taxa)))}" for part in stated)
        raise InputError(f"The annotations are for different taxa: {'; '.join(each)}.", "annotations")


def _coded(links: pd.DataFrame) -> pd.DataFrame:
    """The links of a source without evidence codes get a missing code, which no evidence filter leaves out."""
    evidence = links["evidence"].cat
    return links if any(evidence.categories) else links.assign(evidence=evidence.set_categories([]))


def _stacked(*tables: pd.DataFrame) -> pd.DataFrame:
    links = pd.DataFrame({"gene": np.concatenate([table["gene"] for table in tables])})
    for name in ("term", "evidence", "qualifier"):
        columns = [table[name].cat for table in tables]
        links[name] = union_categoricals(
            [cat.set_categories(cat.categories.astype("str")) for cat in columns]
        )
    return links


def _joined(whole: Annotations, part: Annotations, twins: np.ndarray) -> Annotations:
    size = len(whole.genes)
    both = replace(
        whole,
        genes=pd.concat([whole.genes, part.genes], ignore_index=True),
        aliases=pd.concat([whole.aliases, part.aliases.assign(gene=part.aliases["gene"] + size)]),
        links=_stacked(whole.links, _coded(part.links).assign(gene=part.links["gene"] + size)),
    )
    rows = np.arange(len(both.genes))
    rows[size:] = np.where(twins >= 0, twins, rows[size:])
    # An old or recased symbol that found its gene must not become the rival of that name's rightful owner.
    is_alias_only = (twins >= 0) & (part.genes["symbol"] == "").to_numpy()
    both.genes.loc[size + np.flatnonzero(is_alias_only), "id"] = ""
    merged = merge_genes(both, rows)
    return replace(merged, aliases=merged.aliases.drop_duplicates(ignore_index=True))
