"""Damaged files give a sound reading or our own error. Set FUZZ_EXAMPLES for a long, fresh run."""

import io
import json
import os
import re
import tempfile
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_nested_ner.corpus.reading import read
from spacy_nested_ner.corpus.writing import write
from spacy_nested_ner.errors import DataError
from spacy_nested_ner.nesting.tree import in_order

SAMPLES = Path(__file__).parent / "samples"
EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 0))
fuzz = settings(max_examples=EXAMPLES or 20, derandomize=not EXAMPLES, deadline=None)

OURS = {
    "text": "😀 Bank of China",
    "spans": [{"start": 2, "end": 15, "label": "ORG", "score": 0.5, "columns": [0]}],
    "unannotated": [{"start": 0, "end": 1}],
    "annotated_labels": ["ORG"],
    "document": "d",
}
#: For each seed, its files. A damaged file is read with the others of its folder.
SEEDS = {
    "ours.jsonl": {"a.jsonl": json.dumps(OURS).encode()},
    "brackets": {"a.brackets": b"the [ORG Bank of [LOC China]] \\[1\\]\n[PER Li]\n"},
} | {
    path.name: {file.name: file.read_bytes() for file in sorted(path.glob("*")) or [path]}
    for path in sorted(SAMPLES.iterdir())
    if path.name != "expected.json"
}

SCRAPS = [*'\t\n\r []{}<>\\|;,"#&*_-²😀', "", "0", "-1", "9" * 30, "\\ud83d", "B-X", "null", "|t|"]
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 3, 10**400, 0.5, float("nan"), "", "x", "\ud83d", "😀"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["start", "end", "text", "labels"]), inner, max_size=3)
    ),
    max_leaves=4,
)


def read_soundly(files):
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        try:
            records = read(Path(folder, *files) if len(files) == 1 else Path(folder))
        except DataError as error:
            assert error.where.startswith(folder)
            return
        for record in records:
            assert record.entities == in_order(record.entities)
            for start, end, label in record.entities:
                assert 0 <= start < end <= len(record.text)
                assert label and record.text[start:end] == record.text[start:end].strip()
        write(records, Path(folder, "out.jsonl"))


def damage(draw, pieces, scraps):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(pieces)))
        pieces[start : start + draw(st.sampled_from([0, 1, 1, 2, 20]))] = [draw(scraps)]
    return b"".join(pieces)


@pytest.mark.parametrize("seed", SEEDS)
@fuzz
@given(data=st.data())
def test_damaged_text(seed, data):
    name = data.draw(st.sampled_from(list(SEEDS[seed])))
    pieces = re.findall(rb"(?s)[\w\x80-\xff]+|.", SEEDS[seed][name])
    scraps = st.sampled_from([scrap.encode() for scrap in SCRAPS]) | st.sampled_from(pieces[:200])
    read_soundly(SEEDS[seed] | {name: damage(data.draw, pieces, scraps)})


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if ".json" in seed])
@fuzz
@given(data=st.data())
def test_json_of_the_wrong_shape(seed, data):
    [content] = SEEDS[seed].values()
    rows = json.loads(
        content if seed.endswith(".json") else b"[%s]" % b",".join(content.splitlines())
    )
    found = list(places(rows))
    parent, key = found[data.draw(st.integers(0, len(found) - 1))]
    if data.draw(st.booleans()):
        parent[key] = data.draw(VALUES)
    else:
        del parent[key]
    read_soundly({"a.json": json.dumps(rows).encode()})


@fuzz
@given(data=st.data())
def test_damaged_zip(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in SEEDS["brat"].items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    pieces = [bytes([byte]) for byte in buffer.getvalue()]
    read_soundly({"a.zip": damage(data.draw, pieces, st.binary(min_size=1, max_size=1))})
