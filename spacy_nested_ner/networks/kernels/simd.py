"""A vector of floats as a numba value, which LLVM maps to the registers that the CPU has."""

from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_FEATURES = config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()

#: Six vectors of this many floats fill three quarters of the registers.
LANES = 64 if "+avx512f" in _FEATURES else 16

_FLOATS = ir.VectorType(ir.FloatType(), LANES)


class _Vector(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


_VECTOR = _Vector()


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _FLOATS)


def _splat(builder: Any, scalar: Any) -> Any:
    lanes = ir.VectorType(scalar.type, LANES)
    first = builder.insert_element(lanes(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def load(_: Any, address: Any) -> Any:
    """The vector at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], _FLOATS.as_pointer())
        return builder.load(pointer, align=4, typ=_FLOATS)

    return _VECTOR(types.intp), generate


@intrinsic
def store(_: Any, address: Any, vector: Any) -> Any:
    """Write a vector to an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], builder.inttoptr(arguments[0], _FLOATS.as_pointer()), align=4)

    return types.void(types.intp, _VECTOR), generate


@intrinsic
def multiply_add(_: Any, total: Any, address: Any, vector: Any) -> Any:
    """`total` plus `vector` times the one float at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[1], ir.FloatType().as_pointer())
        factor = _splat(builder, builder.load(pointer, typ=ir.FloatType()))
        fused = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_FLOATS, [_FLOATS] * 3), f"llvm.fmuladd.v{LANES}f32"
        )
        return builder.call(fused, [factor, arguments[2], arguments[0]])

    return _VECTOR(_VECTOR, types.intp, _VECTOR), generate
