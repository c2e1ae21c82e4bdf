"""Prodigy's JSONL: ours, with an answer to each task."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from ...nesting.record import Record
from ..counting import ASTRAL, Quote
from ..source import Source
from . import jsonl
from .json_items import Item

_OMITTED = {"reject": "rejected tasks", "ignore": "ignored tasks"}
#: The views in which the annotator judged the spans shown, and could not add others.
_BINARY_VIEWS = ("ner", "spans")


def recognises(data: dict[str, Any]) -> bool:
    return data.get("answer") in ("accept", *_OMITTED)


def read(items: Sequence[Item], source: Source) -> Iterator[Record]:
    texts = Counter(item.required("text", str) for item in items)
    for item in items:
        answer = item.optional("answer", str)
        if answer not in (None, "accept"):
            source.omit(_OMITTED.get(answer or "", "tasks that were not accepted"), item.where)
            continue
        task: dict[str, Any] = {key: item.data[key] for key in ("text", "meta") if key in item.data}
        if answer or "spans" in item.data:
            task["spans"] = list(_accepted_spans(item, source))
        record = jsonl.from_item(Item(task, item.where), _token_quotes(item))
        if item.data.get("_view_id") in _BINARY_VIEWS:
            record.unannotated = [(0, len(record.text))]
        if texts[record.text] > 1 and "_input_hash" in item.data:
            record.document = str(item.data["_input_hash"])
        yield record


def _accepted_spans(item: Item, source: Source) -> Iterator[dict[str, Any]]:
    for span in item.each("spans", dict):
        if span.get("answer", "accept") == "accept":
            yield {"label": ""} | span
        else:
            source.omit("rejected spans", item.where)


def _token_quotes(item: Item) -> list[Quote]:
    """The tokens show how an emoji is counted. Word pieces such as `##ing` quote nothing."""
    if not ASTRAL.search(item.required("text", str)):
        return []
    quotes = jsonl.quoted(item.children("tokens"))
    return [quote for quote in quotes if quote.end - quote.start == len(quote.text)]
