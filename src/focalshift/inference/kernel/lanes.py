"""A numba type for one number of each sample in a block, held in vector registers.

Arithmetic on `Lanes` is written as on scalars and becomes LLVM vector instructions, which LLVM splits to fit
the processor. No operation mixes lanes, so a sample's result cannot depend on its neighbours.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import extending
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from focalshift.inference.kernel.layout import BLOCK_BYTES

# Kernels allocate nothing, so they need no reference counts; a division by zero is not checked for.
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINED: dict[str, Any] = {**OPTIONS, "forceinline": True, "no_cpython_wrapper": True}
inlined = numba.njit(**_INLINED)
# Callers leave out the first argument of an intrinsic, which type checkers cannot know.
intrinsic: Callable[[Callable], Any] = extending.intrinsic


class Lanes(types.Type):
    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        self.count = 8 * BLOCK_BYTES // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager[lanes.dtype].get_value_type(), lanes.count))


def _spread(context: Any, builder: Any, value: Any, kind: types.Type, lanes: Lanes) -> Any:
    """The value as a vector: a scalar is repeated in every lane."""
    if isinstance(kind, Lanes):
        return value
    blank = context.get_value_type(lanes)(ir.Undefined)
    first = builder.insert_element(blank, context.cast(builder, value, kind, lanes.dtype), cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, lanes.count)(None))


def _define(function: Callable, emit: Callable) -> None:
    """Teach numba a function of two arguments, of which one may be a scalar."""

    @type_callable(function)
    def result_type(context: Any) -> Callable:
        return lambda left, right: next((kind for kind in (left, right) if isinstance(kind, Lanes)), None)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, signature.return_type) for pair in pairs))

    for kinds in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(function, *kinds)(lower)


def larger(left: Any, right: Any) -> Any:
    """The greater of two values, lane by lane."""
    return np.maximum(left, right)


_FUSE = ("contract",)
_define(operator.add, lambda builder, a, b: builder.fadd(a, b, flags=_FUSE))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSE))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSE))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, values[0]).data
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    vectors = builder.bitcast(data, context.get_value_type(Lanes(array.dtype)).as_pointer())
    return builder.gep(vectors, [index])


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Vector number `index` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return Lanes(array.dtype)(array, index), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write vector number `index` of a contiguous array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _spread(context, builder, values[2], signature.args[2], Lanes(array.dtype))
        builder.store(vector, _address(context, builder, signature, values), align=1)

    return types.void(array, index, value), emit


@intrinsic
def spread(typing: Any, array: Any, value: Any) -> Any:
    """The scalar in every lane, in the array's precision."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[1], signature.args[1], signature.return_type)

    return Lanes(array.dtype)(array, value), emit


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring a vector into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, index), emit


def _call(builder: Any, name: str, result: Any, values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _lanewise(build: Callable[[Any, Any, Lanes], Any]) -> Any:
    """A function from lanes to lanes, made of one that builds its instructions."""

    def function(typing: Any, value: Any) -> Any:
        return value(value), lambda context, builder, signature, values: build(builder, values[0], value)

    return intrinsic(function)


@_lanewise
def magnitude(builder: Any, value: Any, lanes: Lanes) -> Any:
    """The absolute value."""
    return _call(builder, f"llvm.fabs.v{lanes.count}f{lanes.dtype.bitwidth}", value.type, [value])


@intrinsic
def choose(typing: Any, test: Any, yes: Any, no: Any) -> Any:
    """`yes` in the lanes where `test` is positive, and `no` in the others."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        chosen = builder.select(builder.fcmp_ordered(">", values[0], values[0].type(None)), *values[1:])
        # Unfenced, a choice that is stored over `no` becomes a masked store, which AMD's processors run in microcode.
        return _call(builder, f"llvm.arithmetic.fence.v{test.count}f{test.dtype.bitwidth}", chosen.type, [chosen])

    return test(test, yes, no), emit


@intrinsic
def positive(typing: Any, value: Any) -> Any:
    """A bit for each lane, set if it is positive."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = builder.fcmp_ordered(">", values[0], values[0].type(None))
        return builder.zext(builder.bitcast(lanes, ir.IntType(value.count)), ir.IntType(64))

    return types.int64(value), emit


@intrinsic
def from_bits(typing: Any, array: Any, bits: Any) -> Any:
    """1 in the lanes whose bits are set and 0 in the others, in the array's precision."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        count = signature.return_type.count
        flags = builder.bitcast(builder.trunc(values[1], ir.IntType(count)), ir.VectorType(ir.IntType(1), count))
        return builder.uitofp(flags, context.get_value_type(signature.return_type))

    return Lanes(array.dtype)(array, bits), emit


def _bits(lanes: Lanes) -> tuple[Any, Any]:
    """The length of a float's fraction and the bias of its exponent, as integer vectors of the same size."""
    limits = np.finfo(lanes.dtype.name)
    integers = ir.VectorType(ir.IntType(limits.bits), lanes.count)
    return integers([limits.nmant] * lanes.count), integers([limits.maxexp - 1] * lanes.count)


@_lanewise
def exponent(builder: Any, value: Any, lanes: Lanes) -> Any:
    """floor(log2(value)), for a positive value."""
    fraction, bias = _bits(lanes)
    return builder.sitofp(builder.sub(builder.lshr(builder.bitcast(value, bias.type), fraction), bias), value.type)


@_lanewise
def power_of_two(builder: Any, value: Any, lanes: Lanes) -> Any:
    """2 ** value, for a whole number within the range of exponents."""
    fraction, bias = _bits(lanes)
    return builder.bitcast(builder.shl(builder.add(builder.fptosi(value, bias.type), bias), fraction), value.type)


@intrinsic
def align_stack(typing: Any) -> Any:
    """Keep the vectors that the calling function spills from straddling cache lines."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = cgutils.alloca_once(builder, cgutils.int8_t)
        slot.align = BLOCK_BYTES
        builder.asm(ir.FunctionType(ir.VoidType(), [slot.type]), "", "r", [slot], side_effect=True)

    return types.void(), emit
