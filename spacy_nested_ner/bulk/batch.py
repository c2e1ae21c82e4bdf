"""What passes between the process that reads and writes and those that annotate."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

if TYPE_CHECKING:
    import pyarrow

# Enough text to fill the model's own batches, and little enough that workers finish together.
BATCH_CHARACTERS = 128_000


@dataclass(frozen=True)
class Settings:
    """All that a worker needs to know."""

    pipeline: str
    text_key: str = "text"
    threshold: float | None = None
    gpu: int = -1


class Rejection(NamedTuple):
    """A record that cannot be annotated. In Parquet, `line` is the row, also from 1."""

    file: str
    line: int
    problem: str
    record: str | None


@dataclass
class Contents:
    """A parsed batch. Parquet rows stay a table, which keeps their column types."""

    records: "list[dict[str, Any]] | pyarrow.Table"
    texts: list[str] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)


class Batch(Protocol):
    """A stretch of input that a worker has yet to parse."""

    @property
    def size(self) -> int:
        """Its share of the input's bytes."""

    def parse(self, text_key: str, max_length: int) -> Contents: ...


class Result(NamedTuple):
    """An annotated batch, ready to be appended to the draft."""

    payload: bytes
    records: int
    rejections: list[Rejection]
    size: int


def checked_text(text: object, text_key: str, max_length: int) -> str:
    """The text of a record, or a ValueError that says why it cannot be annotated."""
    if not isinstance(text, str):
        raise ValueError(f'no text under "{text_key}"; --text-key names the key to read')
    if len(text) > max_length:
        raise ValueError(
            f"{len(text):,} characters, past the pipeline's max_length of {max_length:,}; "
            "split the text"
        )
    return text
