"""The identifiers in running text: typed, or printed by R or Python."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from goforest.data.annotations.records import Annotations
from goforest.data.identifiers.matching import BY_SPLITTING, BY_SYNONYM, DATE, UNMATCHED, matcher_for
from goforest.data.labels.records import check_count
from goforest.errors import InputError
from goforest.io.headers import is_column_name
from goforest.io.notes import LeftOut, no_identifier
from goforest.io.text import tidy_lines

# Lines that hold no gene of the list. R repeats a factor's values as its levels.
_REMARK = re.compile(
    r"(?:#(?!N/A)|! |```|sep=|\$[\w.`]|\[\[\d+\]\]$|\d* ?Levels:|Length: \d|(?:>|>>>|In ?\[\d+\]:) [\w.$()]+$).*"
    r"|(?i:(?:grand )?totals?|sum|n)\b[\s:=,;]*\d+(?: \w+)?[\s,;]*"
)
# What comes before a line's genes: R's index, a number or bullet, a label, a variable's name, a call.
_OPENING = re.compile(
    r"""(?:\[\d+\]|\d+[.)](?=\s)|[-*•>]+(?=\s)|[\w.$]+\s*(?:<-|=)|(?:c|list|set|(?:np\.)?array|Index)\("""
    r"""|"?(?P<label>[^,;:"']{1,80}):(?=\s|$))\s*"""
)
_TIGHT_LABEL = re.compile(r"[^\s,;:]+:(?=[A-Za-z])")
_CLOSING = re.compile(r"\b(?:dtype|name|length)=.*")
_CUT_OFF = re.compile(r"(?:^|[\s,])\.\.\.(?:,|\s+['\"]|$)|reached (?:getOption|'max')")
# Some symbols hold a separator: yeast's ADE5,7 and Arabidopsis's PIP1;2.
_WORD = re.compile(r"[^\s,;]*[A-Za-z][^\s,;]*\d[,;]\d\d?(?![^\s,;'\")\]])|[^\s,;]+")
_COMMA_SYMBOL = re.compile(r"[A-Za-z]+\d+,\d\d?")
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
# Words of headings, some of which are also old names of human genes.
_HEADING = re.compile(r"(?i:(?:up|down)(?:-?regulated)?|(?:hit|target|marker|candidate|list)s?|best|top|all)")
NUMBER = re.compile(r"[-+\d.,%]*\d(?:[eE][-+]?\d+)?%?|NA|NaN")
_QUOTES = "\"'“”‘’`*"


@dataclass(frozen=True)
class GeneList(Sequence[str]):
    """Identifiers, and the text around them that is not one."""

    genes: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()

    @classmethod
    def joined(cls, lists: Iterable[Sequence[str]]) -> "GeneList":
        lists = list(lists)
        left_out = chain.from_iterable(part.left_out for part in lists if isinstance(part, GeneList))
        return cls(tuple(chain.from_iterable(lists)), tuple(left_out))

    def __len__(self) -> int:
        return len(self.genes)

    def __getitem__(self, index: Any) -> Any:
        return self.genes[index]

    def __iter__(self) -> Iterator[str]:
        return iter(self.genes)


class Line(NamedTuple):
    """A line's words, any of which may be a gene, and the marks and remarks that cannot."""

    words: list[str]
    left_out: list[LeftOut]


class Known(NamedTuple):
    """The gene that a word matches (negative if several), and how."""

    gene: int
    detail: str


def look_up(words: Iterable[str], annotations: Annotations) -> dict[str, Known]:
    """Those of the words that the annotations know."""
    asked = pd.Series(list(dict.fromkeys(words)), dtype="str")
    found = matcher_for(annotations).match(asked)[0].assign(word=asked)
    found = found[found["gene"] != UNMATCHED]
    return {word: Known(gene, detail) for gene, detail, word in found.to_numpy().tolist()}


def read_lines(texts: Sequence[str], annotations: Annotations) -> list[Line]:
    """The lines that are not blank, cut into words. What the annotations know as a whole is not cut."""
    texts = [text for text in tidy_lines(texts) if text]
    odd = (spelling for text in texts if not text.isalnum() for spelling in _doubtful_spellings(text))
    known = look_up((spelling for spelling in odd if re.search("[A-Za-z]", spelling)), annotations)
    whole = {
        spelling for spelling, match in known.items() if match.gene >= 0 and not _has_score(spelling, match)
    }
    symbols = {spelling for spelling in whole if not known[spelling].detail}
    # If many lines are like ADE5,7, they are genes with a number each.
    with_comma = [text for text in texts if _COMMA_SYMBOL.fullmatch(text)]
    if len(with_comma) <= max(1, len(texts) / 4):
        whole.update(with_comma)
    return [Line([text], []) if text.isalnum() else _line(text, whole, symbols) for text in texts]


def _has_score(spelling: str, match: Known) -> bool:
    """Whether what was taken for an ID joined to its symbol is an ID beside a number."""
    return match.detail == BY_SPLITTING and any(map(NUMBER.fullmatch, re.split("[ ;]", spelling)))


def _doubtful_spellings(text: str) -> Iterator[str]:
    """The pieces of a line that would be cut or set aside, unless they prove to be genes."""
    yield text
    yield text.partition(":")[0]
    for word in _WORD.findall(text):
        if not word.isalnum():
            yield from (word, _bare(word), _bare(word.partition(":")[2]))


def _line(text: str, whole: set[str], symbols: set[str]) -> Line:
    if _REMARK.fullmatch(text):
        return Line([], [no_identifier(text, "a remark")])
    if text in whole and not text.endswith(":"):
        return Line([text], [])
    if _CUT_OFF.search(text):
        raise InputError(
            f'The list was shortened when it was printed, at "{text:.60}". Give all of it, such as from a file.'
        )
    left_out = []
    if closing := _CLOSING.search(text):
        left_out.append(no_identifier(closing[0], "a remark"))
        text = text[: closing.start()]
    while (opening := _OPENING.match(text)) and opening["label"] not in symbols:
        left_out.append(no_identifier(opening[0].strip(), "a label or a mark before the genes"))
        text = text[opening.end() :]
    if label := _TIGHT_LABEL.match(text):
        first = _WORD.findall(text)[0]
        if _bare(first) not in whole and _bare(first[label.end() :]) in whole:
            left_out.append(no_identifier(label[0], "a label or a mark before the genes"))
            text = text[label.end() :]
    return Line([piece for word in _WORD.findall(text) for piece in _pieces(word, whole)], left_out)


def _bare(word: str) -> str:
    """A word without the quotes, brackets and full stop around it. The brackets of Su(H) stay."""
    word = word.lstrip(f"[{{{_QUOTES}").removeprefix("np.str_").lstrip(f"([{_QUOTES}")
    while True:
        before, word = word, word.rstrip(f"]}}.:{_QUOTES}")
        if word.count(")") > word.count("("):
            word = word.removesuffix(")")
        if word == before:
            return word


def _pieces(word: str, whole: set[str]) -> list[str]:
    bare = _bare(word)
    if word in whole and word.endswith("'"):  # yeast's IMP2'
        return [word]
    pieces = [bare]
    if bare not in whole and bare != "#N/A" and not re.fullmatch(DATE, bare):
        pieces = [_bare(piece) for piece in re.split(r"[,|/]", bare)]
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def genes_in(lines: list[Line], annotations: Annotations) -> GeneList:
    """The words that are meant as genes. Titles and sentences are set aside, except for the genes in them."""
    check_count(sum(len(line.words) for line in lines))
    known = look_up((word for line in lines for word in line.words), annotations)
    known = {word: match for word, match in known.items() if not (match.detail and _HEADING.fullmatch(word))}
    if sum(map(str.isdecimal, known)) < len(known) / 2:  # the 1 of "Cluster 1" is no Entrez ID
        known = {word: match for word, match in known.items() if not word.isdecimal()}
    # Where symbols are spelt like words, as a fly's are, only a line without any gene is surely a sentence.
    plain = set(filter(_PLAIN_WORD.fullmatch, known))
    old_words = {word for word in plain if known[word].detail == BY_SYNONYM}
    wordy_symbols = len(plain - old_words) > len(known) / 5
    sure = known.keys() if wordy_symbols else known.keys() - old_words
    genes, left_out = [], []
    for words, marks in lines:
        left_out += marks
        if not words:
            continue
        found = [word for word in words if word in sure]
        has_words = any(_PLAIN_WORD.fullmatch(word) for word in words if word not in known)
        if not any(word in known for word in words) and (
            is_column_name(text := " ".join(words)) or _HEADING.fullmatch(text)
        ):
            kept = []
        elif (
            known and len(words) > 1 and has_words and len(found) <= (0 if wordy_symbols else len(words) / 2)
        ):
            kept = _genes_of_sentence(words, known)
        else:
            genes += words
            continue
        genes += kept
        taken = set(kept)
        if rest := " ".join(word for word in words if word not in taken):
            left_out.append(no_identifier(rest, "a title or a remark"))
    return GeneList(tuple(genes), tuple(left_out))


def _genes_of_sentence(words: list[str], known: dict[str, Known]) -> list[str]:
    """A title may mention a gene, as in "Hits after MYC knockout". A gene with a remark comes first."""
    exact = [word for word in words if word in known and not _PLAIN_WORD.fullmatch(word) and len(word) > 1]
    is_list = words[0] in exact or sum(not known[word].detail for word in exact) > 1
    return exact if is_list else []
