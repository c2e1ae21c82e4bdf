"""What a level reads: tokens, and the entities that lower levels have merged into one."""

from typing import NamedTuple

import numpy as np

from .tags import ranges


class Merge(NamedTuple):
    """For each unit of the next level, the range of this level's units that it is made of."""

    firsts: np.ndarray
    stops: np.ndarray
    #: The label of the entity just merged there, or -1.
    labels: np.ndarray


class Units(NamedTuple):
    """The units of a batch of sequences, end to end, with their extents in the batch's tokens."""

    starts: np.ndarray
    ends: np.ndarray
    #: Units in each sequence.
    lengths: np.ndarray

    @classmethod
    def of_tokens(cls, lengths: np.ndarray) -> "Units":
        starts = np.arange(lengths.sum())
        return cls(starts, starts + 1, lengths)

    def to_units(self, entities: np.ndarray) -> np.ndarray:
        """Turn rows of (start, end, label) from tokens into units."""
        located = entities.copy()
        located[:, :2] = self.starts.searchsorted(entities[:, :2])
        return located

    def to_tokens(self, entities: np.ndarray) -> np.ndarray:
        """Turn rows of (start, end, label) from units into tokens."""
        located = entities.copy()
        located[:, 0], located[:, 1] = self.starts[entities[:, 0]], self.ends[entities[:, 1] - 1]
        return located

    def merge(self, entities: np.ndarray) -> tuple["Units", Merge]:
        """Make one unit of each of these disjoint entities. Only sequences with one go on."""
        starts, ends, labels = entities.T
        sequence_ends = self.lengths.cumsum()
        going_on = np.zeros(len(self.lengths), bool)
        going_on[sequence_ends.searchsorted(starts, side="right")] = True
        is_first = going_on.repeat(self.lengths)
        is_first[ranges(starts + 1, ends)] = False
        firsts = is_first.nonzero()[0]
        merge = Merge(firsts, firsts + 1, np.full(len(firsts), -1))
        merged = firsts.searchsorted(starts)
        merge.stops[merged], merge.labels[merged] = ends, labels
        lengths = firsts.searchsorted(sequence_ends[going_on])
        lengths[1:] -= lengths[:-1].copy()
        return Units(self.starts[firsts], self.ends[merge.stops - 1], lengths), merge
