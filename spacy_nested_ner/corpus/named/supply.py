"""Where a named corpus's files come from: the user's folder, or a download."""

from pathlib import Path

import pooch

from ...errors import DataError, NestedNerError
from ..archives import Unpacker, is_archive


class Supply:
    def __init__(self, source: Path | None, scratch: Path) -> None:
        if source is not None and not source.is_dir():
            raise DataError(str(source), "There is no such folder. Check --source.")
        self.source = source
        self._unpacker = Unpacker(scratch)
        self._folders = [] if source is None else [source]
        self._archives = [] if source is None else sorted(source.glob("*"))
        self._fetched: set[str] = set()

    def find(self, pattern: str) -> list[Path]:
        """What matches at any depth of the folder; failing that, in the archives in it."""
        while True:
            for folder in self._folders:
                if found := sorted(folder.rglob(pattern)):
                    return found
            if not self._archives:
                return []
            archive = self._archives.pop(0)
            if archive.is_file() and is_archive(archive):
                self._folders.append(self._unpacker.unpack(archive, str(archive)))

    def get(self, pattern: str, url: str, checksum: str | None = None) -> Path:
        """A file or folder from the source; without a source, from `url` or the archive there."""
        if self.source is None and url not in self._fetched:
            path = download(url, checksum)
            if not is_archive(path):
                return path
            self._archives.append(path)
            self._fetched.add(url)
        if found := self.find(pattern):
            return found[0]
        raise DataError(str(self.source or url), f"{pattern} is not here. It comes from {url}.")


def download(url: str, checksum: str | None = None) -> Path:
    """Fetch once into the user's cache folder."""
    try:
        return Path(pooch.retrieve(url, checksum, path=pooch.os_cache("spacy-nested-ner")))
    except (OSError, ValueError) as error:
        raise NestedNerError(
            f"Could not download {url} ({error}). Get the file in another way, and name its "
            "folder with --source."
        ) from None
