"""A matrix product for the small matrices of these networks.

A BLAS cannot be called cheaply from inside the LSTM's loop, and sums in an order that depends
on the number of rows. Here a row's result is the same to the bit in any batch.
"""

import numpy as np

from .compiling import kernel
from .simd import LANES, load, multiply_add, store

#: In fixed point, the greatest Euclidean norm of a row of inputs. Each then fits an int16.
NORM = 32_000

_ROWS = 6
#: Rows to round at once, few enough to stay in the cache.
_BLOCK = 16 * _ROWS


@kernel
def aligned(size: int) -> np.ndarray:
    """Uninitialised floats that start on a cache line."""
    room = np.empty(size + 16, np.float32)
    skip = -(np.intp(room.ctypes.data) // 4) % 16
    return room[skip : skip + size]


@kernel
def pack(matrix: np.ndarray) -> np.ndarray:
    """Lay a (depth, width) matrix out as panels of shape (depth, LANES), padded with zeros."""
    depth, width = matrix.shape
    count = -(-width // LANES)
    panels = aligned(count * depth * LANES).view(matrix.dtype).reshape(count, depth, LANES)
    for panel in range(count):
        left = panel * LANES
        columns = min(LANES, width - left)
        for k in range(depth):
            source, target = matrix[k, left:], panels[panel, k]
            for column in range(columns):
                target[column] = source[column]
            target[columns:] = 0
    return panels


@kernel
def multiply(a: np.ndarray, panels: np.ndarray, bias: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to `a @ matrix + bias`. `bias` and `out` are as wide as the padded panels."""
    rows, depth = a.shape
    row_step, k_step = a.strides
    a_at, out_at, out_step = np.intp(a.ctypes.data), np.intp(out.ctypes.data), out.strides[0]
    last = rows - 1
    for panel in range(len(panels)):
        left = panel * LANES * 4
        start = load(panels, np.intp(bias.ctypes.data) + left)
        panel_at = np.intp(panels.ctypes.data) + left * depth
        if rows == 1:
            for k in range(depth):
                start = multiply_add(
                    start, a_at + k * k_step, load(panels, panel_at + k * LANES * 4)
                )
            store(out_at + left, start)
            continue
        for r0 in range(0, rows, _ROWS):
            # A short last block repeats the last row.
            r1, r2, r3 = min(r0 + 1, last), min(r0 + 2, last), min(r0 + 3, last)
            r4, r5 = min(r0 + 4, last), min(r0 + 5, last)
            s0 = s1 = s2 = s3 = s4 = s5 = start
            for k in range(depth):
                weights, at = load(panels, panel_at + k * LANES * 4), a_at + k * k_step
                s0 = multiply_add(s0, at + r0 * row_step, weights)
                s1 = multiply_add(s1, at + r1 * row_step, weights)
                s2 = multiply_add(s2, at + r2 * row_step, weights)
                s3 = multiply_add(s3, at + r3 * row_step, weights)
                s4 = multiply_add(s4, at + r4 * row_step, weights)
                s5 = multiply_add(s5, at + r5 * row_step, weights)
            store(out_at + left + r0 * out_step, s0)
            store(out_at + left + r1 * out_step, s1)
            store(out_at + left + r2 * out_step, s2)
            store(out_at + left + r3 * out_step, s3)
            store(out_at + left + r4 * out_step, s4)
            store(out_at + left + r5 * out_step, s5)


@kernel
def product(a: np.ndarray, panels: np.ndarray, bias: np.ndarray) -> np.ndarray:
    """`a @ matrix + bias`, as wide as the padded panels. A short bias is padded with zeros."""
    width = len(panels) * LANES
    padded_bias = np.zeros(width, np.float32)
    for column in range(len(bias)):
        padded_bias[column] = bias[column]
    out = aligned(len(a) * width).reshape(len(a), width)
    multiply(a, panels, padded_bias, out)
    return out


@kernel
def fixed_point_product(
    a: np.ndarray, panels: np.ndarray, unit: np.float32, bias: np.ndarray
) -> np.ndarray:
    """`a @ matrix + bias`, for a matrix in fixed point. Each row of `a` gets a scale of its own."""
    (rows, depth), width = a.shape, len(panels) * LANES
    out = aligned(rows * len(bias)).reshape(rows, len(bias))
    integers = np.zeros((_BLOCK, 2 * panels.shape[1]), np.int16)
    sums = aligned(_BLOCK * width).view(np.int32).reshape(_BLOCK, width)
    units, no_bias = np.empty(_BLOCK, np.float32), np.zeros(width, np.int32)
    for first in range(0, rows, _BLOCK):
        count = min(_BLOCK, rows - first)
        for row in range(count):
            values, own, squares = a[first + row], integers[row], np.float32(1e-30)
            for k in range(depth):
                squares += values[k] * values[k]
            scale = np.float32(NORM) / np.sqrt(squares)
            units[row] = unit / scale
            for k in range(depth):
                own[k] = np.int32(np.rint(values[k] * scale))
        multiply(integers.view(np.int32)[:count], panels, no_bias, sums)
        for row in range(count):
            own_sums, own_out, own_unit = sums[row], out[first + row], units[row]
            for column in range(len(bias)):
                own_out[column] = np.float32(own_sums[column]) * own_unit + bias[column]
    return out
