"""Lending the built-in human identifiers to annotations that know each gene by only one or two."""

from dataclasses import replace

import numpy as np
import pandas as pd

from goforest.data.annotations.organisms import HUMAN
from goforest.data.annotations.records import Annotations, merge_genes
from goforest.data.builtin import builtin_annotations
from goforest.data.identifiers.matching import BY_SYNONYM, matcher_for
from goforest.io.notes import Note

_FEWEST_GENES = 50  # fewer may all be human names by chance
_HUMAN_SHARE = 0.85  # must match exactly, which leaves room for retired names but not for another species
_MANY_GENES = 1000  # so many matches show the same naming, whatever else a large file holds


def with_human_names(annotations: Annotations) -> Annotations:
    """If the genes are human, let every built-in identifier match them: symbols then find a GMT of Entrez
    IDs, and Ensembl IDs find the human GAF. Other annotations are returned as they are."""
    genes, known_human = annotations.genes, HUMAN in annotations.taxa
    if not known_human and (annotations.taxa or len(genes) < _FEWEST_GENES):
        return annotations
    human = builtin_annotations()
    by_symbol, by_id = (matcher_for(human).match(genes[column])[0] for column in ("symbol", "id"))
    found = by_symbol.where((by_symbol["gene"] >= 0) & (by_symbol["detail"] == ""), by_id, axis=0)
    twin, is_old_name = found["gene"].to_numpy(copy=True), (found["detail"] == BY_SYNONYM).to_numpy()
    exact = (twin >= 0) & ((found["detail"] == "") | genes["id"].str.startswith("ENS")).to_numpy()
    # Any run of small numbers passes for Entrez IDs, but unlike real ones it has no gaps.
    numbers = pd.to_numeric(genes["id"][genes["id"].str.fullmatch(r"\d{1,15}")])
    serial = len(numbers) == len(genes) and numbers.max() - numbers.min() < 2 * len(genes)
    is_named_alike = exact.sum() >= min(len(genes) / 2, _MANY_GENES)
    if not (is_named_alike if known_human else not serial and exact.mean() >= _HUMAN_SHARE):
        return annotations
    # An old symbol stands for a gene only if nothing else in the file does.
    twin[is_old_name & pd.Series(twin).duplicated(keep=False).to_numpy()] = -1

    # The other human genes join without annotations, so that a symbol of theirs is not taken for a synonym.
    theirs = human.genes
    lent = theirs.iloc[np.maximum(twin, 0)].reset_index(drop=True)
    own = genes.mask((genes == "") & (twin >= 0)[:, None], lent)
    aliases = [annotations.aliases, human.aliases.assign(gene=human.aliases["gene"] + len(own))]
    both = replace(
        annotations,
        genes=pd.concat([own, theirs], ignore_index=True),
        aliases=pd.concat(aliases, ignore_index=True),
    )
    groups = np.concatenate([np.where(twin >= 0, twin, -1 - np.arange(len(own))), np.arange(len(theirs))])
    merged = merge_genes(both, groups)
    note = Note("The annotated genes are human, so their built-in symbols, aliases and IDs are matched too.")
    return replace(merged, taxa=annotations.taxa | {HUMAN}, notes=(*annotations.notes, note))
