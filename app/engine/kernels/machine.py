"""The few machine operations that Numba does not expose, written as portable LLVM IR.

They treat an array as raw memory: `at` counts elements from its start, whatever its shape.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from app.engine.kernels.compiler import inline

WORD_BYTES = 8
BLOCK_BYTES = 32
BLOCK_INTS = BLOCK_BYTES // 4
MASK_BYTES = 64
LANES = 32

_BYTE, _INT, _WORD = ir.IntType(8), ir.IntType(32), ir.IntType(64)
_BLOCK, _LANES = ir.VectorType(_BYTE, BLOCK_BYTES), ir.VectorType(_INT, LANES)


class _Emitter:
    """Emits the instructions of one call."""

    def __init__(self, context: Any, builder: Any) -> None:
        self.context, self.builder = context, builder

    def argument(self, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return self.context.make_array(kind)(self.context, self.builder, value)
        return self.context.cast(self.builder, value, kind, types.int64)

    def pointer(self, array: Any, at: Any, pointee: Any) -> Any:
        builder = self.builder
        address = builder.gep(array.data, [at])
        if self.context.enable_boundscheck:
            size = _WORD(self.context.get_abi_sizeof(pointee))
            last = builder.add(builder.mul(at, array.itemsize), builder.sub(size, _WORD(1)))
            limit = builder.mul(array.nitems, array.itemsize)
            cgutils.do_boundscheck(self.context, builder, at, array.nitems)
            cgutils.do_boundscheck(self.context, builder, last, limit)
        return builder.bitcast(address, pointee.as_pointer())

    def load(self, array: Any, at: Any, kind: Any) -> Any:
        return self.builder.load(self.pointer(array, at, kind), align=1)

    def store(self, array: Any, at: Any, value: Any) -> None:
        self.builder.store(value, self.pointer(array, at, value.type), align=1)

    def spread(self, value: Any, kind: Any) -> Any:
        """A vector with `value` in every place."""
        builder = self.builder
        first = builder.insert_element(kind(None), builder.trunc(value, kind.element), _INT(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_INT, kind.count)(None))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, name)
        return self.builder.call(function, arguments)


def _operation(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make `emit(emitter, *arguments)` callable from kernels as `emit(*arguments)`."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def resolve(_typing_context: Any, *kinds: Any) -> Any:
            def generate(context: Any, builder: Any, _signature: Any, packed: Any) -> Any:
                emitter = _Emitter(context, builder)
                values = cgutils.unpack_tuple(builder, packed[0])
                return emit(emitter, *map(emitter.argument, kinds, values))

            return result(types.StarArgTuple.from_types(kinds)), generate

        resolve.__name__ = emit.__name__
        operation: Callable[..., Any] = intrinsic(resolve)
        return operation

    return define


@_operation(types.uint64)
def unsigned(_: _Emitter, index: Any) -> Any:
    """As an index, spares Numba's test for counting from the end."""
    return index


@_operation(types.int64)
def select(emitter: _Emitter, condition: Any, if_true: Any, if_false: Any) -> Any:
    """A conditional expression that stays free of branches, for conditions that follow the text."""
    builder = emitter.builder
    chosen = builder.select(builder.icmp_signed("!=", condition, _WORD(0)), if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@_operation(types.int64)
def load_word(emitter: _Emitter, array: Any, at: Any) -> Any:
    return emitter.load(array, at, _WORD)


@_operation(types.void)
def store_word(emitter: _Emitter, array: Any, at: Any, word: Any) -> None:
    emitter.store(array, at, word)


@_operation(types.void)
def copy_block(emitter: _Emitter, target: Any, to: Any, source: Any, at: Any) -> None:
    """Copy BLOCK_BYTES at once. Copying too much is cheaper than a loop of unknown length."""
    emitter.store(target, to, emitter.load(source, at, _BLOCK))


@_operation(types.int64)
def differing_bytes(emitter: _Emitter, left: Any, left_at: Any, right: Any, right_at: Any) -> Any:
    """Compare two blocks: bit i is set where their bytes i differ."""
    builder = emitter.builder
    blocks = emitter.load(left, left_at, _BLOCK), emitter.load(right, right_at, _BLOCK)
    return builder.zext(builder.bitcast(builder.icmp_unsigned("!=", *blocks), _INT), _WORD)


@_operation(types.int64)
def least_lane(emitter: _Emitter, ints: Any, at: Any, count: Any) -> Any:
    """The least of the next `count` 32-bit integers, or of LANES if that is fewer."""
    builder = emitter.builder
    wanted = builder.icmp_signed("<", _LANES(list(range(LANES))), emitter.spread(count, _LANES))
    lanes = builder.select(wanted, emitter.load(ints, at, _LANES), _LANES([2**31 - 1] * LANES))
    return builder.sext(emitter.call(f"llvm.vector.reduce.smin.v{LANES}i32", _INT, lanes), _WORD)


@_operation(types.int64)
def lanes_below(emitter: _Emitter, ints: Any, at: Any, limit: Any) -> Any:
    """Bit i is set where integer i of the next LANES is less than `limit`."""
    builder = emitter.builder
    below = builder.icmp_signed("<", emitter.load(ints, at, _LANES), emitter.spread(limit, _LANES))
    return builder.zext(builder.bitcast(below, ir.IntType(LANES)), _WORD)


@_operation(types.void)
def copy_lanes(emitter: _Emitter, target: Any, to: Any, ints: Any, at: Any) -> None:
    emitter.store(target, to, emitter.load(ints, at, _LANES))


@_operation(types.int64)
def folded_product(emitter: _Emitter, left: Any, right: Any) -> Any:
    """The two halves of a 128-bit product, xored: every input bit reaches every output bit."""
    builder, wide = emitter.builder, ir.IntType(128)
    product = builder.mul(builder.zext(left, wide), builder.zext(right, wide))
    return builder.trunc(builder.xor(product, builder.lshr(product, wide(64))), _WORD)


@_operation(types.CPointer(types.int64))
def registers(emitter: _Emitter) -> Any:
    """Room for LANES integers. Those with a constant index never leave the processor."""
    return cgutils.alloca_once(emitter.builder, _WORD, LANES)


@_operation(types.int64)
def bytes_above(emitter: _Emitter, array: Any, at: Any, limit: Any) -> Any:
    """Bit i is set where byte i of the next MASK_BYTES is greater than `limit`."""
    builder, kind = emitter.builder, ir.VectorType(_BYTE, MASK_BYTES)
    above = builder.icmp_unsigned(">", emitter.load(array, at, kind), emitter.spread(limit, kind))
    return builder.bitcast(above, _WORD)


@_operation(types.int64)
def trailing_zeros(emitter: _Emitter, word: Any) -> Any:
    return emitter.builder.cttz(word, cgutils.false_bit)


@_operation(types.int64)
def count_ones(emitter: _Emitter, word: Any) -> Any:
    return emitter.builder.ctpop(word)


@inline
def low_bits(count: int) -> int:
    """A mask of so many bits, or of all 64 if that is fewer."""
    return (1 << count) - 1 if count < MASK_BYTES else -1


@_operation(types.void)
def prefetch(emitter: _Emitter, array: Any, at: Any) -> None:
    """Only a hint, so `at` may be out of bounds."""
    for_reading, keep_in_all_levels, as_data = _INT(0), _INT(3), _INT(1)
    builder = emitter.builder
    address = builder.bitcast(builder.gep(array.data, [at]), _BYTE.as_pointer())
    emitter.call(
        "llvm.prefetch.p0", ir.VoidType(), address, for_reading, keep_in_all_levels, as_data
    )
