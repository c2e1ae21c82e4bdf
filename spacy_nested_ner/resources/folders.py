"""The output folder of a command that builds a resource."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import NestedNerError
from ..files import replacing


@contextmanager
def building(output: Path, source: Path, marker: str, overwrite: bool) -> Iterator[Path]:
    """Give a draft folder that becomes `output` on success.

    That replaces a whole folder, so even `overwrite` takes only an earlier result, known by
    its file `marker`.
    """
    if source.resolve().is_relative_to(output.resolve()):
        raise NestedNerError(f"{output} holds the input. Name another output folder.")
    if output.is_file() or (output.exists() and any(output.iterdir())):
        if not (output / marker).exists():
            raise NestedNerError(f"{output} holds something else. Name a new output folder.")
        if not overwrite:
            raise NestedNerError(f"{output} exists. Name another folder, or pass --overwrite.")
    with replacing(output.resolve()) as draft:
        draft.mkdir()
        yield draft
