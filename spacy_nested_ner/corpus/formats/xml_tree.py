"""Parses XML from a stranger: no entity definitions, nothing fetched, and a limit on depth."""

from io import StringIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from ...errors import DataError
from ..limits import MAX_NESTING
from ..source import Source


def parse(source: Source) -> Element:
    depth = 0
    events = iterparse(StringIO(source.text), ("start", "end"))
    try:
        for event, element in events:  # noqa: B007  The last element to end is the root.
            depth += 1 if event == "start" else -1
            if depth > MAX_NESTING:
                raise DataError(
                    source.name, f"The XML nests deeper than the limit of {MAX_NESTING}."
                )
    except DefusedXmlException:
        raise DataError(
            source.name,
            "The XML defines entities, which can expand without limit. Remove its <!ENTITY> lines.",
        ) from None
    except ParseError as error:
        raise DataError(
            source.at(error.position[0]), f"This is not valid XML ({error}). Export it again."
        ) from None
    return element
