"""A vector as a numba value, which LLVM maps to the registers that the CPU has.

A lane is a float32, or an int32. To a multiplication, an int32 is a pair of int16s.
"""

from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

_FEATURES = config.CPU_FEATURES  # type: ignore[attr-defined]
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()

#: Six vectors of this many lanes fill three quarters of the registers.
LANES = 64 if "+avx512bw" in _FEATURES else 16
#: Whether one instruction multiplies and sums pairs of int16s, which then beat floats.
HAS_PAIRS = "+avx2" in _FEATURES

# Its first argument is numba's, not the caller's, which the type stubs get wrong.
_intrinsic: Any = intrinsic


class _Vector(types.Type):
    def __init__(self, lane: types.Type) -> None:
        self.lane = lane
        super().__init__(name=f"{lane}x{LANES}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        lane = manager.lookup(vector.lane).get_value_type()
        super().__init__(manager, vector, ir.VectorType(lane, LANES))


def _read(builder: Any, address: Any, kind: Any) -> Any:
    return builder.load(builder.inttoptr(address, kind.as_pointer()), align=4, typ=kind)


def _lanes(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), LANES)(picks))


@_intrinsic
def load(_: Any, like: Any, address: Any) -> Any:
    """The vector at an address, with lanes of the array `like`'s type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _read(builder, arguments[1], context.get_value_type(signature.return_type))

    return _Vector(like.dtype)(like, types.intp), generate


@_intrinsic
def store(_: Any, address: Any, vector: Any) -> Any:
    """Write a vector to an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, value = arguments
        builder.store(value, builder.inttoptr(address, value.type.as_pointer()), align=4)

    return types.void(types.intp, vector), generate


@_intrinsic
def multiply_add(_: Any, total: Any, address: Any, vector: Any) -> Any:
    """`total` plus `vector` times the one lane at an address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, at, values = arguments
        kind = values.type
        lane = _read(builder, at, kind.element)
        first = builder.insert_element(kind(ir.Undefined), lane, ir.IntType(32)(0))
        factors = _lanes(builder, first, [0] * LANES)
        if vector.lane == types.float32:
            name, function = f"llvm.fmuladd.v{LANES}f32", ir.FunctionType(kind, [kind] * 3)
            fused = cgutils.get_or_insert_function(builder.module, function, name)
            return builder.call(fused, [factors, values, sums])
        short, wide = (ir.VectorType(ir.IntType(bits), 2 * LANES) for bits in (16, 32))
        products = builder.mul(
            *(builder.sext(builder.bitcast(pairs, short), wide) for pairs in (factors, values))
        )
        even, odd = (_lanes(builder, products, list(range(k, 2 * LANES, 2))) for k in (0, 1))
        return builder.add(sums, builder.add(even, odd))

    return vector(vector, types.intp, vector), generate
