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

_UNSPACED_STOPS = np.array([get_string_id(mark) for mark in "。！？"], np.uint64)
_STOPS = np.array([*map(get_string_id, [*".!?…।؟", "..."]), *_UNSPACED_STOPS], np.uint64)
_COLUMNS = [ORTH, IDX, LENGTH, IS_LOWER, IS_TITLE, IS_SPACE]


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
    #: Whether punctuation seems to end a sentence there.
    stops: np.ndarray

    def sentence_lengths(self) -> np.ndarray:
        """The lengths of the sequences' likely sentences, or of the parts that they hold."""
        is_last = self.stops.copy()
        is_last[self.lengths.cumsum() - 1] = True
        ends = is_last.nonzero()[0] + 1
        ends[1:] -= ends[:-1].copy()
        return ends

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
            per_position = self.tokens[part], self.orths[part], self.owned[part], self.stops[part]
            yield Segments(self.docs, self.offsets, self.lengths[first:stop], *per_position)


def cut(docs: Sequence[Doc]) -> Segments:
    offsets = np.cumsum([0, *map(len, docs)])
    arrays = [doc.to_array(_COLUMNS) for doc in docs]
    columns = np.concatenate(arrays or [np.zeros((0, len(_COLUMNS)), np.uint64)])
    words = (columns[:, -1] == 0).nonzero()[0]
    orths, starts, sizes, lower, title, _ = columns[words].T
    stops = _stops(orths, starts, sizes, lower, title)
    bounds = words.searchsorted(offsets)
    lengths = bounds[1:] - bounds[:-1]
    stops[bounds[:-1][lengths > 0]] = False  # Or the doc before would have a say.
    if lengths.max(initial=0) <= WHOLE:
        owned = np.ones(len(words), bool)
        return Segments(docs, offsets, lengths[lengths > 0], words, orths, owned, stops)
    # A blank line is a good place for a cut too.
    breaks = stops.copy()
    breaks[:-1] |= (starts[1:] > starts[:-1] + sizes[:-1] + 1) & (lower[1:] == 0)
    windows = [np.array(_windows(breaks[a:b])) + a for a, b in pairwise(bounds) if a < b]
    firsts, own_starts, own_ends, ends = np.concatenate(windows).T
    at, lengths = ranges(firsts, ends), ends - firsts
    owned = (at >= own_starts.repeat(lengths)) & (at < own_ends.repeat(lengths))
    return Segments(docs, offsets, lengths, words[at], orths[at], owned, stops[at])


def cut_points(doc: Doc) -> list[int]:
    """The tokens at which the doc's second and later sequences take over."""
    if len(doc) <= WHOLE:
        return []
    segments = cut([doc])
    sequences = np.arange(len(segments.lengths)).repeat(segments.lengths)[segments.owned]
    return segments.tokens[segments.owned][1:][np.diff(sequences) > 0].tolist()


def _windows(breaks: np.ndarray) -> list[tuple[int, int, int, int]]:
    """Each sequence's start, the start and end of what it owns, and its end, in a doc's words."""
    total, windows, start = len(breaks), [], 0
    if total <= WHOLE:
        return [(0, 0, total, total)]
    for end in [*(breaks[:-1].nonzero()[0] + 1).tolist(), total]:
        if end - start < _GATHER and end < total:
            continue
        count = -(-(end - start) // WHOLE)
        for left, right in pairwise(start + (end - start) * k // count for k in range(count + 1)):
            before = _BEFORE_CUT if left > start else 0
            past = _PAST_CUT if right < end else _PAST_SENTENCE
            windows.append((left - before, left, right, min(right + past, total)))
        start = end
    return windows


def _stops(
    orths: np.ndarray, starts: np.ndarray, sizes: np.ndarray, lower: np.ndarray, title: np.ndarray
) -> np.ndarray:
    """Which words are marks that seem to end a sentence, with another after it."""
    stops = np.zeros(len(orths), bool)
    at = (_STOPS[:, None] == orths[1:-1]).any(0).nonzero()[0] + 1
    if len(at):
        is_spaced = starts[at + 1] > starts[at] + sizes[at]
        # As in "St. Louis" or "J. Smith".
        after_abbreviation = (title[at - 1] == 1) & (sizes[at - 1] <= 3)
        stops[at] = is_spaced & (lower[at + 1] == 0) & ~after_abbreviation
        stops[at] |= (_UNSPACED_STOPS[:, None] == orths[at]).any(0)
    return stops
