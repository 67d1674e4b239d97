"""Vectors of 64 integers for numba kernels.

They are LLVM's own vector types, which it lowers to whatever the processor has: AVX-512, AVX2, NEON or plain
instructions. Offsets count elements of a contiguous array, and nothing checks them.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, models, register_model

LANES = 64


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


def _llvm(dtype: Any) -> Any:
    return ir.VectorType(ir.IntType(dtype.bitwidth), LANES)


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, _llvm(lanes.dtype))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = signature.args[0]
    start = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
    return builder.bitcast(start, _llvm(array.dtype).as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(_llvm(types.int32), order))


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
def _add(_typing: Any, wide: Any, other: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        if isinstance(other, _Lanes):
            return builder.add(args[0], builder.zext(args[1], args[0].type))
        first = builder.insert_element(ir.Constant(args[0].type, ir.Undefined), args[1], ir.IntType(32)(0))
        return builder.add(args[0], _shuffle(builder, first, first, [0] * LANES))

    return wide(wide, other if isinstance(other, _Lanes) else wide.dtype), emit


def _binary(operation: Callable[[Any, Any, Any], Any], result: Any = None) -> Any:
    @intrinsic
    def typed(_typing: Any, first: Any, _second: Any) -> Any:
        return (result or first)(first, first), lambda _context, builder, _signature, args: operation(builder, *args)

    return typed


def _interleaved(start: int) -> Any:
    order = [start + lane // 2 + LANES * (lane % 2) for lane in range(LANES)]
    return _binary(lambda builder, first, second: _shuffle(builder, first, second, order))


load: Any = _load  # (array, offset)
store: Any = _store  # (array, offset, lanes)
prefetch: Any = _prefetch  # (array, offset)
add: Any = _add  # (lanes, narrower unsigned lanes or one number for all)
subtract = _binary(lambda builder, a, b: builder.sub(a, b))
unsigned_max = _binary(lambda builder, a, b: builder.select(builder.icmp_unsigned(">", a, b), a, b))
# One bit a lane, set where the first is at least the second, signed.
at_least = _binary(lambda builder, a, b: builder.bitcast(builder.icmp_signed(">=", a, b), ir.IntType(64)), types.int64)
interleave_low, interleave_high = _interleaved(0), _interleaved(LANES // 2)
lowest_bit: Any = trailing_zeros
