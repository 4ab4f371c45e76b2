"""Operations on 64-bit words, and the random numbers of the kernels.

Hot loops index with `at(...)`, which is unsigned, so that numba emits no test for a negative index.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from goforest.forest._kernels.compiling import step

intrinsic: Any = extending.intrinsic
at: Any = np.uint64
ZERO: Any = np.uint64(0)
ONE: Any = np.uint64(1)
ALL: Any = ~np.uint64(0)
GOLDEN: Any = np.uint64(0x9E3779B97F4A7C15)


def words_for(n_bits: int) -> int:
    return (n_bits + 63) // 64


def pack_rows(flags: np.ndarray) -> np.ndarray:
    """Booleans of shape (..., n) as words of shape (..., words_for(n)); row i is bit i % 64 of word i // 64."""
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    return np.packbits(np.pad(flags, padding), axis=-1, bitorder="little").view(np.uint64)


def unpack_rows(words: np.ndarray, n_rows: int) -> np.ndarray:
    """The inverse of `pack_rows`."""
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=n_rows, bitorder="little").view(np.bool_)


@intrinsic
def count_bits(_context: Any, _word: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.uint64), lambda _c, builder, _s, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(_context: Any, _word: Any) -> Any:
    """The position of the lowest set bit of a word that is not 0."""

    def emit(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), emit


@intrinsic
def pick(_context: Any, _condition: Any, kind: Any, _other: Any) -> Any:
    """`first if condition else second`, without a jump that the processor could mispredict."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return kind(types.boolean, kind, kind), emit


@intrinsic
def keep_small(_context: Any) -> Any:
    """Have LLVM unroll no loop of the calling kernel. Where loops are short, that only costs time to compile."""
    return types.void(), lambda _c, builder, _s, _args: builder.function.attributes.add("optsize")


def element_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """For an intrinsic whose first arguments are an array and an index, counted row by row."""
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


@intrinsic
def prefetch(_context: Any, array_type: Any, index_type: Any) -> Any:
    """Ask for array[index] to be brought into the cache, without waiting for it."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = element_address(context, builder, signature, args)
        integer, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.bitcast(address, pointer), integer(0), integer(3), integer(1)])

    return types.void(array_type, index_type), emit


@step
def bit(position: int) -> Any:
    """The word in which only the bit for this position is set."""
    return ONE << at(position & 63)


@step
def has_bit(words: np.ndarray, position: int) -> bool:
    return words[at(position >> 6)] & bit(position) != ZERO


@step
def scramble(state: Any) -> Any:
    """SplitMix64: states that are GOLDEN apart give independent random words (Steele et al. 2014)."""
    state = (state ^ (state >> at(30))) * at(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> at(27))) * at(0x94D049BB133111EB)
    return state ^ (state >> at(31))


@step
def tree_state(seed: Any, number: int) -> Any:
    """The random state with which a forest's tree starts."""
    return scramble(scramble(seed) + at(number + 1) * GOLDEN)


@step
def random_below(state: Any, n: int) -> int:
    """The random integer in [0, n) that belongs to a state, for n below 2**32."""
    return np.int64(((scramble(state) >> at(32)) * at(n)) >> at(32))  # type: ignore[return-value]
