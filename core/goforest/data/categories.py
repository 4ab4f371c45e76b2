"""The categories in a column of text."""

import re

import pandas as pd

from goforest.data.outcomes import NO, YES, unify_spellings
from goforest.io.notes import Note
from goforest.io.text import ALLELES, has_genotypes
from goforest.phrases import some


def categories(cells: pd.Series, column: str, notes: list[Note]) -> pd.Series:
    """Each cell's category, empty where missing. Slips of case are corrected, but a genotype's case is meant."""
    unified, merged = unify_spellings(cells)
    if not merged:
        return unified
    spellings = cells[unified != ""].unique().tolist()
    genotypes = [text for text in spellings if re.fullmatch(ALLELES, text, re.IGNORECASE)]
    words = {text.lower() for text in spellings}
    # With nothing but AA and aa, or A and a, case is all that the column can be about.
    only_case = len(words) == 1 and (genotypes or len(spellings[0]) == 1) and not words & {*YES, *NO}
    if only_case or has_genotypes(genotypes):
        unified = unified.mask(cells.isin(spellings if only_case else genotypes), cells)
    changed = (cells != unified) & (unified != "")
    pairs = dict(zip(cells[changed], unified[changed], strict=True))
    if pairs:
        read = some(f'"{old}" as "{new}"' for old, new in pairs.items())
        notes.append(Note(f"In {column}, values that differ only in spelling are one: read {read}."))
    return unified
