"""Blocks: a bit for each of 4,096 rows, held in vector registers.

A block is a value like a word, with the operators `&`, `|` and `^`, and `<<` and `>>` within each of its words.
LLVM cuts it into the vectors that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from goforest.forest._kernels.bits import ALL, ONE, ZERO, at, element_address, intrinsic
from goforest.forest._kernels.compiling import step

WORDS = 64
ROWS = 64 * WORDS
_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class _Block(types.Type):
    pass


_BLOCK: Any = _Block("Block")


@extending.register_model(_Block)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, block: _Block) -> None:
        super().__init__(manager, block, _VECTOR)


def make_words(n_words: int) -> np.ndarray:
    """Room for words that starts at a cache line."""
    room = np.empty(n_words + 7, np.uint64)
    return room[-room.ctypes.data % 64 // 8 :][:n_words]


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.bitcast(element_address(context, builder, signature, args), _VECTOR.as_pointer())


@intrinsic
def load(_context: Any, words: Any, _first: Any) -> Any:
    """The block that starts at word `first` of an array, counted row by row."""
    return _BLOCK(words, types.int64), lambda c, builder, *rest: builder.load(
        _address(c, builder, *rest), align=8
    )


@intrinsic
def store(_context: Any, words: Any, _first: Any, _block: Any) -> Any:
    """The inverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(words, types.int64, _BLOCK), emit


@intrinsic
def repeat(_context: Any, _word: Any) -> Any:
    """The block in which every word is this one."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _WORD(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WORDS)(None))

    return _BLOCK(types.uint64), emit


@intrinsic
def busy_words(_context: Any, _block: Any) -> Any:
    """A word with a bit set for each of the block's words that is not 0."""
    return types.uint64(_BLOCK), lambda _c, builder, _s, args: builder.bitcast(
        builder.icmp_unsigned("!=", args[0], _VECTOR(None)), _WORD
    )


@step
def has_any(block: Any) -> bool:
    return busy_words(block) != ZERO


def _define(function: Callable[..., Any], instruction: str) -> None:
    @extending.type_callable(function)
    def result(_context: Any) -> Callable[..., Any]:
        return lambda left, right: _BLOCK if left == right == _BLOCK else None

    extending.lower_builtin(function, _Block, _Block)(
        lambda _context, builder, _signature, args: getattr(builder, instruction)(*args)
    )


for _function, _instruction in {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
}.items():
    _define(_function, _instruction)


@step
def transpose(blocks: np.ndarray, size: int) -> None:
    """Mirror each square of size x size bits that `size` blocks form. `size` is a power of 2, at most 64.

    Within a word, bit a * size + b of block c changes places with bit a * size + c of block b.
    """
    half = size >> 1
    while half:
        shift, low_halves = repeat(at(half)), repeat(ALL // ((ONE << at(half)) + ONE))
        for pair in range(size >> 1):
            first = WORDS * (pair + (pair & -half))
            upper, lower = load(blocks, first), load(blocks, first + WORDS * half)
            differ = ((upper >> shift) ^ lower) & low_halves
            store(blocks, first, upper ^ (differ << shift))
            store(blocks, first + WORDS * half, lower ^ differ)
        half >>= 1
