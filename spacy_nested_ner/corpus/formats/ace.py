"""ACE 2005: `ID.apf.xml` beside `ID.sgm`."""

import re
from collections.abc import Iterator

from ...errors import DataError
from ...nesting.record import Record
from ...nesting.tree import Entity
from ..counting import Quote, by_quotes
from ..source import Source
from . import xml_tree

_TAG = re.compile(r"<[^<>]*+>")


def read(source: Source) -> Iterator[Record]:
    """`source` is either file of the pair."""
    name = source.path.name.removesuffix(".apf.xml").removesuffix(".sgm")
    annotations, markup = source.beside(f"{name}.apf.xml"), source.beside(f"{name}.sgm")
    for needed in (annotations, markup):
        if not needed.path.is_file():
            raise DataError(source.name, f"{needed.path.name} is missing. Put it beside this file.")
    # Offsets count `&amp;` as five characters, so the text must not go through an XML parser.
    text = _TAG.sub("", markup.text)

    mentions: list[tuple[str, Quote]] = []
    for entity in xml_tree.parse(annotations).iter("entity"):
        where = f"{annotations.name} ({entity.get('ID')})"
        for extent in entity.iterfind("entity_mention/extent/charseq"):
            try:
                start, end = int(extent.get("START", "")), int(extent.get("END", "")) + 1
            except ValueError:
                raise DataError(where, "An extent needs a START and an END number.") from None
            mentions.append((entity.get("TYPE", ""), Quote(start, end, extent.text or "", where)))
    convert = by_quotes(text, [quote for _, quote in mentions])
    entities = [
        Entity(convert(quote.start), convert(quote.end), label) for label, quote in mentions
    ]

    # The id, date and headline precede the part that annotators were given.
    header = len(_TAG.sub("", markup.text[: max(markup.text.find("<TEXT>"), 0)]))
    unannotated = [(0, header)] if header else []
    yield Record(text, entities, annotations.name, unannotated=unannotated, document=name)
