"""A bidirectional LSTM over sequences laid end to end."""

import warnings
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor, nn

from .arrays import beside, host
from .dense import Dense, multiply
from .fixed_point import in_fixed_point
from .kernels import recurrence
from .kernels.matmul import NORM, pack
from .kernels.simd import HAS_PAIRS
from .pooling import gather, means

_NO_MEMOS = np.empty((2, 0, 0), np.float32)


class BiLSTM(nn.Module):
    """(positions, inputs) to (positions, 2 * size): the forward states, then the backward ones.

    It runs in two halves, so that a caller can `project` each word once and `recur` many times.
    """

    def __init__(self, inputs: int, size: int, *, forget_bias: float = 0.0) -> None:
        super().__init__()
        self.size = size
        self.input = Dense(inputs, 8 * size)
        self.input.bias.data.view(2, 4, size)[:, 1] = forget_bias
        bound = size**-0.5
        self.recurrent = nn.Parameter(torch.empty(2, size, 4 * size).uniform_(-bound, bound))
        self._packed: list[_Weights] | None = None

    def train(self, mode: bool = True) -> Self:
        self._packed = None
        return super().train(mode)

    def forward(self, x: Tensor, lengths: np.ndarray) -> Tensor:
        if self.training and x.is_cpu:
            return _Recurrence.apply(self.input(x), self.recurrent, lengths)
        return self.recur(self.project(x), np.arange(len(x)), lengths)

    def project(self, x: Tensor) -> Tensor:
        """The part of the work that needs no context. On a GPU, cuDNN does it with the rest."""
        return self.input(x) if x.is_cpu else x

    def recur(self, projected: Tensor, rows: np.ndarray, lengths: np.ndarray) -> Tensor:
        """The states for the sequences whose inputs are `projected[rows]`."""
        if not projected.is_cpu:
            return self.by_torch(projected, rows, lengths)
        if self._packed is None:
            self._packed = list(map(_for_prediction, host(self.recurrent)))
        return _run(projected, rows, lengths, self._packed, _NO_MEMOS)

    def by_torch(self, x: Tensor, rows: np.ndarray, lengths: np.ndarray) -> Tensor:
        """The same states from torch's own LSTM, given inputs that are not yet projected."""
        steps = np.arange(len(rows)) - (lengths.cumsum() - lengths).repeat(lengths)
        order = np.lexsort((-lengths.repeat(lengths), steps))
        weights = []
        halves = self.input.weight.chunk(2, 1), self.recurrent, self.input.bias.chunk(2)
        for inputs, recurrent, bias in zip(*halves, strict=True):
            weights += [inputs.T.contiguous(), recurrent.T.contiguous(), bias, bias * 0]
        initial = x.new_zeros(2, len(lengths), self.size)
        with warnings.catch_warnings(action="ignore"):  # That the weights are not one block.
            states = torch.lstm(
                x[beside(x, rows[order])],
                torch.from_numpy(np.bincount(steps)),
                (initial, initial),
                weights,
                has_biases=True,
                num_layers=1,
                dropout=0.0,
                train=self.training,
                bidirectional=True,
            )[0]
        return gather(states, order.argsort())


class _Weights(NamedTuple):
    """One direction's recurrent weights as the kernel takes them."""

    panels: np.ndarray
    state_type: type = np.float32
    scales: tuple[np.float32, np.float32] = (np.float32(1), np.float32(1))


def _for_prediction(weights: np.ndarray) -> _Weights:
    if not HAS_PAIRS:
        return _Weights(pack(weights))
    panels, unit = in_fixed_point(weights)
    scale = np.float32(NORM / len(weights) ** 0.5)  # Each state lies within 1.
    return _Weights(panels, np.int16, (scale, unit / scale))


def _run(
    inputs: Tensor,
    rows: np.ndarray,
    lengths: np.ndarray,
    weights: list[_Weights],
    memos: np.ndarray,
) -> Tensor:
    states = np.empty((len(rows), inputs.shape[1] // 4), np.float32)
    words = host(inputs.contiguous()), rows, lengths
    for direction, (panels, state_type, scales) in enumerate(weights):
        hidden: np.ndarray = np.zeros((len(lengths), panels.shape[1]), np.float32).view(state_type)
        recurrence.forward(*words, direction, panels, hidden, scales, states, memos[direction])
    return torch.from_numpy(states)


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, recurrent: Tensor, lengths: np.ndarray) -> Tensor:
        ctx.lengths = lengths
        ctx.memos = np.empty((2, len(inputs), 6 * recurrent.shape[1]), np.float32)
        packed = [_Weights(pack(weights)) for weights in host(recurrent)]
        states = _run(inputs, np.arange(len(inputs)), lengths, packed, ctx.memos)
        ctx.save_for_backward(states, recurrent)
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, None]:
        states, recurrent = ctx.saved_tensors
        lengths, size = ctx.lengths, recurrent.shape[1]
        d_inputs = np.empty((len(states), 8 * size), np.float32)
        d_recurrent = []
        for direction, weights in enumerate(host(recurrent)):
            recurrence.backward(
                host(d_states.contiguous()),
                lengths,
                pack(weights.T),
                direction,
                ctx.memos[direction].reshape(-1, 6, size),
                d_inputs,
            )
            # The state that each position started from, which is zero at a sequence's first.
            before = np.arange(len(states)) + 2 * direction - 1
            stops = before + 1
            stops[lengths.cumsum() - (1 if direction else lengths)] -= 1
            earlier = means(states.detach().chunk(2, 1)[direction], before, stops)
            d_recurrent.append(multiply(host(earlier).T, np.hsplit(d_inputs, 2)[direction]))
        return torch.from_numpy(d_inputs), torch.stack(d_recurrent), None
