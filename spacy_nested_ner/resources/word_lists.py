"""Reads the text files that gazetteers and definitions come in."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import DataError


def read_lines(path: Path) -> Iterator[tuple[str, str]]:
    """The file and number of each line that is not blank, and the line itself, stripped."""
    if not path.is_file():
        raise DataError(str(path), "There is no such file. Check the path in the config.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        number = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"{path}:{number}", "This is not UTF-8. Save the file as UTF-8.") from error
    for number, line in enumerate(text.split("\n"), 1):
        if "\0" in line:
            raise DataError(f"{path}:{number}", "This holds a NUL. Save the file as UTF-8 text.")
        if line.strip():
            yield f"{path}:{number}", line.strip()
