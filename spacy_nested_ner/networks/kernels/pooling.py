"""Means over ranges of rows. A range of one row copies it, and an empty one gives zeros."""

import numpy as np

from .compiling import kernel


@kernel
def means(rows: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    out = np.zeros((len(starts), rows.shape[1]), np.float32)
    for index in range(len(starts)):
        for row in range(starts[index], ends[index]):
            share = np.float32(1 / (ends[index] - starts[index]))
            for j in range(rows.shape[1]):
                out[index, j] += share * rows[row, j]
    return out


@kernel
def backprop(d_out: np.ndarray, starts: np.ndarray, ends: np.ndarray, count: int) -> np.ndarray:
    d_rows = np.zeros((count, d_out.shape[1]), np.float32)
    for index in range(len(starts)):
        for row in range(starts[index], ends[index]):
            share = np.float32(1 / (ends[index] - starts[index]))
            for j in range(d_out.shape[1]):
                d_rows[row, j] += share * d_out[index, j]
    return d_rows


@kernel
def neighbours(lengths: np.ndarray, width: int) -> np.ndarray:
    """The starts and ends of the `width` ranges that make up each row's window."""
    bounds = np.zeros((2, lengths.sum(), width), np.int64)
    start = 0
    for length in lengths:
        for row in range(start, start + length):
            for place in range(width):
                other = row + place - width // 2
                if start <= other < start + length:
                    bounds[0, row, place], bounds[1, row, place] = other, other + 1
        start += length
    return bounds
