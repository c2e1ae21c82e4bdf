"""Writing so that a kill or a full disk leaves the earlier result whole."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Give a path at which to write a file or folder, and rename it to `target` on success.

    A folder cannot be renamed over another, so between two renames the old one waits beside
    it, with `.previous` in its name.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        draft = Path(folder) / target.name
        yield draft
        if draft.is_dir() and target.is_dir():
            previous = target.rename(
                target.with_name(f"{target.name}.previous{Path(folder).suffix}")
            )
            draft.rename(target)
            shutil.rmtree(previous)
        else:
            draft.replace(target)
