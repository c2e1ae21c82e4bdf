"""The LSTM's loop over time, forwards and backwards, on sequences laid end to end.

All sequences step together, longest first, so that each step is one matrix product and nothing
is padded. Gates are in torch's order: input, forget, cell, output.
"""

import numpy as np

from .compiling import kernel
from .matmul import aligned, multiply
from .simd import LANES

_F = np.float32


@kernel
def tanh(x: np.float32) -> np.float32:
    """A rational function fitted to within 2e-6 of tanh. Unlike libm's, it vectorises."""
    x = _F(-7) if x < _F(-7) else x
    x = _F(7) if x > _F(7) else x
    s = x * x
    above = ((_F(3.9938751e-6) * s + _F(0.0022927011)) * s + _F(0.12321734)) * s + _F(1)
    below = ((_F(1.4393966e-4) * s + _F(0.021149999)) * s + _F(0.45654396)) * s + _F(1)
    return x * above / below


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    return _F(0.5) + _F(0.5) * tanh(_F(0.5) * x)


@kernel
def _schedule(lengths: np.ndarray, direction: int) -> tuple[np.ndarray, np.ndarray]:
    """Each sequence's first position, longest first, and how many are running at each step."""
    running = np.zeros(lengths.max() + 1, np.int64)
    for length in lengths:
        running[:length] += 1
    firsts = np.empty(len(lengths), np.int64)
    next_rank, position = running.copy(), 0
    for length in lengths:
        firsts[next_rank[length]] = position + direction * (length - 1)
        next_rank[length] += 1
        position += length
    return firsts, running[:-1]


@kernel
def forward(
    inputs: np.ndarray,
    rows: np.ndarray,
    lengths: np.ndarray,
    direction: int,
    panels: np.ndarray,
    hidden: np.ndarray,
    scales: tuple[np.float32, np.float32],
    states: np.ndarray,
    memo: np.ndarray,
) -> None:
    """Fill one direction's half of `states` (positions, 2 * size).

    Position p's projected input is that direction's half of `inputs[rows[p]]`. `hidden` is a row
    of zeros for each sequence, in floats or int16s as `panels` are. `scales` take a state into
    those units, and a product back out. Unless it is empty, `memo` (positions, 6 * size) takes
    the four gates, the old cell and the new cell's tanh.
    """
    size, width = states.shape[1] // 2, len(panels) * LANES
    firsts, running = _schedule(lengths, direction)
    sums = aligned(len(lengths) * width).view(panels.dtype).reshape(len(lengths), width)
    operand, no_bias = hidden.view(panels.dtype), np.zeros(width, panels.dtype)
    cells, gate = np.zeros((len(lengths), size), np.float32), aligned(4 * size)
    admit, keep, news, show = gate, gate[size:], gate[2 * size :], gate[3 * size :]
    # Unsigned, which spares a check for negative indices that would stop the loops vectorising.
    own, half = np.uint64(direction * 4 * size), np.uint64(direction * size)
    n, n2, n3, n4 = np.uint64(size), np.uint64(2 * size), np.uint64(3 * size), np.uint64(4 * size)
    scale_in, scale_out = scales
    for step, count in enumerate(running):
        multiply(operand[:count], panels, no_bias, sums)
        for sequence in range(count):
            position = firsts[sequence] + step * (1 - 2 * direction)
            row = rows[position]
            for j in range(n4):
                gate[j] = _F(sums[sequence, j]) * scale_out + inputs[row, own + j]
            for j in range(n2):
                gate[j] = _sigmoid(gate[j])
            for j in range(n2, n3):
                gate[j] = tanh(gate[j])
            for j in range(n3, n4):
                gate[j] = _sigmoid(gate[j])
            if len(memo):
                for j in range(n4):
                    memo[position, j] = gate[j]
                for j in range(n):
                    memo[position, n4 + j] = cells[sequence, j]
            for j in range(n):
                cells[sequence, j] = keep[j] * cells[sequence, j] + admit[j] * news[j]
            for j in range(n):
                news[j] = tanh(cells[sequence, j])
            for j in range(n):
                states[position, half + j] = show[j] * news[j]
                hidden[sequence, j] = show[j] * news[j] * scale_in
            if len(memo):
                for j in range(n):
                    memo[position, n4 + n + j] = news[j]


@kernel
def backward(
    d_states: np.ndarray,
    lengths: np.ndarray,
    panels: np.ndarray,
    direction: int,
    memo: np.ndarray,
    d_inputs: np.ndarray,
) -> None:
    """Fill one direction's half of `d_inputs`. `panels` holds the transposed weights.

    `memo` is the forward pass's, as (positions, 6, size).
    """
    size, width = memo.shape[2], len(panels) * LANES
    firsts, running = _schedule(lengths, direction)
    d_hidden = aligned(len(lengths) * width).reshape(len(lengths), width)
    d_hidden[:] = 0
    d_cells = np.zeros((len(lengths), size), np.float32)
    d_gates = np.empty((len(lengths), 4 * size), np.float32)
    no_bias, one = np.zeros(width, np.float32), _F(1)
    for step in range(len(running) - 1, -1, -1):
        for sequence in range(running[step]):
            position = firsts[sequence] + step * (1 - 2 * direction)
            saved, d_gate, d_cell = memo[position], d_gates[sequence], d_cells[sequence]
            admit, keep, news, show = saved[0], saved[1], saved[2], saved[3]
            old, squashed = saved[4], saved[5]
            d_state, d_out = d_hidden[sequence], d_states[position, direction * size :]
            d_keep, d_news, d_show = d_gate[size:], d_gate[2 * size :], d_gate[3 * size :]
            for j in range(size):
                d = d_state[j] + d_out[j]
                d_show[j] = d * squashed[j] * show[j] * (one - show[j])
                d_cell[j] += d * show[j] * (one - squashed[j] * squashed[j])
            for j in range(size):
                d_gate[j] = d_cell[j] * news[j] * admit[j] * (one - admit[j])
                d_news[j] = d_cell[j] * admit[j] * (one - news[j] * news[j])
            for j in range(size):
                d_keep[j] = d_cell[j] * old[j] * keep[j] * (one - keep[j])
                d_cell[j] *= keep[j]
            d_own = d_inputs[position, direction * 4 * size :]
            for j in range(4 * size):
                d_own[j] = d_gate[j]
        multiply(d_gates[: running[step]], panels, no_bias, d_hidden)
