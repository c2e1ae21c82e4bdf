"""Writes records."""

from collections import Counter
from pathlib import Path
from ..files import replacing
from .formats import jsonl


def write(records, path: Path, format=None, lang="en"):
    with replacing(path) as draft:
        jsonl.write(list(records), draft, lang, Counter())
