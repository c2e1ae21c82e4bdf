"""UIMA CAS XMI, as INCEpTION exports it with its `TypeSystem.xml`."""

import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ...errors import DataError
from ...nesting.record import Record
from ...nesting.tree import Entity
from ..source import Source
from . import layers, xml_tree


def recognises(head: str) -> bool:
    return head.lstrip().startswith("<") and "http://www.omg.org/XMI" in head


def read(source: Source) -> Iterator[Record]:
    types = source.beside("TypeSystem.xml")
    if not types.path.is_file():
        raise DataError(source.name, "Its types are missing. Put TypeSystem.xml beside it.")
    # cassis has no limits of its own, so each file passes our parser first.
    xml_tree.parse(source)
    xml_tree.parse(types)
    try:
        text, found = _load(source, types.text)
    except Exception as error:  # cassis checks little, so damage can surface as any error.
        raise DataError(
            source.name,
            f"This is not a whole UIMA CAS ({error!r:.200}). Export it again.",
        ) from None
    yield Record(text, layers.entities(found, source), source.name, document=source.name)


def _load(source: Source, type_system: str) -> tuple[str, layers.Layers]:
    import cassis

    # cassis reads XML 1.0 only, which differs from 1.1 just in forbidding control characters.
    document = re.sub(r"\A<\?xml[^>]*>", "", source.text)
    with warnings.catch_warnings():
        # It only warns of an offset that is outside the text, and then keeps it unconverted.
        warnings.filterwarnings("error", "Not mapping")
        cas = cassis.load_cas_from_xmi(document, _type_system(type_system))
    if cas.sofa_string is None:
        raise ValueError("It has no text.")

    found: layers.Layers = {}
    for span in cas.select_all_annotations():
        if layers.may_hold_entities(span.type.name) and _is_span(span):
            features = found.setdefault(span.type.name, {})
            for name in _string_features(span.type) or [""]:
                label = (name and span[name]) or ""
                features.setdefault(name, []).append(Entity(int(span.begin), int(span.end), label))
    return cas.sofa_string, found


@lru_cache(maxsize=1)
def _type_system(xml: str) -> Any:
    """Every document of a project has the same one, which is slow to load."""
    import cassis

    return cassis.load_typesystem(xml)


def _is_span(annotation: Any) -> bool:
    """Relations and the links of chains have offsets too."""
    names = {feature.name for feature in annotation.type.all_features}
    return not names & {"Governor", "referenceRelation"}


def _string_features(layer: Any) -> list[str]:
    return [f.name for f in layer.all_features if f.rangeType.name == "uima.cas.String"]
