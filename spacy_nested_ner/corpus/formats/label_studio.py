"""Label Studio: its JSON and JSON-MIN exports, and pre-annotations to import."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import DataError
from ...nesting.record import Record
from ...nesting.tree import Entity
from ..counting import by_quotes, fitting
from ..source import Source
from . import jsonl, label_studio_tasks
from .json_items import Item, first_object
from .label_studio_tasks import OUR_MODEL, Task

_ADDRESS = re.compile(r"(\w+://|/data/)\S+")


def recognises(data: dict[str, Any]) -> bool:
    if isinstance(data.get("data"), dict) and "text" not in data:
        return True
    regions = map(first_object, data.values())
    return "annotation_id" in data or any("start" in r and "labels" in r for r in regions)


def read(items: Sequence[Item], source: Source) -> Iterator[Record]:
    tasks = list(label_studio_tasks.tasks(items, source))
    # The export does not say which field was annotated. A task without regions follows the rest.
    fields = [_quoted_fields(task) for task in tasks]
    usual = Counter(key for found in fields for keys in found.values() for key in keys)
    for task, found in zip(tasks, fields, strict=True):
        regions: dict[str, list[Item]] = defaultdict(list)
        for target, values in (task.regions or {"": []}).items():
            regions[_field(task, target, found.get(target), usual)] += values
        for key, values in regions.items():
            yield _record(task, key, values)


def _quoted_fields(task: Task) -> dict[str, list[str]]:
    """For each target, the fields that have its regions' text at their offsets."""
    return {
        target: [key for key, text in task.texts.items() if fitting(text, quotes)]
        for target, values in task.regions.items()
        if (quotes := jsonl.quoted(values))
    }


def _field(task: Task, target: str, fit: list[str] | None, usual: Counter[str]) -> str:
    def rank(key: str) -> tuple[bool, int, bool]:
        return key == target, usual[key], key == "text"

    keys = sorted(fit or task.texts, key=rank, reverse=True)
    if not keys or (not fit and len(keys) > 1 and rank(keys[0]) == rank(keys[1])):
        cause = (
            "No field has the regions' text at their offsets, so nothing"
            if fit == []
            else "Nothing"
        )
        raise DataError(
            task.where,
            f"{cause} shows which field was annotated; those with text are: "
            f'{", ".join(keys)[:200] or "none"}. Check the offsets, or rename the field to "text".',
        )
    return keys[0]


def _record(task: Task, key: str, values: list[Item]) -> Record:
    text, quotes = task.texts[key], jsonl.quoted(values)
    if _ADDRESS.fullmatch(text) and values and not (quotes and fitting(text, quotes)):
        raise DataError(
            task.where,
            f'"{key}" holds the address of the text, not the text. Put the text in its place.',
        )
    meta = {name: value for name, value in task.data.items() if name != key}
    record = Record(text, where=task.where, annotated=task.annotated, meta=meta)
    convert = by_quotes(text, quotes)
    for value in values:
        for label in value.each("labels", str) or [""]:
            entity = Entity(convert(value.offset("start")), convert(value.offset("end")), label)
            record.entities.append(entity)
            if (score := value.number("score")) is not None:
                record.scores[entity] = score
    return record


def write(records: Sequence[Record], path: Path, lang: str, lost: Counter[str]) -> None:
    tasks = (json.dumps(_task(record), ensure_ascii=False) for record in records)
    jsonl.dump(iter(["[\n", ",\n".join(tasks), "\n]\n"]), path)


def _task(record: Record) -> dict[str, Any]:
    """For a project whose `Labels` tag is named "label", and its `Text` tag "text"."""
    results = []
    for number, entity in enumerate(record.entities, 1):
        start, end, label = entity
        value = {"start": start, "end": end, "text": record.text[start:end], "labels": [label]}
        result = {"id": f"e{number}", "from_name": "label", "to_name": "text", "type": "labels"}
        score = {"score": record.scores[entity]} if entity in record.scores else {}
        results.append({**result, "value": value, **score})
    predictions = [{"model_version": OUR_MODEL, "result": results}] if record.annotated else []
    return {"data": record.meta | {"text": record.text}, "predictions": predictions}
