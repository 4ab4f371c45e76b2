"""Identifiers that are not the annotations' genes, though some may match: transcripts, and other species."""

import pandas as pd

from goforest.data.annotations.organisms import ORGANISMS
from goforest.data.builtin import SPECIES
from goforest.data.identifiers.matching import BY_SYNONYM, TRANSCRIPT
from goforest.data.identifiers.species import SPECIES_IDS, is_title_cased
from goforest.errors import InputError
from goforest.phrases import some

_FEWEST = 10  # symbols from which a species can be told
_OWN, _OWN_IN_LOWER_CASE = 0.5, 0.85  # the share of symbols that must be the species' own
_CHOOSE = "Choose the annotations of your species."
_OR_HUMAN = "If they are human genes whose case was changed, write them in capitals."


def require_genes(rows: pd.DataFrame) -> None:
    """Refuse these rows of `match_labels` if most are transcripts that match no gene."""
    transcripts = rows["gene"][(rows["status"] == "unmatched") & rows["gene"].str.contains(TRANSCRIPT)]
    if len(transcripts) > len(rows) / 2:
        raise InputError(
            f"These are transcripts ({some(transcripts[:2])}), and the annotations are of genes. Give gene IDs or "
            "symbols instead. For a test result, sum the transcripts to genes (as tximport does) and test again."
        )


def require_species(rows: pd.DataFrame, taxa: frozenset[str]) -> None:
    """Refuse these rows if they were matched to human or mouse annotations, and are another species' genes."""
    own = next((species for species in SPECIES if taxa == {ORGANISMS[species].taxon}), None)
    if own is None:
        return
    rows = rows.drop_duplicates("gene")
    for species, pattern in SPECIES_IDS.items():
        if species != own and len(theirs := rows["gene"][rows["gene"].str.contains(pattern)]) > len(rows) / 2:
            text = f"These are {species} genes ({some(theirs[:2])}), but the annotations are {own}. {_CHOOSE}"
            raise InputError(text, "organism", example=species)
    # Database IDs, and the clone names of unnamed RNA genes, say nothing about the species.
    is_symbol = rows["gene"].str.fullmatch(r"[A-Za-z][A-Za-z\d-]{1,9}") & ~rows["gene"].str.contains(r"\d{5}")
    symbols = rows[is_symbol]
    classes = (part for _, part in symbols.groupby("class") if len(part) >= _FEWEST)
    for part in (symbols, *classes) if own == "human" else ():
        _refuse_rodents(part)
    _refuse_strangers(symbols, own)


def _refuse_rodents(symbols: pd.DataFrame) -> None:
    """Most mouse symbols are a human one in another case, so only their spelling tells them apart."""
    spelt = symbols["gene"]
    rodent = spelt[spelt.str.fullmatch("[A-Z][a-z][a-z0-9-]*") & _by_symbol(symbols)]
    rodent = rodent[rodent != symbols["symbol"][rodent.index]]
    if len(rodent) > max(2, len(symbols) / 3) and not is_title_cased(spelt):  # a few may be careless typing
        text = (
            f"These are mouse or rat symbols, by their spelling ({some(rodent[:3])}), but the annotations are "
            f"human. {_OR_HUMAN} Otherwise choose the annotations of your species."
        )
        raise InputError(text, "organism", example="mouse")


def _refuse_strangers(symbols: pd.DataFrame, own: str) -> None:
    """Other species' symbols match human genes by chance, many through synonyms. Zebrafish write theirs in
    lower case and share half of them with us, so a list in lower case must match almost whole."""
    found, lower = _by_symbol(symbols), symbols["gene"].str.islower().mean() > 0.5
    needed, advice = (_OWN_IN_LOWER_CASE, f"{_CHOOSE} {_OR_HUMAN}") if lower else (_OWN, _CHOOSE)
    if len(symbols) >= _FEWEST and (symbols["row"] >= 0).any() and found.mean() < needed:
        raise InputError(
            f"These do not seem to be {own} genes: only {found.sum():,} of {len(symbols):,} symbols are {own} "
            f"ones, and {some(symbols['gene'][~found][:4])} are not. {advice}",
            "organism",
        )


def _by_symbol(rows: pd.DataFrame) -> pd.Series:
    return (rows["row"] >= 0) & (rows["detail"] != BY_SYNONYM)
