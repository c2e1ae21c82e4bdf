"""From scored candidates to a tree."""

import numpy as np

from .compiling import kernel


@kernel
def select(
    entities: np.ndarray, scores: np.ndarray, length: int, max_depth: int, second_label: float
) -> np.ndarray:
    """Take rows of (start, end, label), which come best first, and say which were taken.

    One is passed over if it crosses a better one, makes the tree taller than `max_depth`, or
    shares a better one's extent with a score below `second_label`.
    """
    taken = np.zeros(len(entities), np.bool_)
    height = np.zeros(length + 1, np.int64)
    farthest_end = np.zeros(length + 1, np.int64)
    earliest_start = np.full(length + 1, length, np.int64)
    # The taken rows that share a start, as a linked list.
    latest, earlier = np.full(length + 1, -1, np.int64), np.empty(len(entities), np.int64)
    for row in range(len(entities)):
        start, end = entities[row, 0], entities[row, 1]
        fits = height[start] < max_depth
        for p in range(start + 1, end):
            if height[p] >= max_depth or farthest_end[p] > end or earliest_start[p] < start:
                fits = False
        other = latest[start]
        while other >= 0:
            if entities[other, 1] == end and scores[row] < second_label:
                fits = False
            other = earlier[other]
        if fits:
            taken[row], earlier[row], latest[start] = True, latest[start], row
            for p in range(start, end):
                height[p] += 1
            farthest_end[start] = max(farthest_end[start], end)
            earliest_start[end] = min(earliest_start[end], start)
    return taken
