"""Reads the text files that gazetteers and definitions come in."""

from collections.abc import Iterator
from pathlib import Path

from ..corpus.source import Source
from ..errors import DataError


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The file and number of each line that is not blank, and the line itself, stripped."""
    if not path.is_file():
        raise DataError(str(path), "There is no such file. Check the path in the config.")
    source = Source(path, str(path))
    for number, line in source.lines():
        if "\0" in line:
            raise DataError(source.at(number), "This holds a NUL. Save the file as UTF-8 text.")
        if line.strip():
            yield source.at(number), line.strip()
