"""The formats that can be read, and how each is told from the others."""

from collections.abc import Iterable

from ..nesting.record import Record
from .formats import ace, brackets, brat, columns, json_items, jsonl
from .source import Source

_READERS = {"brackets": brackets.read, "columns": columns.read, "brat": brat.read, "ace": ace.read}
FORMATS = ("jsonl", *_READERS)


def parse(source: Source, format: str | None) -> tuple[str, Iterable[Record]] | None:
    by_suffix = {".ann": "brat", ".brackets": "brackets", ".jsonl": "jsonl", ".sgm": "ace"}
    format = format or by_suffix.get(source.path.suffix, "columns")
    if format == "jsonl":
        return format, jsonl.read(list(json_items.items(source)), source)
    return format, _READERS[format](source)
