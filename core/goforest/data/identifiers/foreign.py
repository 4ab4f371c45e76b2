"""Identifiers that are not the annotations' genes, though some may match: transcripts, and other species."""

import pandas as pd

from goforest.data.identifiers.matching import BY_SYNONYM, TRANSCRIPT
from goforest.phrases import some

_FEWEST = 10  # symbols from which a species can be told
_SPECIES_IDS = {
    "mouse": r"ENSMUSG\d|MGI:\d",
    "rat": r"ENSRNOG\d",
    "zebrafish": r"ENSDARG\d|ZDB-GENE",
    "fly": r"FBgn\d",
    "worm": r"WBGene\d",
    "yeast": r"Y[A-P][LR]\d{3}[CW]",
    "arabidopsis": r"AT[1-5]G\d{5}",
}
_OR_HUMAN = "If they are human genes whose case was changed, write them in capitals."


def transcripts_fault(rows: pd.DataFrame) -> str:
    """Why these rows of `match_labels` give no dataset, if most are transcripts that match no gene."""
    transcripts = rows["gene"][(rows["status"] == "unmatched") & rows["gene"].str.contains(TRANSCRIPT)]
    if len(transcripts) <= len(rows) / 2:
        return ""
    return (
        f"These are transcripts ({some(transcripts[:2])}), and the annotations are of genes. Give gene IDs or "
        "symbols instead. For a test result, sum the transcripts to genes (as tximport does) and test again."
    )


def species_fault(rows: pd.DataFrame) -> str:
    """Why these rows, matched to human annotations, are not human genes; empty if they may be."""
    rows = rows.drop_duplicates("gene")
    for species, pattern in _SPECIES_IDS.items():
        if len(theirs := rows["gene"][rows["gene"].str.contains(pattern)]) > len(rows) / 2:
            return (
                f"These are {species} genes ({some(theirs[:2])}), but the annotations are human. Choose the "
                f"annotations of your species, as in --organism {species}."
            )
    # Database IDs, and the clone names of unnamed RNA genes, say nothing about the species.
    is_symbol = rows["gene"].str.fullmatch(r"[A-Za-z][A-Za-z\d-]{1,9}") & ~rows["gene"].str.contains(r"\d{5}")
    symbols = rows[is_symbol]
    classes = (part for _, part in symbols.groupby("class") if len(part) >= _FEWEST)
    return next(filter(None, map(_rodent_fault, (symbols, *classes))), "") or _stranger_fault(symbols)


def _rodent_fault(symbols: pd.DataFrame) -> str:
    """Most mouse symbols are a human one in another case, so only their spelling tells them apart."""
    spelt = symbols["gene"]
    rodent = spelt[spelt.str.fullmatch("[A-Z][a-z][a-z0-9-]*") & _by_symbol(symbols)]
    rodent = rodent[rodent != symbols["symbol"][rodent.index]]
    # A spreadsheet's title case has a capital after each digit, as in Cdkn1A. No rodent's symbol does.
    titled = spelt.str.fullmatch(r"[A-Z][a-z]+\d+[A-Z]\w*").sum() > 1 + spelt.str.contains(r"\d[a-z]").sum()
    if titled or len(rodent) <= max(2, len(symbols) / 3):
        return ""
    return (
        f"These are mouse or rat symbols, by their spelling ({some(rodent[:3])}), but the annotations are "
        f"human. {_OR_HUMAN} Otherwise choose the annotations of your species, as in --organism mouse."
    )


def _stranger_fault(symbols: pd.DataFrame) -> str:
    """Other species' symbols match human genes by chance, many through synonyms. Zebrafish write theirs in
    lower case and share half of them with us, so a list in lower case must match almost whole."""
    found, lower = _by_symbol(symbols), symbols["gene"].str.islower().mean() > 0.5
    if len(symbols) < _FEWEST or not (symbols["row"] >= 0).any() or found.mean() >= (0.85 if lower else 0.5):
        return ""
    return (
        f"These do not seem to be human genes: only {found.sum():,} of {len(symbols):,} symbols are human ones, "
        f"and {some(symbols['gene'][~found][:4])} are not. Choose the annotations of your species (--organism)."
        f"{f' {_OR_HUMAN}' if lower else ''}"
    )


def _by_symbol(rows: pd.DataFrame) -> pd.Series:
    return (rows["row"] >= 0) & (rows["detail"] != BY_SYNONYM)
