"""Gathering rows: merged entities, windows and the parts of a span are all means over ranges."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..nesting.tags import ranges
from .arrays import beside, host
from .kernels import pooling


def means(x: Tensor, starts: np.ndarray, ends: np.ndarray) -> Tensor:
    """The mean of `x[start:end]` for each pair, and zeros for an empty range.

    Given several ranges a row, as (rows, ranges), it joins their means side by side.
    """
    shape = len(starts), x.shape[1] * (starts.shape[1] if starts.ndim == 2 else 1)
    starts, ends = starts.ravel(), ends.ravel()
    if not x.is_cpu:
        offsets = (ends - starts).cumsum() - (ends - starts)
        rows = beside(x, ranges(starts, ends))
        return functional.embedding_bag(rows, x, beside(x, offsets), mode="mean").view(shape)
    if x.requires_grad:
        return _Means.apply(x, starts, ends).view(shape)
    return torch.from_numpy(pooling.means(host(x.contiguous()), starts, ends).reshape(shape))


def gather(x: Tensor, rows: np.ndarray) -> Tensor:
    """`x[rows]`, with a quicker gradient than torch's."""
    return means(x, rows, rows + 1)


def windows(x: Tensor, lengths: np.ndarray, width: int, rows: np.ndarray | None = None) -> Tensor:
    """Each of `rows` (by default all) beside its neighbours, or zeros past a sequence's end."""
    bounds = pooling.neighbours(lengths, width)
    return means(x, *(bounds if rows is None else bounds[:, rows]))


class _Means(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, starts: np.ndarray, ends: np.ndarray) -> Tensor:
        ctx.ranges = starts, ends, len(x)
        return torch.from_numpy(pooling.means(host(x.contiguous()), starts, ends))

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor, None, None]:
        d_x = pooling.backprop(host(d_out.contiguous()), *ctx.ranges)
        return torch.from_numpy(d_x), None, None
