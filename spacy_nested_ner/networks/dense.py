"""The affine layer."""

from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from .arrays import host
from .fixed_point import in_fixed_point
from .kernels.matmul import fixed_point_product, pack, product
from .kernels.simd import HAS_PAIRS

_NO_BIAS = np.zeros(0, np.float32)


def matmul(a: Tensor, b: Tensor, bias: Tensor | None = None) -> Tensor:
    """`a @ b + bias`, by our kernel on a CPU."""
    if a.is_cpu:
        return _Matmul.apply(a, b, bias)
    return a @ b if bias is None else torch.addmm(bias, a, b)


def multiply(a: np.ndarray, b: np.ndarray, bias: np.ndarray = _NO_BIAS) -> Tensor:
    return torch.from_numpy(product(a, pack(b), bias)[:, : b.shape[1]])


class _Matmul(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, a: Tensor, b: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(a, b)
        return multiply(host(a), host(b), _NO_BIAS if bias is None else host(bias))

    @staticmethod
    def backward(ctx: Any, d_out: Tensor) -> tuple[Tensor | None, ...]:
        a, b = map(host, ctx.saved_tensors)
        needs_a, needs_b, needs_bias = ctx.needs_input_grad
        return (
            multiply(host(d_out), b.T) if needs_a else None,
            multiply(a.T, host(d_out)).contiguous() if needs_b else None,
            d_out.sum(0) if needs_bias else None,
        )


class Dense(nn.Module):
    """(rows, inputs) to (rows, outputs)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.weight = nn.Parameter(torch.empty(inputs, outputs).uniform_(-bound, bound))
        self.bias = nn.Parameter(torch.zeros(outputs))
        self._packed: Callable[[np.ndarray], np.ndarray] | None = None

    def train(self, mode: bool = True) -> Self:
        self._packed = None
        return super().train(mode)

    def forward(self, x: Tensor) -> Tensor:
        if self.training or not x.is_cpu:
            return matmul(x, self.weight, self.bias)
        if self._packed is None:
            weight, bias = host(self.weight), host(self.bias)
            if HAS_PAIRS:
                panels, unit = in_fixed_point(weight)
                self._packed = partial(fixed_point_product, panels=panels, unit=unit, bias=bias)
            else:
                self._packed = partial(product, panels=pack(weight), bias=bias)
        return torch.from_numpy(self._packed(np.ascontiguousarray(host(x)))[:, : len(self.bias)])
