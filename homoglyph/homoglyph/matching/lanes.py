"""Vectors of 64 numbers for numba kernels.

They are LLVM's own vector types, which it lowers to whatever the processor has: AVX-512, AVX2, NEON or plain
instructions. Offsets count elements of a contiguous array, and nothing checks them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, register_model

LANES = 64
# The byte lane that each wider lane takes. Even bytes, then odd ones, need only a mask and a shift, on a
# little-endian processor, which all of numba's are.
WIDENED = np.r_[0:LANES:2, 1:LANES:2]


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


def _llvm(dtype: Any) -> Any:
    return ir.VectorType(ir.FloatType() if dtype == types.float32 else ir.IntType(dtype.bitwidth), LANES)


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _llvm(lanes.dtype))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    start = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
    return builder.bitcast(start, _llvm(array.dtype).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


@intrinsic
def _load(_typing: Any, array: Any, _offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=1)

    return _Lanes(array.dtype)(array, types.intp), emit


@intrinsic
def _store(_typing: Any, array: Any, _offset: Any, _values: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=1)

    return types.void(array, types.intp, _Lanes(array.dtype)), emit


@intrinsic
def _prefetch(_typing: Any, array: Any, _offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        word, pointer = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [pointer, word, word, word])
        address = builder.bitcast(_address(context, builder, signature, args), pointer)
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [address, *map(word, (0, 3, 1))])

    return types.void(array, types.intp), emit


@intrinsic
def _add_bytes(_typing: Any, wide: Any, narrow: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        pairs = builder.bitcast(args[1], ir.VectorType(ir.IntType(16), LANES // 2))
        even = builder.and_(pairs, ir.Constant(pairs.type, [255] * (LANES // 2)))
        odd = builder.lshr(pairs, ir.Constant(pairs.type, [8] * (LANES // 2)))
        widened = _shuffle(builder, even, odd, list(range(LANES)))
        return builder.add(args[0], widened if widened.type == args[0].type else builder.zext(widened, args[0].type))

    return wide(wide, narrow), emit


def _in_every_lane(builder: Any, number: Any, kind: Any) -> Any:
    first = builder.insert_element(ir.Constant(kind, ir.Undefined), number, ir.IntType(32)(0))
    return _shuffle(builder, first, first, [0] * kind.count)


@intrinsic
def _add_scaled(_typing: Any, total: Any, _values: Any, _scale: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        scaled = builder.fmul(args[1], _in_every_lane(builder, args[2], args[1].type), flags=["contract"])
        return builder.fadd(args[0], scaled, flags=["contract"])

    return total(total, total, total.dtype), emit


def _bits_at_least(builder: Any, values: Any, least: Any) -> Any:
    reached = builder.icmp_signed(">=", values, _in_every_lane(builder, least, values.type))
    return builder.bitcast(reached, ir.IntType(values.type.count))


@intrinsic
def _at_least(_typing: Any, values: Any, _least: Any) -> Any:
    return types.int64(values, values.dtype), lambda _context, builder, _signature, args: _bits_at_least(builder, *args)


@intrinsic
def _any_at_least(_typing: Any, values: Any, _least: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        most = args[0]
        for half in (LANES // 2, LANES // 4):
            low, high = (_shuffle(builder, most, most, list(range(start, start + half))) for start in (0, half))
            most = builder.select(builder.icmp_signed(">", low, high), low, high)
        bits = _bits_at_least(builder, most, args[1])
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(values, values.dtype), emit


def _binary(operation: Callable[[Any, Any, Any], Any]) -> Any:
    @intrinsic
    def typed(_typing: Any, first: Any, _second: Any) -> Any:
        return first(first, first), lambda _context, builder, _signature, args: operation(builder, *args)

    return typed


def _interleaved(start: int) -> Any:
    order = [start + lane // 2 + LANES * (lane % 2) for lane in range(LANES)]
    return _binary(lambda builder, first, second: _shuffle(builder, first, second, order))


load: Any = _load  # (array, offset)
store: Any = _store  # (array, offset, lanes)
prefetch: Any = _prefetch  # (array, offset)
add_bytes: Any = _add_bytes  # (wide lanes, unsigned bytes), paired as WIDENED says
add_scaled: Any = _add_scaled  # (float lanes, float lanes, the number that multiplies the second)
subtract = _binary(lambda builder, a, b: builder.sub(a, b))
unsigned_max = _binary(lambda builder, a, b: builder.select(builder.icmp_unsigned(">", a, b), a, b))
at_least: Any = _at_least  # (signed lanes, number): one bit a lane
any_at_least: Any = _any_at_least  # the same for any lane at all, which is cheaper
interleave_low, interleave_high = _interleaved(0), _interleaved(LANES // 2)
lowest_bit: Any = trailing_zeros
