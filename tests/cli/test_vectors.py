"""`nested-ner vectors`, on a small text with two topics."""

import json
import random
from pathlib import Path

import pytest
import spacy

from spacy_nested_ner.cli.app import app
from spacy_nested_ner.errors import NestedNerError

pytest.importorskip("gensim")


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("Café in München, 1984\n" * 5, encoding="utf-8")
    Path("texts/b.jsonl").write_text(json.dumps({"text": "IL-2 binds\nIL-4 " * 5 + "once"}))


def vectors(*options, text="texts", output="out"):
    app(["vectors", text, output, "--lang", "de", "--width", "8", *options], standalone_mode=False)
    return spacy.load(output).vocab


def words(vocab):
    return {vocab.strings[key] for key in vocab.vectors}


def test_words_are_normalised_and_split_by_the_grain():
    vocab = vectors()
    assert words(vocab) == {"cafe", "in", "münchen", ",", "0", "il-0", "binds"}
    assert vocab.vectors.shape == (7, 8)
    assert vocab["münchen"].vector.any()
    finer = vectors("--grain", "punctuation", "--min-count", "1", output="finer")
    assert words(finer) - words(vocab) == {"il", "-", "once"}
    assert not Path("out/tokens.txt").exists()


def test_words_of_one_topic_come_out_alike_and_a_seed_repeats():
    choose = random.Random(0).choices
    topics = [[topic + letter for letter in "abcdefghij"] for topic in ("cat", "car")]
    Path("t.txt").write_text("\n".join(" ".join(choose(t, k=10)) for t in topics * 500))
    vocab = vectors("--epochs", "10", text="t.txt")
    assert vocab["cata"].similarity(vocab["catb"]) > vocab["cata"].similarity(vocab["cara"]) + 0.3
    again = vectors("--epochs", "10", "--overwrite", text="t.txt")
    assert (again.vectors.data == vocab.vectors.data).all()


def test_refusals_leave_an_earlier_result_whole():
    before = words(vectors())
    Path("bad.jsonl").write_text('{"text": "fine"}\n{"txt": "no"}\n')
    Path("notes").mkdir()
    Path("notes/mine.md").touch()
    for options, paths, message in [
        ([], {}, "pass --overwrite"),
        (["--overwrite"], {"output": "notes"}, "holds something else"),
        (["--overwrite"], {"output": "."}, "holds the input"),
        (["--overwrite"], {"text": "bad.jsonl"}, "bad.jsonl:2: no text"),
        (["--overwrite", "--min-count", "99"], {}, "lower --min-count"),
        (["--overwrite", "--grain", "fine"], {}, "Choose from: punctuation"),
        (["--overwrite", "--lang", "klingon"], {}, "no language"),
    ]:
        with pytest.raises(NestedNerError, match=message):
            vectors(*options, **paths)
    assert words(spacy.load("out").vocab) == before
    assert {path.name for path in Path().iterdir()} == {"texts", "out", "bad.jsonl", "notes"}
