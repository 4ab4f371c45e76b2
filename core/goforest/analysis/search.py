"""Finding terms by their words, their synonyms in GO, their IDs, or a gene that has them."""

import functools
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from goforest.data import TOTAL, Dataset
from goforest.data.builtin import builtin_synonyms

# Endings that leave a word's meaning as it is, and the fewest letters that must stand before them.
_ENDINGS = (
    (3, ("", "s")),
    (3, ("s", "ses")),
    (2, ("x", "xes")),
    (2, ("ch", "ches")),
    (3, ("y", "ies")),
    (4, ("osis", "oses", "otic")),
    (3, ("ysis", "yses", "ytic")),
    (3, ("esis", "eses", "etic")),
    (4, ("ism", "ic")),
    (6, ("rion", "ria", "rial")),
    (3, ("ium", "ia")),
    (4, ("us", "i")),
    (2, ("some", "somes", "somal")),
    (3, ("lling", "ling")),
    (3, ("isation", "ization")),
    (3, ("our", "or")),
)
_BEFORE, _AFTER = r"(?:^|[^\pL\pN])", r"(?:$|[^\pL\pN])"  # as \b, but an underscore parts words too


@dataclass(frozen=True, eq=False)
class Found:
    """The terms that a search found.

    found_as: by term, what matched if its name or ID did not: a synonym, or the gene.
    gene: the symbol of the gene whose terms are among them, if any.
    is_partial: whether no whole word matched, so that parts of words were taken.
    """

    text: str
    found_as: pd.Series
    gene: str = ""
    is_partial: bool = False

    @property
    def terms(self) -> pd.Index:
        return self.found_as.index


def search_terms(dataset: Dataset, text: str, gene: int | None = None) -> Found:
    """The features that have every word of `text` in their name and ID, or in one synonym.

    `gene` is the row of the gene that goes by the name `text`, if one does. Its terms are found too.
    """
    features = dataset.features
    spelt = re.sub(r"(?i)\bGO[:_ ]?(\d{1,7})\b", lambda match: f"GO:{match[1]:0>7}", text)
    named = set(re.split(r"[\s,;]+", spelt.strip(" ,;")))
    if (is_named := features["term"].isin(named)).sum() == len(named) > 1:  # a list of IDs
        return Found(text, pd.Series("", features["term"][is_named], dtype="str"))
    words = re.findall(r"[^\W_]{1,100}", spelt.lower())
    found = _matching(features, [f"{_BEFORE}(?:{'|'.join(_forms(word))}){_AFTER}" for word in words])
    if gene is not None and (found.empty or _is_meant_as_gene(dataset, text, gene)):
        symbol = dataset.genes["symbol"].iloc[gene] or dataset.genes["gene"].iloc[gene]
        own = features["term"].iloc[dataset.X[[gene]].indices]
        of_gene = pd.Series(f"has {symbol}", own[~own.isin([*found.index, TOTAL])], dtype="str")
        return Found(text, pd.concat([found, of_gene]), symbol)
    if found.empty:
        found = _matching(features, [_BEFORE + word for word in words])
        return Found(text, found if len(found) else _matching(features, words), is_partial=True)
    return Found(text, found)


def _forms(word: str) -> list[str]:
    """A word with its plural, its singular and its other spellings."""
    forms = {word}
    for least, endings in _ENDINGS if word.isalpha() else ():
        for ending in endings:
            if word.endswith(ending) and len(stem := word.removesuffix(ending)) >= least:
                forms |= {stem + other for other in endings}
    return sorted(forms)


def _is_meant_as_gene(dataset: Dataset, text: str, row: int) -> bool:
    """Of text that is also a word in some term's name. TNF and HER2 mean genes; cell and MHC are only aliases."""
    text = text.strip()
    return any(letter.isdigit() for letter in text) or text == dataset.genes["symbol"].iloc[row]


def _matching(features: pd.DataFrame, patterns: list[str]) -> pd.Series:
    """`Found.found_as` for the features whose name and ID, or one of whose synonyms, fit all the patterns."""
    terms = features["term"].to_numpy()
    own = _fitting(pd.Series((features["name"] + " " + features["term"]).array, terms), patterns)
    found = pd.Series("", own.index, dtype="str")
    if not features["term"].str.startswith("GO:").any():
        return found
    synonyms = _fitting(_synonyms(), patterns)
    synonyms = synonyms[synonyms.index.isin(terms) & ~synonyms.index.isin(own.index)]
    return pd.concat([found, "also called " + synonyms[~synonyms.index.duplicated()]])


def _fitting(texts: pd.Series, patterns: list[str]) -> pd.Series:
    if not patterns:
        return texts.iloc[:0]
    for pattern in patterns:
        fits = pc.match_substring_regex(pa.array(texts), pattern, ignore_case=True)
        texts = texts[np.asarray(fits)]
    return texts


@functools.cache
def _synonyms() -> pd.Series:
    """By term, the shortest first."""
    return (
        builtin_synonyms().set_index("term")["synonym"].sort_values(key=lambda s: s.str.len(), kind="stable")
    )
