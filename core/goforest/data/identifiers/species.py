"""Recognising the species from the identifiers themselves."""

from collections.abc import Sequence

import pandas as pd

from goforest.data.builtin import SPECIES, builtin_names
from goforest.errors import InputError, Question
from goforest.io.tables import Table
from goforest.io.text import is_among, split_cells
from goforest.phrases import some

SPECIES_IDS = {
    "human": r"ENSG\d|HGNC:\d",
    "mouse": r"ENSMUSG\d|MGI:\d",
    "rat": r"ENSRNOG\d|RGD:\d",
    "zebrafish": r"ENSDARG\d|ZDB-GENE",
    "fly": r"FBgn\d",
    "worm": r"WBGene\d",
    "yeast": r"Y[A-P][LR]\d{3}[CW]",
    "pombe": r"SP[ABC][CP]\w+\.\d\d",
    "arabidopsis": r"AT[1-5]G\d{5}",
}
_SAMPLE, _COLUMNS = 1000, 100
_CLEAR_COUNT, _CLEAR_SHARE = 10, 0.4  # of a column's words; class names and descriptions have fewer genes
_ENTREZ_SHARE = 0.7  # positions and counts are Entrez IDs by chance, but not so often


class DownloadNeededError(InputError):
    """The genes are of a model organism, the error's `example`, that is not built in."""


def identifier_columns(table: Table, gene_column: str | None = None) -> list[pd.Series]:
    """The columns in which to look for the species."""
    if gene_column:
        return [table.text(table.find(gene_column))]
    columns = [table.text(column) for column in table.columns[:_COLUMNS]]
    # A short list on one line is all header.
    return columns if len(table) else [pd.Series(table.columns, dtype="str")]


def recognise_species(columns: Sequence[pd.Series]) -> str:
    """The built-in species whose genes these columns or lists hold. If they show none, human."""
    found = votes(columns)
    shown = {species: f"{species} genes ({some(examples)})" for species, examples in found.items()}
    if len(found) > 1:
        raise Question(
            f"Which species is this? There are {' and '.join(shown.values())}. Choose the organism, or in a table "
            "the gene column.",
            "organism",
            "gene_column",
        )
    species = next(iter(found), "human")
    if species not in SPECIES:
        raise DownloadNeededError(
            f"These are {shown[species]}. Only {' and '.join(SPECIES)} are built in, so their annotations need a "
            "download, or a file of your own.",
            "organism",
            "annotations",
            example=species,
        )
    return species


def votes(columns: Sequence[pd.Series]) -> dict[str, list[str]]:
    """The species that the columns clearly hold (or else the likeliest), each with examples."""
    samples = [_words(column) for column in columns]
    named = [_by_names(words) for words in samples]
    clear = [
        (species, hits)
        for (species, hits), words in zip(named, samples, strict=True)
        if len(hits) >= max(_CLEAR_COUNT, _CLEAR_SHARE * len(words))
    ]
    if not clear and samples:
        numbered = max(map(_by_entrez, samples), key=lambda vote: vote[0])[1:]
        clear = [max([*named, numbered], key=lambda vote: len(vote[1]))]
    found = {species: hits[:2].tolist() for species, hits in reversed(clear) if len(hits)}
    if "rat" in found:  # a column of its symbols can pass for mouse
        found.pop("mouse", None)
    return found


def is_title_cased(symbols: pd.Series) -> bool:
    """A spreadsheet's title case has a capital after each digit, as in Cdkn1A. No rodent's symbol does."""
    titled = symbols.str.fullmatch(r"[A-Z][a-z]+\d+[A-Z]\w*").sum()
    return bool(titled > 1 + symbols.str.contains(r"\d[a-z]").sum())


def _words(column: pd.Series) -> pd.Series:
    cells = column[:: 1 + len(column) // _SAMPLE].astype("str").dropna()
    words = split_cells(cells, r"""[\s,;|/"'()\[\]]+""").drop_duplicates()[: 10 * _SAMPLE]
    return words.reset_index(drop=True)


def _by_names(words: pd.Series) -> tuple[str, pd.Series]:
    """The species with the most database IDs or exactly spelt symbols among these words, and those words."""
    words = words[words.str.contains("[A-Z]")]
    if words.empty:
        return "human", words
    found = [(species, words[words.str.contains(pattern)]) for species, pattern in SPECIES_IDS.items()]
    is_human = is_among(words, builtin_names("human", "symbol"))
    found.append(("human", words[is_human]))
    others = words[~is_human & words.str.contains(r"[a-z]|^(?:RT1-|RGD\d)")]
    if len(others) > is_human.sum() and not is_title_cased(others):
        found.append(_rodent(others))
    return max(found, key=lambda vote: len(vote[1]))


def _rodent(words: pd.Series) -> tuple[str, pd.Series]:
    """Mouse, unless the symbols that only the rat has say otherwise. Its examples then come first."""
    mouse, rat = (is_among(words, builtin_names(species, "symbol")) for species in ("mouse", "rat"))
    # The rat follows human naming more closely, so a recased human symbol says little.
    own = rat & ~mouse & ~is_among(words.str.upper(), builtin_names("human", "symbol"))
    if own.sum() > max(1, (mouse & ~rat).sum()):
        return "rat", pd.concat([words[own], words[rat & ~own]])
    return "mouse", words[mouse]


def _by_entrez(words: pd.Series) -> tuple[float, str, pd.Series]:
    """The share of these words that are one species' Entrez IDs, that species, and the IDs."""
    numbers = words[words.str.fullmatch(r"\d+(\.0)?")].str.removesuffix(".0")
    for species in SPECIES if len(numbers) else ():
        hits = numbers[is_among(numbers, builtin_names(species, "id"))]
        if len(hits) >= _ENTREZ_SHARE * len(words):
            return len(hits) / len(words), species, hits
    return 0, "human", words[:0]
