"""Words in vector registers: *lines* of 8, which fill a cache line, and *blocks*, with a bit for each of 4,096 rows.

Such a vector is a value like a word. Its operators work on each of its words, and a plain word on the right stands for
all. LLVM cuts it into the vectors that the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from goforest.forest._kernels.bits import ALL, ONE, ZERO, at, element_address, intrinsic
from goforest.forest._kernels.compiling import step

LINE = 8
WORDS = 64
ROWS = 64 * WORDS
QUAD = 4  # the floats that `add_quad` adds at once
_WORD, _SHORT = ir.IntType(64), ir.IntType(16)


class _Vector(types.Type):
    def __init__(self, n_words: int) -> None:
        super().__init__(f"Vector{n_words}")
        self.n_words = n_words


@extending.register_model(_Vector)
class _Model(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(_WORD, vector.n_words))


def make_words(n_words: int) -> np.ndarray:
    """Room for words that starts at a cache line."""
    room = np.empty(n_words + 7, np.uint64)
    return room[-room.ctypes.data % 64 // 8 :][:n_words]


def make_quads(length: int, n_classes: int) -> np.ndarray:
    """Zeros for a number of each item and class, in the shape (quads of classes, length, QUAD)."""
    n_quads = -(-n_classes // QUAD)
    floats = make_words(n_quads * length * QUAD).view(np.float64)
    floats.fill(0)
    return floats.reshape(n_quads, length, QUAD)


def by_class(quads: np.ndarray, n_classes: int) -> np.ndarray:
    """The numbers of `make_quads` in the shape (length, classes)."""
    return quads.swapaxes(0, 1).reshape(quads.shape[1], len(quads) * QUAD)[:, :n_classes]


def _loader(n_words: int) -> Any:
    def load(_context: Any, words: Any, _first: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            address = element_address(context, builder, signature, args)
            return builder.load(builder.bitcast(address, ir.VectorType(_WORD, n_words).as_pointer()), align=8)

        return _Vector(n_words)(words, types.int64), emit

    return intrinsic(load)


# The block, or the line, that starts at word `first` of an array, counted row by row.
load, load_line = _loader(WORDS), _loader(LINE)


@intrinsic
def store(_context: Any, array: Any, _first: Any, vector: Any) -> Any:
    """The inverse of `load`. An array of smaller numbers gets the low part of each word."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.VectorType(ir.IntType(array.dtype.bitwidth), vector.n_words)
        address = builder.bitcast(element_address(context, builder, signature, args), kind.as_pointer())
        builder.store(builder.trunc(args[2], kind), address, align=array.dtype.bitwidth // 8)

    return types.void(array, types.int64, vector), emit


@intrinsic
def add_quad(_context: Any, sums: Any, _i: Any, terms: Any, _j: Any) -> Any:
    """Add quad j of `terms` to quad i of `sums`, both from `make_quads` and counted row by row."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        def address(k: int) -> Any:
            floats = context.make_array(signature.args[k])(context, builder, args[k]).data
            quads = builder.bitcast(floats, ir.VectorType(ir.DoubleType(), QUAD).as_pointer())
            return builder.gep(quads, [args[k + 1]])

        total = builder.fadd(builder.load(address(0), align=8), builder.load(address(2), align=8))
        builder.store(total, address(0), align=8)

    return types.void(sums, types.int64, terms, types.int64), emit


def _repeated(builder: Any, word: Any, n_words: int) -> Any:
    first = builder.insert_element(ir.VectorType(_WORD, n_words)(None), word, _WORD(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), n_words)(None))


@intrinsic
def repeat(_context: Any, _word: Any) -> Any:
    """The block in which every word is this one."""
    return _Vector(WORDS)(types.uint64), lambda _c, builder, _s, args: _repeated(builder, args[0], WORDS)


@intrinsic
def count_from(_context: Any, _word: Any) -> Any:
    """The line that holds this number and the next seven."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        return builder.add(_repeated(builder, args[0], LINE), ir.VectorType(_WORD, LINE)(list(range(LINE))))

    return _Vector(LINE)(types.uint64), emit


@intrinsic
def only_at(_context: Any, _place: Any, _word: Any) -> Any:
    """The line that has this word at this place, and is 0 elsewhere."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        line, (place, word) = ir.VectorType(_WORD, LINE), (_repeated(builder, each, LINE) for each in args)
        return builder.select(builder.icmp_unsigned("==", place, line(list(range(LINE)))), word, line(None))

    return _Vector(LINE)(types.int64, types.uint64), emit


@intrinsic
def busy_words(_context: Any, vector: Any) -> Any:
    """A word with a bit set for each of the vector's words that is not 0."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        is_busy = builder.icmp_unsigned("!=", args[0], args[0].type(None))
        return builder.zext(builder.bitcast(is_busy, ir.IntType(vector.n_words)), _WORD)

    return types.uint64(vector), emit


def _call(builder: Any, name: str, result: Any, argument: Any) -> Any:
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [argument.type]), name)
    return builder.call(function, [argument])


def _count_each(builder: Any, vector: Any) -> Any:
    """Each word's number of set bits, in 16 bits. By way of bytes, a line's are summed in one instruction."""
    n_words = vector.type.count
    counts = _call(builder, f"llvm.ctpop.v{n_words}i64", vector.type, vector)
    return builder.zext(
        builder.trunc(counts, ir.VectorType(ir.IntType(8), n_words)), ir.VectorType(_SHORT, n_words)
    )


@intrinsic
def count_line(_context: Any, line: Any) -> Any:
    """The number of set bits in a line."""
    return types.int64(line), lambda _c, builder, _s, args: builder.zext(
        _call(builder, f"llvm.vector.reduce.add.v{LINE}i16", _SHORT, _count_each(builder, args[0])), _WORD
    )


@intrinsic
def count_before(_context: Any, block: Any) -> Any:
    """For each word of a block, the number of set bits in the words before it."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        counts = sums = _count_each(builder, args[0])
        for shift in (2**k for k in range(WORDS.bit_length() - 1)):
            places = ir.VectorType(ir.IntType(32), WORDS)(list(range(WORDS - shift, 2 * WORDS - shift)))
            sums = builder.add(sums, builder.shuffle_vector(sums.type(None), sums, places))
        return builder.zext(builder.sub(sums, counts), args[0].type)

    return block(block), emit


@step
def has_any(vector: Any) -> bool:
    return busy_words(vector) != ZERO


def _define(function: Callable[..., Any], instruction: str) -> None:
    @extending.type_callable(function)
    def result(_context: Any) -> Callable[..., Any]:
        return lambda left, right: (
            left if isinstance(left, _Vector) and right in (left, types.uint64) else None
        )

    def emit(_context: Any, builder: Any, signature: Any, args: Any) -> Any:
        right = _repeated(builder, args[1], signature.args[0].n_words) if args[1].type == _WORD else args[1]
        return getattr(builder, instruction)(args[0], right)

    for right in (_Vector, types.Integer):
        extending.lower_builtin(function, _Vector, right)(emit)


for _function, _instruction in {
    operator.and_: "and_",
    operator.or_: "or_",
    operator.xor: "xor",
    operator.lshift: "shl",
    operator.rshift: "lshr",
    operator.add: "add",
    operator.mul: "mul",
}.items():
    _define(_function, _instruction)


@step
def transpose(blocks: np.ndarray, size: int) -> None:
    """Mirror each square of size x size bits that `size` blocks form. `size` is a power of 2, at most 64.

    Within a word, bit a * size + b of block c changes places with bit a * size + c of block b.
    """
    half = size >> 1
    while half:
        shift, low_halves = at(half), ALL // ((ONE << at(half)) + ONE)
        for pair in range(size >> 1):
            first = WORDS * (pair + (pair & -half))
            upper, lower = load(blocks, first), load(blocks, first + WORDS * half)
            differ = ((upper >> shift) ^ lower) & low_halves
            store(blocks, first, upper ^ (differ << shift))
            store(blocks, first + WORDS * half, lower ^ differ)
        half >>= 1
