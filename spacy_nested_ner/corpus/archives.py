"""Unpacks zip and tar archives, within limits."""

import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath
from typing import IO

from ..errors import DataError
from . import limits

# zipfile raises RuntimeError for a password.
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


def is_archive(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04" or path.name.lower().endswith(
            (".zip", ".tar", ".tar.gz", ".tgz")
        )


def too_large(name: str) -> DataError:
    return DataError(
        name,
        f"This unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES / 2**30:g} GiB or "
        f"{limits.MAX_UNPACKED_FILES:,} files. Unpack it yourself, or split it into smaller files.",
    )


class Unpacker:
    """Unpacks into a scratch folder. Its archives share one allowance, so nesting gains nothing."""

    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.bytes_left = limits.MAX_UNPACKED_BYTES
        self.files_left = limits.MAX_UNPACKED_FILES

    def unpack(self, archive: Path, name: str) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        try:
            for member, size, content in _members(archive):
                self.bytes_left -= size
                self.files_left -= 1
                if self.bytes_left < 0 or self.files_left < 0:
                    raise too_large(name)
                # Windows' rules are the wider ones: either slash parts, and drives are anchors.
                path = PureWindowsPath(member)
                if path.anchor or ".." in path.parts:
                    raise DataError(
                        name, f"{member!r} would unpack outside its folder. Make the archive again."
                    )
                if content is not None:
                    _copy(content, folder.joinpath(*path.parts))
        except DataError:
            raise
        except _DAMAGE as error:
            raise DataError(
                name, f"This archive cannot be unpacked ({error}). Export or download it again."
            ) from None
        return folder


class _TarHeader(tarfile.TarInfo):
    def _proc_member(self, tar: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile's hook for subclasses. It reads an extended header into memory whole."""
        if self.size < 0 or (not self.isfile() and self.size > 2**20):
            raise ValueError("a header is larger than 1 MiB")
        return super()._proc_member(tar)  # type: ignore[misc]


def _members(archive: Path) -> Iterator[tuple[str, int, IO[bytes] | None]]:
    """Name, size and content. Neither library reads past the size, and links have no content."""
    if zipfile.is_zipfile(archive) or archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                # zipfile cannot bound the memory that the other methods take.
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise ValueError("its compression is not the usual one, deflate")
                if not entry.filename:
                    raise ValueError("a file in it has no name")
                content = None if entry.is_dir() else zipped.open(entry)
                yield entry.filename, entry.file_size, content
    else:
        with tarfile.open(archive, tarinfo=_TarHeader) as tar:
            for member in tar:
                yield member.name, member.size, tar.extractfile(member) if member.isfile() else None


def _copy(content: IO[bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    # "x": of two members with one name, the second would replace the first unnoticed.
    with content, target.open("xb") as file:
        shutil.copyfileobj(content, file)
