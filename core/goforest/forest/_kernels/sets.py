"""Sets of rows, as the non-zero words of their bit masks. Each split divides one in two."""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import ONE, ZERO, at, bit, count_bits, lowest_bit, words_for
from goforest.forest._kernels.blocks import LINE, only_at
from goforest.forest._kernels.compiling import step


class Sets(NamedTuple):
    """A stack of disjoint sets. A set is a stretch [start, end) of `word` and `bits`."""

    word: np.ndarray  # which word of the mask
    bits: np.ndarray  # that word
    yes_word: np.ndarray  # room for one set
    yes_bits: np.ndarray


def make_sets(n_members: int) -> Sets:
    room = words_for(n_members) + 1
    return Sets(
        np.empty(n_members + room, np.uint32),
        np.empty(n_members + room, np.uint64),
        np.empty(room, np.uint32),
        np.empty(room, np.uint64),
    )


@step
def open_set(sets: Sets, mask: np.ndarray) -> int:
    """Make a bit mask the only set on the stack. Returns its end."""
    end = 0
    for word in range(len(mask)):
        sets.word[at(end)], sets.bits[at(end)] = word, mask[word]
        end += mask[word] != ZERO
    return end


@step
def mark_annotated(sets: Sets, start: int, end: int, column: np.ndarray) -> None:
    """Mark for the yes branch the members whose bit is set in a column."""
    for i in range(end - start):
        sets.yes_bits[at(i)] = sets.bits[at(start + i)] & column[sets.word[at(start + i)]]


@step
def mark_above(
    sets: Sets, start: int, end: int, values: np.ndarray, row_of: np.ndarray, threshold: Any
) -> None:
    """Mark for the yes branch the members m with values[row_of[m]] above a threshold."""
    for i in range(start, end):
        bits, yes, base = sets.bits[at(i)], ZERO, np.int64(sets.word[at(i)]) << 6
        while bits:
            position = lowest_bit(bits)
            yes |= bit(position) * at(values[row_of[at(base + position)]] > threshold)
            bits &= bits - ONE
        sets.yes_bits[at(i - start)] = yes


@step
def divide(sets: Sets, start: int, end: int) -> tuple[int, int]:
    """Replace the top set by its unmarked members, [start, middle), and its marked ones, [middle, new end)."""
    middle, n_yes = start, 0
    for i in range(start, end):
        word, yes = sets.word[at(i)], sets.yes_bits[at(i - start)]
        no = sets.bits[at(i)] ^ yes
        sets.word[at(middle)], sets.bits[at(middle)] = word, no
        sets.yes_word[at(n_yes)], sets.yes_bits[at(n_yes)] = word, yes
        middle += no != ZERO
        n_yes += yes != ZERO
    for i in range(n_yes):
        sets.word[at(middle + i)], sets.bits[at(middle + i)] = sets.yes_word[at(i)], sets.yes_bits[at(i)]
    return middle, middle + n_yes


@step
def next_line(sets: Sets, start: int, end: int) -> tuple[int, Any, int]:
    """A set's first word, its members in the line of words from there, and where the rest of the set starts."""
    first, line, i = np.int64(sets.word[at(start)]), only_at(0, sets.bits[at(start)]), start + 1
    while i < end and sets.word[at(i)] < first + LINE:
        line = line | only_at(sets.word[at(i)] - first, sets.bits[at(i)])
        i += 1
    return first, line, i  # type: ignore[return-value]


@step
def count_members(sets: Sets, start: int, end: int) -> int:
    size = 0
    for i in range(start, end):
        size += count_bits(sets.bits[at(i)])
    return size


@step
def list_members(sets: Sets, start: int, end: int, out: np.ndarray, n_out: int) -> int:
    """Append a set's members to out[:n_out]. Returns the new length."""
    for i in range(start, end):
        bits, base = sets.bits[at(i)], np.int64(sets.word[at(i)]) << 6
        while bits:
            out[at(n_out)] = base + lowest_bit(bits)
            n_out += 1
            bits &= bits - ONE
    return n_out
