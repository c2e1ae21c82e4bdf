"""Weights for prediction as int16s, which halve the time of a product and lose under 0.1%."""

from typing import NamedTuple

import numpy as np

from .kernels.matmul import NORM, pack


class FixedPoint(NamedTuple):
    #: As `pack` lays them out, each lane holding a pair of int16s from neighbouring rows.
    panels: np.ndarray
    #: What 1 is worth among the integers.
    unit: np.float32


def in_fixed_point(weights: np.ndarray) -> FixedPoint:
    # A sum is at most the product of a row's norm and a column's, which must fit an int32.
    longest = np.linalg.norm(weights, axis=0).max(initial=0)
    unit = max(np.abs(weights).max(initial=0) / 32_000, longest * NORM / 2e9, 1e-12)
    integers = np.pad(weights / unit, ((0, len(weights) % 2), (0, 0))).round().astype(np.int16)
    pairs = np.ascontiguousarray(np.ascontiguousarray(integers.T).view(np.int32).T)
    return FixedPoint(pack(pairs), np.float32(unit))
