import json
import subprocess
import sys
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "corpus/samples"


def convert(*arguments, options=()):
    command = [sys.executable, *options, "-m", "spacy_nested_ner", "convert", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_an_export_becomes_jsonl_without_importing_spacy(tmp_path):
    result = convert(SAMPLES / "prodigy.jsonl", tmp_path / "a.jsonl", options=["-X", "importtime"])
    assert "Read prodigy. Texts: 2. Entities: 2." in result.stdout
    assert f"Left out rejected tasks: 1, first at {SAMPLES}/prodigy.jsonl:2" in result.stderr
    assert "thinc" not in result.stderr
    assert json.loads((tmp_path / "a.jsonl").read_bytes().splitlines()[0]) == {
        "text": "The University of Tromsø bought a boat.",
        "spans": [
            {"start": 4, "end": 24, "label": "ORG"},
            {"start": 18, "end": 24, "label": "LOC"},
        ],
    }


def test_to_names_the_format_and_losses_are_told(tmp_path):
    result = convert(SAMPLES / "doccano_label.jsonl", tmp_path / "a.txt", "--to", "brackets")
    assert "brackets cannot hold texts' other keys: 2" in result.stderr
    assert "the [ORG [LOC Zürich] Chess Circle] moved" in (tmp_path / "a.txt").read_text("utf-8")


def test_bad_input_is_a_message_and_writes_nothing(tmp_path):
    (data := tmp_path / "a.jsonl").write_text('{"text": "a", "spans": []}\n{"\\u001b[2J": 1}\n')
    result = convert(data, tmp_path / "b.jsonl")
    assert result.returncode == 1
    assert result.stderr.startswith(f'Error: {data}:2: "text" is missing')
    assert "\x1b" not in result.stderr
    assert "would replace the input" in convert(data, data).stderr
    assert list(tmp_path.iterdir()) == [data]
