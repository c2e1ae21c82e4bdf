"""Picks the span group of spaCy's formats that holds the entities."""

from collections.abc import Collection

from ...errors import DataError
from ..source import Source

#: As a key, this asks for `doc.ents`, unless a span group has the name.
ENTS = "ents"


def choose(keys: Collection[str], has_ents: bool, source: Source) -> str:
    """`keys` are the groups that any document of the file has."""
    asked = source.spans_key
    if asked is None and len(keys) == 1:
        return next(iter(keys))
    key = "sc" if asked is None else asked
    is_unannotated = asked is None and not keys and not has_ents
    if key in keys or (key == ENTS and has_ents) or is_unannotated:
        return key
    found = ", ".join(map(repr, sorted(keys))) or "none"
    ents = f", or {ENTS} for doc.ents" if has_ents else ""
    raise DataError(
        source.name,
        f"No document has the span group {key!r}. The keys found are: {found}. "
        f"Pick one with `nested-ner convert --spans-key KEY`{ents}.",
    )
