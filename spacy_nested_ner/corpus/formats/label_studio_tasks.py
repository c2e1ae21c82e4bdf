"""Picks, for each task of a Label Studio file, the one annotation that counts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ..source import Source
from .json_items import Item, first_object

#: The `model_version` of the pre-annotations that we write.
OUR_MODEL = "spacy-nested-ner"
_BOOKKEEPING = frozenset(
    {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}
)
_SUPERSEDED = "annotations of tasks that have a newer or a ground-truth one"


class Task(NamedTuple):
    data: dict[str, Any]
    where: str
    annotated: bool
    #: The labelled regions' `value` objects, by the name of the tag that showed their text.
    regions: dict[str, list[Item]]

    @property
    def texts(self) -> dict[str, str]:
        return {key: value for key, value in self.data.items() if isinstance(value, str)}


def tasks(items: Sequence[Item], source: Source) -> Iterator[Task]:
    if any(isinstance(item.data.get("data"), dict) for item in items):
        return (_full_task(item, source) for item in items)
    rows: dict[object, list[Item]] = defaultdict(list)
    for index, item in enumerate(items):
        rows[str(item.data.get("id", f"row {index}"))].append(item)
    return (_flat_task(versions, source) for versions in rows.values())


def _full_task(item: Item, source: Source) -> Task:
    data = item.required("data", dict)
    kept = []
    for annotation in item.children("annotations") + item.children("completions"):
        if annotation.data.get("was_cancelled") or annotation.data.get("skipped"):
            source.omit("cancelled annotations", item.where)
        else:
            kept.append(annotation)
    predictions = item.optional("predictions", list) or []
    # An export always has `annotations`, so its predictions never pass for gold.
    is_export = "annotations" in item.data or "completions" in item.data
    if not is_export and first_object(predictions).get("model_version") == OUR_MODEL:
        kept = item.children("predictions")[:1]
    elif predictions and not kept:
        source.omit("predictions for tasks that nobody annotated", item.where)
    if not kept:
        return Task(data, item.where, False, {})

    regions: dict[str, list[Item]] = defaultdict(list)
    # The list is oldest first, which decides when the dates are missing.
    for result in _best(kept[::-1], source).children("result"):
        value = result.optional("value", dict) or {}
        kind = str(result.data.get("type", "labels")).lower()
        if kind == "labels":
            value = result.required("value", dict) | {"score": result.data.get("score")}
            regions[str(result.data.get("to_name"))].append(Item(value, item.where))
        elif "start" in value:
            source.omit(f"regions of the type {kind[:40]!r}", item.where)
    return Task(data, item.where, True, regions)


def _flat_task(rows: list[Item], source: Source) -> Task:
    """JSON-MIN has a row for each annotation, with a list under the name of each control."""
    row = _best(rows, source)
    controls = [key for key, value in row.data.items() if "start" in first_object(value)]
    regions = {
        key: row.children(key) for key in controls if "labels" in first_object(row.data[key])
    }
    data = {k: v for k, v in row.data.items() if k not in _BOOKKEEPING and k not in controls}
    annotated = bool(regions) or row.data.get("annotation_id", True) not in (None, "")
    return Task(data, row.where, annotated, regions)


def _best(annotations: list[Item], source: Source) -> Item:
    for other in annotations[1:]:
        source.omit(_SUPERSEDED, other.where)
    return max(
        annotations,
        key=lambda a: (bool(a.data.get("ground_truth")), str(a.data.get("created_at") or "")),
    )
