"""A convolution over each word's characters and its maximum, as sums of table rows."""

import numpy as np

from .compiling import kernel


@kernel
def convolve(
    table: np.ndarray, characters: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each filter's highest response in each word, and the character at which it is centred.

    `table[character, place]` is what a character adds to the filters from that place of a window.
    """
    _, window, filters = table.shape
    best = np.full((len(lengths), filters), -np.inf, np.float32)
    centres = np.zeros((len(lengths), filters), np.int32)
    response = np.empty(filters, np.float32)
    start = 0
    for word, length in enumerate(lengths):
        top, top_at = best[word], centres[word]
        for centre in range(length):
            response[:] = 0
            for place in range(window):
                at = centre + place - window // 2
                if 0 <= at < length:
                    row = table[characters[start + at], place]
                    for f in range(filters):
                        response[f] += row[f]
            for f in range(filters):
                higher = response[f] > top[f]
                top_at[f] = centre if higher else top_at[f]
                top[f] = response[f] if higher else top[f]
        start += length
    return best, centres


@kernel
def backprop(
    d_best: np.ndarray,
    centres: np.ndarray,
    characters: np.ndarray,
    lengths: np.ndarray,
    d_table: np.ndarray,
) -> None:
    _, window, filters = d_table.shape
    start = 0
    for word, length in enumerate(lengths):
        for f in range(filters):
            first = centres[word, f] - window // 2
            for place in range(max(0, -first), min(window, length - first)):
                d_table[characters[start + first + place], place, f] += d_best[word, f]
        start += length
