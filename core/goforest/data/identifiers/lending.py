"""Lending a species' identifiers to annotations that know each gene by only one or two."""

from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.annotations.records import ID, Annotations, merge_genes
from goforest.data.builtin import SPECIES, builtin_annotations
from goforest.data.identifiers.matching import BY_SYNONYM, matcher_for
from goforest.data.identifiers.species import votes
from goforest.errors import InputError
from goforest.io.notes import Note
from goforest.phrases import count, some

_FEWEST_GENES = 50  # fewer may all be human names by chance
_OWN_SHARE = 0.85  # must match exactly, which leaves room for retired names but not for another species
_MANY_GENES = 1000  # so many matches show the same naming, whatever else a large file holds


def find_twins(annotations: Annotations, others: Annotations) -> pd.DataFrame:
    """For each gene, the `gene` of `others` that its ID or else its symbol names (or -1), and the match's `detail`."""
    genes, matcher = annotations.genes, matcher_for(others)
    # A bare number may be an Entrez ID, so one of another database, such as RGD, goes by its prefix.
    ids = annotations.aliases[annotations.aliases["rank"] == ID].set_index("gene")["identifier"]
    ids = ids[ids.str.fullmatch(r"[^:]+:\d+")]
    ids = ids[ids.str.replace("^.*:", "", regex=True).to_numpy() == genes["id"].to_numpy()[ids.index]]
    ids = ids[~ids.index.duplicated()].reindex(genes.index).fillna(genes["id"])
    by_id, by_symbol = matcher.match(ids)[0], matcher.match(genes["symbol"])[0]
    has_id = (by_id["gene"] >= 0) & (by_id["detail"] != BY_SYNONYM)
    has_symbol = (by_symbol["gene"] >= 0) & (by_symbol["detail"] == "")
    found = by_symbol.where(has_symbol & ~has_id, by_id, axis=0)
    return found.assign(gene=found["gene"].clip(lower=-1))


def with_builtin_names(annotations: Annotations) -> Annotations:
    """If the genes are human or mouse, let every built-in identifier match them: symbols then find a GMT of
    Entrez IDs, and Ensembl IDs find a GAF. Other annotations are returned as they are."""
    genes = annotations.genes
    stated = [species for species in SPECIES if ORGANISMS[species].taxon in annotations.taxa]
    if not stated and (annotations.taxa or len(genes) < _FEWEST_GENES):
        return annotations
    species = (
        stated[0] if stated else "mouse" if "mouse" in votes([genes["id"], genes["symbol"]]) else "human"
    )
    known = builtin_annotations(species)
    found = find_twins(annotations, known)
    exact = (found["gene"] >= 0) & ((found["detail"] == "") | genes["id"].str.match("ENS|MGI:"))
    # Any run of small numbers passes for Entrez IDs, but unlike real ones it has no gaps.
    numbers = pd.to_numeric(genes["id"][genes["id"].str.fullmatch(r"\d{1,15}")])
    serial = len(numbers) == len(genes) and numbers.max() - numbers.min() < 2 * len(genes)
    is_named_alike = exact.sum() >= min(len(genes) / 2, _MANY_GENES)
    if not (is_named_alike if stated else not serial and exact.mean() >= _OWN_SHARE):
        return annotations
    text = f"The annotated genes are {species}, so their built-in symbols, aliases and IDs are matched too."
    return _lend(annotations, known, found, Note(text))


def with_names(annotations: Annotations, names: Annotations) -> Annotations:
    """Let the identifiers of `read_gene_names` match the annotated genes."""
    found, title = find_twins(annotations, names), names.source.name
    annotated = found["gene"].iloc[annotations.links["gene"].unique()]
    if not (shared := int((annotated >= 0).sum())):
        raise InputError(
            f"{title} names no gene of {annotations.source.name}. Its genes look like {some(names.genes['id'][:3])}, "
            f"and the annotated ones like {some(annotations.genes['id'][:3])}. "
            "It needs a column of their IDs or symbols.",
            "identifiers",
        )
    text = (
        f"{title} gives further identifiers to {shared:,} of the {count(len(annotated), 'annotated gene')}."
    )
    lent = _lend(annotations, names, found, Note(text))
    return replace(lent, further_sources=(*lent.further_sources, names.source))


def _lend(annotations: Annotations, names: Annotations, found: pd.DataFrame, note: Note) -> Annotations:
    twin, is_old_name = found["gene"].to_numpy(copy=True), (found["detail"] == BY_SYNONYM).to_numpy()
    # An old symbol stands for a gene only if nothing else in the file does.
    twin[is_old_name & pd.Series(twin).duplicated(keep=False).to_numpy()] = -1

    # The species' other genes join without annotations, so that a symbol of theirs is not taken for a synonym.
    genes, theirs = annotations.genes, names.genes
    lent = theirs.iloc[np.maximum(twin, 0)].reset_index(drop=True)
    own = genes.mask((genes == "") & (twin >= 0)[:, None], lent)
    aliases = [annotations.aliases, names.aliases.assign(gene=names.aliases["gene"] + len(own))]
    both = replace(
        annotations,
        genes=pd.concat([own, theirs], ignore_index=True),
        aliases=pd.concat(aliases, ignore_index=True),
    )
    groups = np.concatenate([np.where(twin >= 0, twin, -1 - np.arange(len(own))), np.arange(len(theirs))])
    merged = merge_genes(both, groups)
    return replace(merged, taxa=annotations.taxa | names.taxa, notes=(*annotations.notes, note))
