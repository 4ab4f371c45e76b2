"""Whether some text is all genes, or a table in which only one column is."""

from itertools import combinations

import numpy as np
from scipy.special import bdtrc

from goforest.data.annotations.records import Annotations
from goforest.data.identifiers.matching import BY_SYNONYM
from goforest.data.labels.list_text import NUMBER, Known, Line, look_up
from goforest.io.tables import ENTREZ_SHARE, NEARLY_ALL

_PLACES = 30  # words of each line that are compared
_FEWEST_LINES = 4  # fewer show no pattern
_CHANCE = 0.001  # so strict because a list that is taken for a table loses genes
_FEWEST_LARGE = 0.2  # a column with hardly any large number holds ranks or counts


def is_all_genes(lines: list[Line], annotations: Annotations) -> bool:
    """In a list, a line's first word is like its second and third. In a table, some place in the lines has
    numbers, classes, descriptions, or another name of the same gene."""
    rows = [line.words[:_PLACES] for line in lines if line.words]
    places = [{row: words[at] for row, words in enumerate(rows) if at < len(words)} for at in range(_PLACES)]
    places = [place for place in places if len(place) >= max(_FEWEST_LINES, len(rows) / 10)]
    if len(places) < 2:
        return True
    columns = [list(place.values()) for place in places]
    if _has_scores(columns) or any(len(set(words)) <= len(words) / 2 for words in columns):
        return False
    known = look_up((word for words in columns for word in words), annotations)
    genes = [{row: known[word].gene for row, word in place.items() if word in known} for place in places]
    for one, other in combinations(genes[:6], 2):
        same = sum(other.get(row) == gene >= 0 for row, gene in one.items())
        if same > max(2, min(len(one), len(other)) / 2):
            return False
    return not _one_place_has_the_genes(columns, known)


def _has_scores(columns: list[list[str]]) -> bool:
    """Numbers beside genes are scores or ranks, unless they are all as large as Entrez IDs mostly are."""
    # The first word of a column may be its name, or a title's.
    numeric = [
        np.mean([bool(NUMBER.fullmatch(word)) for word in words[1:]]) > NEARLY_ALL for words in columns
    ]
    large = [np.mean([word.isdecimal() and len(word) > 3 for word in words[1:]]) for words in columns]
    return any(numeric) and not (
        all(numeric) and np.mean(large) > ENTREZ_SHARE and min(large) > _FEWEST_LARGE
    )


def _one_place_has_the_genes(columns: list[list[str]], known: dict[str, Known]) -> bool:
    """Whether one place matches far more genes than the others, beyond what chance gives in a short list."""
    sure = {word for word, match in known.items() if match.detail != BY_SYNONYM and not word.isdecimal()}
    hits = np.array([len(sure.intersection(words)) for words in columns])
    sizes = np.array([len(words) for words in columns])
    elsewhere = (hits.sum() - hits + 1) / (sizes.sum() - sizes + 2)
    return bool(((hits / sizes > 3 * elsewhere) & (bdtrc(hits - 1, sizes, elsewhere) < _CHANCE)).any())
