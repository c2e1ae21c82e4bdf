"""brat standoff: `NAME.ann` beside `NAME.txt`."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from ...errors import DataError
from ...nesting.record import Record
from ...nesting.tree import Entity
from ..counting import Quote, by_quotes
from ..source import Source

_ENTITY = re.compile(
    r"(T\S*+)\s+(\S++) ([0-9]{1,15} [0-9]{1,15}(?:;[0-9]{1,15} [0-9]{1,15})*+)\s(.*)"
)
_OTHER = re.compile(r"(?:[REAMN#][\w.-]*+|\*)\s")
_TRIGGER = re.compile(r"^E\S*+[ \t]++[^\s:]++:(T\S*+)", re.MULTILINE)


def read(source: Source) -> Iterator[Record]:
    """`source` is either file of the pair. A text without an `.ann` is not annotated."""
    stem = source.path.stem
    annotations, texts = source.beside(f"{stem}.ann"), source.beside(f"{stem}.txt")
    if not texts.path.is_file():
        raise DataError(source.name, f"Its text is missing. Put {texts.path.name} beside it.")
    text = texts.text
    if not annotations.path.is_file():
        yield Record(text, where=texts.name, annotated=False, document=texts.name)
        return

    triggers = set(_TRIGGER.findall(annotations.text))
    mentions: list[tuple[str, Quote]] = []
    for number, line in annotations.lines():
        where = annotations.at(number)
        if not line.strip() or _OTHER.match(line):
            continue
        if not (match := _ENTITY.match(line + " ")):
            raise DataError(
                where,
                f"{line[:80]!r} is not an annotation. An entity is written "
                "T1<tab>LABEL start end<tab>text.",
            )
        name, label, extents, quoted = match.groups()
        if name in triggers:
            source.omit("event triggers", where)
        elif ";" in extents:
            source.omit("discontinuous mentions", where)
        else:
            start, end = map(int, extents.split())
            mentions.append((label, Quote(start, end, quoted.strip(), where)))

    convert = by_quotes(text, [quote for _, quote in mentions if quote.text])
    entities = [
        Entity(convert(quote.start), convert(quote.end), label) for label, quote in mentions
    ]
    yield Record(text, entities, annotations.name, document=texts.name)


def write(records: Sequence[Record], path: Path, lang: str, lost: Counter[str]) -> None:
    path.mkdir()
    for number, record in enumerate(records, 1):
        stem = path / str(number).zfill(len(str(len(records))))
        stem.with_suffix(".txt").write_bytes(record.text.encode())
        if record.annotated:
            lines = (_line(n, entity, record) for n, entity in enumerate(record.entities, 1))
            stem.with_suffix(".ann").write_bytes("".join(lines).encode())


def _line(number: int, entity: Entity, record: Record) -> str:
    start, end, label = entity
    if re.search(r"\s", label):
        raise DataError(
            record.where, f"brat cannot hold the label {label!r}. Rename it without whitespace."
        )
    quoted = re.sub(r"[^\S ]", " ", record.text[start:end])
    return f"T{number}\t{label} {start} {end}\t{quoted}\n"
