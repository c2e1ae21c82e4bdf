"""Formats that have tokens and no text. The text is the tokens with a space between them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from ...errors import DataError
from ...nesting.record import Record
from ...nesting.tree import Entity
from ..source import Source
from .json_items import Item


def to_characters(words: Sequence[str]) -> Callable[[Entity], Entity]:
    starts = [0, *accumulate(len(word) + 1 for word in words)]
    return lambda entity: Entity(starts[entity.start], starts[entity.end] - 1, entity.label)


def recognises(data: dict[str, Any]) -> bool:
    words = data.get("tokens")
    if not (isinstance(words, list) and words and isinstance(words[0], str)):
        return False
    return "entities" in data


def read(items: Sequence[Item], source: Source) -> Iterator[Record]:
    """JSON whose entities count tokens, as SpERT's does."""
    for item in items:
        item.required("tokens", list)
        words = item.each("tokens", str)
        entities = []
        for span in item.children("entities"):
            start, end = span.offset("start"), span.offset("end")
            if not 0 <= start < end <= len(words):
                raise DataError(
                    item.where,
                    f"The entity from {start} to {end} does not fit {len(words)} tokens. Tokens "
                    "count from 0, and the end is the one after the last: add 1 if it is not.",
                )
            key = "label" if "label" in span.data and "type" not in span.data else "type"
            entities.append(Entity(start, end, span.required(key, str)))
        entities = list(map(to_characters(words), entities))
        annotated = item.data.get("entities") is not None
        yield Record(" ".join(words), entities, item.where, annotated)
