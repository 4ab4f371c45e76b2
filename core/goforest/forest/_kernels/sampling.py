"""Drawing a tree's bag."""

from typing import Any, NamedTuple

import numpy as np

from goforest.forest._kernels.bits import GOLDEN, ZERO, at, random_below, scramble, words_for
from goforest.forest._kernels.blocks import LINE, count_from, store
from goforest.forest._kernels.compiling import step

CHUNK = 1024  # draws made at a time, which stay in the cache
MINOR, DRAWN = 1, 2  # a row's flags: it is not of the largest group; it is in the bootstrap
REPEAT = 2**32 - 1  # in place of a row that was kept before
LOW_HALF: Any = np.uint64(2**32 - 1)  # a factor that is known to fit in it is quicker to multiply by
EACH_BYTE: Any = np.uint64(0x0101010101010101)
GATHER_BYTES: Any = np.uint64(0x0102040810204080)  # times eight bytes of 0 or 1, it has them as its top bits


class Sampler(NamedTuple):
    """Buffers for bootstraps."""

    undersample: bool  # whether groups are cut to the size of the smallest
    largest: int  # the largest group
    flags: np.ndarray  # (n rounded up to whole words,) bytes
    flag_words: np.ndarray  # the same, eight to a word
    draws: np.ndarray  # (CHUNK,)
    minor_draws: np.ndarray  # (n + 1,) the bootstrap's draws of MINOR rows
    cursor: np.ndarray  # (groups,) where each group's next draw is listed
    limit: np.ndarray  # (groups,) the end of each group's draws


def make_sampler(group: np.ndarray, undersample: bool) -> Sampler:
    sizes = np.bincount(group)
    flags = np.zeros(64 * words_for(len(group)), np.uint8)
    flags[: len(group)] = MINOR * (group != sizes.argmax())
    return Sampler(
        undersample=undersample,
        largest=int(sizes.argmax()),
        flags=flags,
        flag_words=flags.view(np.uint64),
        draws=np.empty(CHUNK, np.uint32),
        minor_draws=np.empty(len(group) + 1, np.uint32),
        cursor=np.empty(len(sizes), np.int64),
        limit=np.empty(len(sizes), np.int64),
    )


@step
def draw_line(state: Any, first: int, n: Any) -> Any:
    """`random_below` for the eight states that follow `state` after `first` others. `n` is a word or a line."""
    return ((scramble(count_from(first + 1) * GOLDEN + state) >> at(32)) * n) >> at(32)


@step
def shuffle_front(
    items: np.ndarray, first: int, last: int, n_items: int, state: Any, room: np.ndarray
) -> Any:
    """Fill items[first:last] with draws without replacement from items[first:n_items]. Returns the new state.

    The random numbers go to `room` first, eight at a time, so it must be LINE longer than their number.
    """
    for i in range(0, last - first, LINE):
        places = count_from(first + i)
        n_left = ((places ^ ~ZERO) + at(n_items + 1)) & LOW_HALF  # n_items - places
        store(room, i, draw_line(state, i, n_left) + places)
    for i in range(last - first):
        other = room[at(i)]
        items[at(first + i)], items[other] = items[other], items[at(first + i)]
    return state + at(last - first) * GOLDEN


@step
def draw_bag(
    sampler: Sampler, group: np.ndarray, state: Any, oob: np.ndarray, rows: np.ndarray, copies: np.ndarray
) -> int:
    """Bootstrap and under-sample, using up a random state for each row. Returns the number of distinct rows kept.

    `rows` gets them, by group and then as first drawn, and `copies` how often each row is kept. `oob` gets the rows
    that are not in the bootstrap; those that under-sampling deletes are not among them.
    """
    n_rows, cursor, limit = len(group), sampler.cursor, sampler.limit
    n_minor = _bootstrap(sampler, n_rows, state, oob)
    # Counting only these draws by group spares most of the work where one class dwarfs the rest.
    for g in range(len(limit)):
        limit[g] = n_rows - n_minor if g == sampler.largest else 0
    for i in range(n_minor):
        limit[group[sampler.minor_draws[i]]] += 1
    n_kept = _set_quotas(sampler, n_rows)
    for i in range(n_rows):
        copies[i] = 0
    for i in range(n_minor + n_rows):  # draws come in random order, so keeping the first deletes at random
        if i < n_minor:
            row = np.int64(sampler.minor_draws[at(i)])
        elif cursor[at(sampler.largest)] == limit[at(sampler.largest)]:
            break
        else:
            row = random_below(state + at(i - n_minor + 1) * GOLDEN, n_rows)
        g = group[at(row)]
        if cursor[g] < limit[g] and (i < n_minor or g == sampler.largest):
            rows[at(cursor[g])] = REPEAT if copies[at(row)] else row
            copies[at(row)] += 1
            cursor[g] += 1
    n_distinct = 0
    for i in range(n_kept):
        rows[at(n_distinct)] = kept = rows[i]
        n_distinct += kept != REPEAT
    return n_distinct


@step
def _bootstrap(sampler: Sampler, n_rows: int, state: Any, oob: np.ndarray) -> int:
    """Fill `oob` and `minor_draws`. Returns the number of those."""
    flags, draws, n_minor = sampler.flags, sampler.draws, 0
    for first in range(0, n_rows, CHUNK):
        n_draws = min(CHUNK, n_rows - first)
        for i in range(0, n_draws, LINE):
            store(draws, i, draw_line(state, first + i, at(n_rows) & LOW_HALF))
        for i in range(n_draws):
            row = draws[i]
            found = flags[row]
            flags[row], sampler.minor_draws[at(n_minor)] = found | DRAWN, row
            n_minor += found & MINOR
    for word in range(len(oob)):
        drawn = ZERO
        for i in range(8):
            eight = sampler.flag_words[at(8 * word + i)]
            sampler.flag_words[at(8 * word + i)] = eight & EACH_BYTE
            drawn |= (((eight >> at(1)) & EACH_BYTE) * GATHER_BYTES >> at(56)) << at(8 * i)
        oob[word] = ~drawn
    oob[len(oob) - 1] &= ~ZERO >> at(-n_rows & 63)
    return n_minor


@step
def _set_quotas(sampler: Sampler, n_rows: int) -> int:
    """Turn `limit` from each group's number of draws into the end of those that it keeps. Returns the last end."""
    quota, end = n_rows, 0
    for group in range(len(sampler.limit)):
        if sampler.undersample and sampler.limit[group] > 0:
            quota = min(quota, sampler.limit[group])
    for group in range(len(sampler.limit)):
        sampler.cursor[group] = end
        end += min(quota, sampler.limit[group])
        sampler.limit[group] = end
    return end
