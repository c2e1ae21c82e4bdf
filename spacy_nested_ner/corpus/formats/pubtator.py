"""PubTator: a title line, an abstract line, and a line for each mention."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ...errors import DataError
from ...nesting.record import Record
from ...nesting.tree import Entity
from ..counting import Quote, by_quotes
from ..source import Source

_PASSAGE = re.compile(r"([^|\s]++)\|([ta])\|(.*)")
_MENTION = re.compile(r"([^\t]*+)\t([0-9]{1,15})\t([0-9]{1,15})\t([^\t]*+)\t([^\t]*+)")
_RELATION = re.compile(r"[^\t]++\t[^\W\d][^\t]*+\t")


class _Article(NamedTuple):
    id: str
    where: str
    passages: list[str]
    mentions: list[tuple[str, Quote]]


def recognises(head: str) -> bool:
    return bool(re.search(r"^[^|\s]++\|t\|", head[:1000], re.MULTILINE))


def read(source: Source) -> Iterator[Record]:
    for article in _articles(source):
        text = " ".join(article.passages)
        convert = by_quotes(text, [quote for _, quote in article.mentions])
        entities = [
            Entity(convert(q.start), convert(q.end), label) for label, q in article.mentions
        ]
        yield Record(text, entities, article.where, document=article.id)


def _articles(source: Source) -> list[_Article]:
    articles: list[_Article] = []
    for number, line in source.lines():
        where = source.at(number)
        match = _PASSAGE.match(line) or _MENTION.match(line)
        if match and match[2] == "t":
            articles.append(_Article(match[1], where, [match[3]], []))
        elif match and (not articles or match[1] != articles[-1].id):
            raise DataError(where, f"This line does not follow {match[1]}|t|title. Move it there.")
        elif match and match[2] == "a":
            articles[-1].passages.append(match[3])
        elif match:
            quote = Quote(int(match[2]), int(match[3]), match[4], where)
            articles[-1].mentions.append((match[5], quote))
        elif line.strip() and not _RELATION.match(line):
            raise DataError(
                where,
                f"{line[:80]!r} is no title, abstract or mention. A mention is the id, start, "
                "end, text and type, with tabs between them.",
            )
    return articles
