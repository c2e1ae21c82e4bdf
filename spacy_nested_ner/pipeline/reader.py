"""The corpus reader: any supported format, as `Example`s."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from weakref import WeakKeyDictionary

from spacy.language import Language
from spacy.training import Example
from spacy.util import registry

from ..corpus.docs import to_reference
from ..corpus.reading import read
from ..errors import NestedNerError
from ..models.segments import cut_points
from ..nesting.record import Record
from ..nesting.tree import Entity
from .loading import span_pipe
from .records import tokenize

# spaCy resolves a reader once to initialise and again to train, and calls it at each evaluation.
_READ: WeakKeyDictionary[Language, dict[tuple, list[Example]]] = WeakKeyDictionary()


@registry.readers("spacy_nested_ner.Corpus.v1")
def create_reader(path: str | None, split: bool = False) -> Callable[[Language], list[Example]]:
    """With `split`, long documents come in pieces, so that a batch draws on many of them."""

    def examples(nlp: Language) -> list[Example]:
        if path is None:
            raise NestedNerError("The config names no data. Set paths.train and paths.dev.")
        spans_key = span_pipe(nlp).key
        stamp = Path(path).stat().st_mtime_ns if Path(path).exists() else 0
        known, key = _READ.setdefault(nlp, {}), (path, stamp, spans_key, split)
        if key not in known:
            records = [
                record for record in read(Path(path), spans_key=spans_key) if record.annotated
            ]
            known[key] = [
                eg for record in records for eg in _examples(nlp, record, spans_key, split)
            ]
        return list(known[key])

    return examples


def _examples(nlp: Language, record: Record, key: str, split: bool) -> Iterator[Example]:
    doc = tokenize(nlp, record)
    cuts = [doc[token].idx for token in cut_points(doc)] if split else []
    if not cuts:
        yield Example(doc, to_reference(record, doc, key))
        return
    for piece in _pieces(record, cuts):
        yield from _examples(nlp, piece, key, split=False)


def _pieces(record: Record, cuts: list[int]) -> Iterator[Record]:
    """The record divided at those of `cuts` that lie in no entity."""
    starts = [entity.start for entity in record.entities]
    reach = [0, *accumulate((entity.end for entity in record.entities), max)]
    cuts = [cut for cut in cuts if reach[bisect_right(starts, cut - 1)] <= cut]
    for left, right in pairwise([0, *cuts, len(record.text)]):
        inside = record.entities[bisect_right(starts, left - 1) : bisect_right(starts, right - 1)]
        yield replace(
            record,
            text=record.text[left:right],
            entities=[Entity(start - left, end - left, label) for start, end, label in inside],
            unannotated=[
                (max(start, left) - left, min(end, right) - left)
                for start, end in record.unannotated
                if start < right and end > left
            ],
        )
