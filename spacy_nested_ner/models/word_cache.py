"""A bounded store of one computed row for each word type."""

import threading
from collections.abc import Callable
from itertools import repeat
from typing import Any

import numpy as np
import torch
from torch import Tensor

_BYTES = 128 * 2**20


class WordCache:
    """When it is full it starts afresh: the common words are back within a few sentences."""

    def __init__(self) -> None:
        self._rows: dict[int, int] = {}
        self._table = torch.empty(0)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return WordCache, ()

    def look_up(
        self, orths: np.ndarray, compute: Callable[[list[int]], Tensor]
    ) -> tuple[Tensor, np.ndarray]:
        """A table and each word's row in it. `compute` gives the rows of words not yet seen."""
        with self._lock:
            rows = np.fromiter(
                map(self._rows.get, orths.tolist(), repeat(-1)), np.int64, len(orths)
            )
            missing = (rows < 0).nonzero()[0]
            if len(missing):
                new, places = np.unique(orths[missing], return_inverse=True)
                if len(self._rows) + len(new) > len(self._table):
                    self._rows, missing = {}, np.arange(len(orths))
                    new, places = np.unique(orths, return_inverse=True)
                values, first = compute(new.tolist()), len(self._rows)
                if not first:
                    # A new table, as another thread may still be reading the old one.
                    capacity = max(len(new), _BYTES // (4 * values.shape[1]))
                    self._table = _empty(values, capacity)
                self._table[first : first + len(new)] = values
                self._rows.update(zip(new.tolist(), range(first, first + len(new)), strict=True))
                rows[missing] = first + places
            return self._table, rows


def _empty(like: Tensor, rows: int) -> Tensor:
    if not like.is_cpu:
        return like.new_empty(rows, like.shape[1])
    # NumPy asks for huge pages, which saves a page fault for every new word.
    return torch.from_numpy(np.empty((rows, like.shape[1]), np.float32))
