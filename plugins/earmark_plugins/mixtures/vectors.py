"""A vector of `WIDTH` floats that numba keeps in registers. LLVM lowers it to whatever the processor has.

Loops over arrays go through memory at each step, which is too slow for the product and the search after it.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic, models, register_model

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[-1]  # what numba compiles for, and caches by
WIDTH = 64 if "+avx512f" in _FEATURES else 16
"""Six such vectors, and one more to multiply by, just fill the registers."""

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)


class _Vector(types.Type):
    """numba's name for the type."""


_VECTOR, _FLOAT = _Vector("vector"), types.float32
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))

Emitter = Callable[..., Any]
_intrinsic: Callable[[Emitter], Emitter] = intrinsic  # callers leave out the first argument, numba's typing context


def _llvm(builder: Any, name: str, result: Any, *values: Any) -> Any:
    kind = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), values)


def _spread(builder: Any, number: Any) -> Any:
    first = builder.insert_element(_FLOATS(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, WIDTH)(None))


def _instruction(signature: Any, emit: Emitter) -> tuple[Any, Emitter]:
    """What numba asks of an intrinsic. An array, which must be contiguous, arrives as a pointer to its start."""

    def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
        def lowered(kind: Any, value: Any) -> Any:
            if not isinstance(kind, types.Array):
                return value
            assert (kind.dtype, kind.layout) == (_FLOAT, "C")
            return builder.bitcast(context.make_array(kind)(context, builder, value).data, _FLOATS.as_pointer())

        return emit(builder, *map(lowered, signature.args, values))

    return signature, generate


@_intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The array's vector number `index`. Nothing checks that it is there."""
    return _instruction(_VECTOR(array, types.intp), lambda code, start, at: code.load(code.gep(start, [at]), align=4))


@_intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    signature = types.void(array, types.intp, _VECTOR)
    return _instruction(signature, lambda code, start, at, v: code.store(v, code.gep(start, [at]), align=4) and None)


@_intrinsic
def filled(_: Any, number: Any) -> Any:
    return _instruction(_VECTOR(_FLOAT), _spread)


@_intrinsic
def add_scaled(_: Any, total: Any, number: Any, vector: Any) -> Any:
    """total + number · vector."""
    signature = _VECTOR(_VECTOR, _FLOAT, _VECTOR)
    return _instruction(signature, lambda code, t, n, v: _llvm(code, "fmuladd", _FLOATS, _spread(code, n), v, t))


def _larger(builder: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", one, other), one, other)


@_intrinsic
def larger(_: Any, one: Any, other: Any) -> Any:
    return _instruction(_VECTOR(_VECTOR, _VECTOR), _larger)


@_intrinsic
def reaching(_: Any, vector: Any, bar: Any) -> Any:
    """A bit for each lane that is at or above the bar."""

    def emit(builder: Any, values: Any, least: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", values, _spread(builder, least)), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return _instruction(types.int64(_VECTOR, _FLOAT), emit)


@_intrinsic
def first_lane(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set."""
    return _instruction(types.int64(types.int64), lambda code, value: code.cttz(value, cgutils.true_bit))


def _folded(builder: Any, vector: Any, join: Emitter) -> Any:
    while (half := vector.type.count // 2) > 0:
        lanes = ir.VectorType(cgutils.int32_t, half)
        vector = join(*(builder.shuffle_vector(vector, vector, lanes([*range(at, at + half)])) for at in (0, half)))
    return builder.extract_element(vector, cgutils.int32_t(0))


@_intrinsic
def largest(_: Any, vector: Any) -> Any:
    return _instruction(_FLOAT(_VECTOR), lambda code, v: _folded(code, v, partial(_larger, code)))


@_intrinsic
def total(_: Any, vector: Any) -> Any:
    return _instruction(_FLOAT(_VECTOR), lambda code, v: _folded(code, v, code.fadd))


@_intrinsic
def without_peak(_: Any, vector: Any, peak: Any) -> Any:
    """The lanes that reach the peak become minus infinity."""

    def emit(builder: Any, values: Any, least: Any) -> Any:
        below = builder.fcmp_ordered("<", values, _spread(builder, least))
        return builder.select(below, values, _spread(builder, ir.FloatType()(float("-inf"))))

    return _instruction(_VECTOR(_VECTOR, _FLOAT), emit)
