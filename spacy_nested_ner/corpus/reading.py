"""Reads annotated data: a file, a folder or an archive, in any supported format."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import DataError, NestedNerError
from ..nesting.record import Record
from .archives import Unpacker, is_archive
from .checking import check
from .detection import FORMATS, parse
from .limits import MAX_ARCHIVE_NESTING, MAX_LABELS
from .source import Omission, Source

#: What `nested-ner corpus` leaves beside its splits.
CORPUS_CARD = "corpus.json"
_NOT_DATA = frozenset({CORPUS_CARD, "TypeSystem.xml", "__MACOSX"})
#: A file with the first ending is read through the file with the second, if that is there.
_PARTNERS = {".txt": ".ann", ".sgm": ".apf.xml"}


@dataclass
class Data:
    """The records, and an account of how they were read."""

    records: list[Record] = field(default_factory=list)
    omissions: list[Omission] = field(default_factory=list)
    #: How many files of each format.
    formats: Counter[str] = field(default_factory=Counter)


def read(
    path: Path,
    format: str | None = None,
    left_out: Counter[str] | None = None,
    *,
    spans_key: str | None = None,
) -> list[Record]:
    """The checked records under `path`. `left_out` counts, by reason, what was passed over.

    `spans_key` picks the span group of spaCy's formats; without it, the only group or "sc".
    """
    data = read_data(path, format, spans_key=spans_key)
    if left_out is not None:
        left_out.update(omission.reason for omission in data.omissions)
    return data.records


def read_data(path: Path, format: str | None = None, *, spans_key: str | None = None) -> Data:
    """As `read`, with the place of each omission."""
    path = Path(path)
    if format is not None and format not in FORMATS:
        raise NestedNerError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    if not path.exists():
        raise DataError(str(path), "There is no such file or folder. Check the path.")
    data = Data()
    root = Source(path, str(path), spans_key, data.omissions)
    with tempfile.TemporaryDirectory() as scratch:
        for source in _files(root, Unpacker(Path(scratch))):
            if parsed := parse(source, format):
                data.formats[parsed[0]] += 1
                data.records += (check(record, source) for record in parsed[1])
            else:
                source.omit("files in no known format", source.name)
    if not data.formats:
        raise DataError(
            str(path),
            "No annotations in a known format were found. If there are some, name their format "
            f"with --format: {', '.join(FORMATS)}.",
        )
    _check_labels(data.records)
    return data


def _files(source: Source, unpacker: Unpacker, archives: int = 0) -> Iterator[Source]:
    """Every file to read, in order of name."""
    if source.path.is_dir():
        for path in sorted(source.path.rglob("*")):
            parts = path.relative_to(source.path).parts
            is_hidden = any(part.startswith(".") or part in _NOT_DATA for part in parts)
            if path.is_file() and not is_hidden and not _has_partner(path):
                member = replace(source, path=path, name=str(Path(source.name, *parts)))
                yield from _files(member, unpacker, archives)
    elif source.path.is_file() and is_archive(source.path):
        if archives == MAX_ARCHIVE_NESTING:
            raise DataError(
                source.name,
                f"Archives nest deeper than the limit of {MAX_ARCHIVE_NESTING}. Unpack them first.",
            )
        folder = unpacker.unpack(source.path, source.name)
        yield from _files(replace(source, path=folder), unpacker, archives + 1)
    else:
        yield source


def _has_partner(path: Path) -> bool:
    return path.suffix in _PARTNERS and path.with_name(path.stem + _PARTNERS[path.suffix]).is_file()


def _check_labels(records: list[Record]) -> None:
    labels: set[str] = set()
    for record in records:
        labels.update(entity.label for entity in record.entities)
        if len(labels) > MAX_LABELS:
            raise DataError(
                record.where,
                f"Here the data passes the limit of {MAX_LABELS} labels. Check that the labels "
                "are types such as ORG, not ids or texts, or merge the rare ones.",
            )
