"""Cutting documents into the sequences that a network sees, alike in training and prediction."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.attrs import IDX, IS_LOWER, IS_SPACE, IS_TITLE, LENGTH, ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..nesting.tags import ranges

#: A text, or a stretch with no sentence end, of up to this many words stays whole.
WHOLE = 200
#: Sentences are gathered until they have this many words, so that overlaps cost little.
_GATHER = 48
#: How far a sequence reads past a sentence end, in case it is none.
_PAST_SENTENCE = 16
#: How far one reads past, and the next before, a cut that is not at a sentence end.
_PAST_CUT, _BEFORE_CUT = 64, 32

_STOPS = np.array([get_string_id(mark) for mark in [*".!?…।؟", "..."]], np.uint64)
_UNSPACED_STOPS = np.array([get_string_id(mark) for mark in "。！？"], np.uint64)


class Segments(NamedTuple):
    """Sequences laid end to end. They hold no whitespace token, and they may overlap."""

    docs: Sequence[Doc]
    #: Where each doc begins among all the docs' tokens, and last their number.
    offsets: np.ndarray
    lengths: np.ndarray
    #: For each position: its index among all the docs' tokens, and its word's ID.
    tokens: np.ndarray
    orths: np.ndarray
    #: Of the positions that show one token, one owns it. An entity counts where it starts on one.
    owned: np.ndarray

    def chunks(self, size: int) -> Iterator["Segments"]:
        """Runs of whole sequences of about `size` positions."""
        if len(self.tokens) <= size:
            yield self
            return
        starts = np.concatenate([[0], self.lengths.cumsum()])
        count = -(-len(self.tokens) // size)
        cuts = np.unique(starts.searchsorted(np.linspace(0, len(self.tokens), count + 1)))
        for first, stop in pairwise(cuts):
            part = slice(starts[first], starts[stop])
            per_position = self.tokens[part], self.orths[part], self.owned[part]
            yield Segments(self.docs, self.offsets, self.lengths[first:stop], *per_position)


def cut(docs: Sequence[Doc]) -> Segments:
    offsets = np.cumsum([0, *map(len, docs)])
    arrays = [doc.to_array([ORTH, IS_SPACE]) for doc in docs]
    orths, is_space = np.concatenate(arrays or [np.zeros((0, 2), np.uint64)]).T
    words = (is_space == 0).nonzero()[0]
    bounds = words.searchsorted(offsets)
    lengths = bounds[1:] - bounds[:-1]
    if lengths.max(initial=0) <= WHOLE:
        owned = np.ones(len(words), bool)
        return Segments(docs, offsets, lengths[lengths > 0], words, orths[words], owned)
    windows = [
        np.array(_windows(doc) if length > WHOLE else [(0, 0, length, length)]) + first
        for doc, first, length in zip(docs, bounds, lengths, strict=False)
        if length
    ]
    starts, own_starts, own_ends, ends = np.concatenate(windows).T
    positions, lengths = ranges(starts, ends), ends - starts
    owned = (positions >= own_starts.repeat(lengths)) & (positions < own_ends.repeat(lengths))
    return Segments(docs, offsets, lengths, words[positions], orths[words[positions]], owned)


def cut_points(doc: Doc) -> list[int]:
    """The tokens at which the doc's second and later sequences take over."""
    if len(doc) <= WHOLE:
        return []
    segments = cut([doc])
    sequences = np.arange(len(segments.lengths)).repeat(segments.lengths)[segments.owned]
    return segments.tokens[segments.owned][1:][np.diff(sequences) > 0].tolist()


def _windows(doc: Doc) -> list[tuple[int, int, int, int]]:
    """Each sequence's start, the start and end of what it owns, and its end, in words."""
    ends = _sentence_ends(doc)
    total, windows, start = ends[-1], [], 0
    for end in ends:
        if end - start < _GATHER and end < total:
            continue
        count = -(-(end - start) // WHOLE)
        for left, right in pairwise(start + (end - start) * k // count for k in range(count + 1)):
            before = _BEFORE_CUT if left > start else 0
            past = _PAST_CUT if right < end else _PAST_SENTENCE
            windows.append((left - before, left, right, min(right + past, total)))
        start = end
    return windows


def _sentence_ends(doc: Doc) -> list[int]:
    """The likely ones, in words, from punctuation and blank lines."""
    columns = doc.to_array([ORTH, IS_SPACE, IDX, LENGTH, IS_LOWER, IS_TITLE])
    orths, _, starts, sizes, lower, title = columns[columns[:, 1] == 0].T
    gaps = starts[1:] - starts[:-1] - sizes[:-1]
    # As in "St. Louis" or "J. Smith".
    after_abbreviation = np.roll((title == 1) & (sizes <= 3), 1)[:-1]
    stops = np.isin(orths[:-1], _STOPS) & (gaps > 0) & ~after_abbreviation
    ends = ((stops | (gaps > 1)) & (lower[1:] == 0)) | np.isin(orths[:-1], _UNSPACED_STOPS)
    return [*(ends.nonzero()[0] + 1).tolist(), len(orths)]
