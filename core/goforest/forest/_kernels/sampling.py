"""Drawing a tree's bag."""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import GOLDEN, ZERO, at, bit, prefetch, random_below, words_for
from goforest.forest._kernels.blocks import make_words
from goforest.forest._kernels.compiling import step
from goforest.forest.matrix import Matrix

AHEAD = 3  # how many rows before its turn a row is fetched from memory
LINE = 8  # the words in a cache line
CACHED_WORDS = 64  # a bag with at most this many words of slots is taken to fit in the cache


class Bag(NamedTuple):
    """The draws that one tree grows on, one to a *slot*.

    Each group (for classification, each class) starts a new word of slots, so counting a word's bits
    counts draws of one group.
    """

    group: np.ndarray  # (n,) each row's group
    undersample: bool  # whether groups are cut to the size of the smallest
    row: np.ndarray  # (slots,) the row in each slot
    filled: np.ndarray  # (words,) the slots in use
    word_group: np.ndarray  # (words,) the group of each word of slots
    columns: np.ndarray  # the slots that have each term: J stretches of stride[0] words; see `slots_with`
    stride: np.ndarray  # (1,) the words of slots in use, or a few more
    copies: np.ndarray  # (n,) how often each row is in the bag
    draws: np.ndarray  # (n,) the bootstrap
    largest: int  # the largest group
    is_minor: np.ndarray  # (n,) 1 for a row of any other group
    minor_draws: np.ndarray  # (n + 1,) the bootstrap's draws of those rows
    undrawn: np.ndarray  # (n rounded up to whole words,) 1 for a row that is not in the bootstrap
    cursor: np.ndarray  # (groups,) the next slot of each group
    limit: np.ndarray  # (groups,) the end of each group's slots


def make_bag(matrix: Matrix, group: np.ndarray, undersample: bool) -> Bag:
    sizes = np.bincount(group)
    n_rows, n_groups, largest = matrix.n_rows, len(sizes), int(sizes.argmax())
    n_words = words_for(n_rows) + n_groups
    return Bag(
        group=group,
        undersample=undersample,
        row=np.empty(64 * n_words, np.uint32),
        filled=np.empty(n_words, np.uint64),
        word_group=np.empty(n_words, np.uint32),
        columns=make_words(_stride(n_words) * matrix.n_features),
        stride=np.empty(1, np.int64),
        copies=np.empty(n_rows, np.uint8),
        draws=np.empty(n_rows, np.uint32),
        largest=largest,
        is_minor=(group != largest).view(np.uint8),
        minor_draws=np.empty(n_rows + 1, np.uint32),
        undrawn=np.zeros(64 * words_for(n_rows), np.uint8),
        cursor=np.empty(n_groups, np.int64),
        limit=np.empty(n_groups, np.int64),
    )


def _stride(n_words: int) -> int:
    """A long column takes whole cache lines, and an odd number, so that columns do not evict one another."""
    return n_words if n_words <= 2 * LINE else ((n_words + LINE - 1) // LINE | 1) * LINE


_compiled_stride = step(_stride)


@step
def slots_with(bag: Bag, term: int, word: int) -> Any:
    """One word of the slots that have a term."""
    return bag.columns[at(term) * at(bag.stride[0]) + at(word)]


@step
def fetch_slots(bag: Bag, terms: np.ndarray, word: int) -> None:
    """Ask for one word of these terms' slots ahead of its turn, if the bag is too large to stay in the cache."""
    for k in range(len(terms) if bag.stride[0] > CACHED_WORDS else 0):
        prefetch(bag.columns, at(terms[k]) * at(bag.stride[0]) + at(word))


@step
def draw_bag(matrix: Matrix, bag: Bag, oob: np.ndarray, state: Any) -> tuple[int, Any]:
    """Bootstrap, under-sample and transpose. Returns the number of words in use and the new random state.

    `oob` gets the rows that are not in the bootstrap. Rows that under-sampling deletes are not among them.
    """
    n_rows = matrix.n_rows
    for i in range(n_rows):
        bag.draws[i] = random_below(state + at(i + 1) * GOLDEN, n_rows)
    for i in range(n_rows):
        bag.undrawn[i], bag.copies[i] = 1, 0
    n_minor = 0  # counting only these draws by group spares most of the work where one class dwarfs the rest
    for i in range(n_rows):
        row = bag.draws[i]
        bag.undrawn[row], bag.minor_draws[at(n_minor)] = 0, row
        n_minor += bag.is_minor[row]
    for group in range(len(bag.limit)):
        bag.limit[group] = n_rows - n_minor if group == bag.largest else 0
    for i in range(n_minor):
        bag.limit[bag.group[bag.minor_draws[i]]] += 1
    for word in range(len(oob)):
        bits = ZERO
        for position in range(64):
            bits |= at(bag.undrawn[at(64 * word + position)]) << at(position)
        oob[word] = bits
    n_words = _lay_out_groups(bag)
    for i in range(n_minor):
        _keep(bag, bag.minor_draws[i])
    for i in range(n_rows):
        if bag.cursor[bag.largest] == bag.limit[bag.largest]:
            break
        if not bag.is_minor[bag.draws[i]]:
            _keep(bag, bag.draws[i])
    bag.stride[0] = _compiled_stride(n_words)
    for i in range(bag.stride[0] * len(matrix.columns)):
        bag.columns[i] = ZERO
    for word in range(n_words):
        _transpose_word(matrix, bag, word)
    return n_words, state + at(n_rows) * GOLDEN


@step
def _keep(bag: Bag, row: int) -> None:
    """Give a draw a slot if its group has one left. Draws come in random order, so this deletes at random."""
    slot = bag.cursor[bag.group[row]]
    if slot < bag.limit[bag.group[row]]:
        bag.row[at(slot)] = row
        bag.copies[row] += 1
        bag.cursor[bag.group[row]] = slot + 1


@step
def _lay_out_groups(bag: Bag) -> int:
    """Turn `limit` from each group's number of draws into the end of its slots."""
    quota = len(bag.draws)
    for group in range(len(bag.limit)):
        if bag.undersample and bag.limit[group] > 0:
            quota = min(quota, bag.limit[group])
    n_words = 0
    for group in range(len(bag.limit)):
        bag.cursor[group] = 64 * n_words
        bag.limit[group] = 64 * n_words + min(quota, bag.limit[group])
        while 64 * n_words < bag.limit[group]:
            bag.word_group[n_words] = group
            n_words += 1
    return n_words


@step
def _transpose_word(matrix: Matrix, bag: Bag, word: int) -> None:
    columns, stride, filled, end = (
        bag.columns[word:],
        at(bag.stride[0]),
        ZERO,
        bag.limit[bag.word_group[word]],
    )
    for slot in range(64 * word, min(64 * word + 64, end)):
        row, slot_bit = np.int64(bag.row[at(slot)]), bit(slot)
        filled |= slot_bit
        if slot + 2 * AHEAD < end:
            prefetch(matrix.row_start, np.int64(bag.row[at(slot + 2 * AHEAD)]))
            ahead = matrix.row_start[bag.row[at(slot + AHEAD)]]
            for i in range(0, 128, 16):  # a usual gene's terms; a loop of fixed length is never mispredicted
                prefetch(matrix.row_terms, ahead + i)
        for i in range(matrix.row_start[row], matrix.row_start[row + 1]):
            columns[at(matrix.row_terms[at(i)]) * stride] |= slot_bit
    bag.filled[word] = filled
