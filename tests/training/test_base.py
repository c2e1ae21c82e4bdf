from pathlib import Path

import spacy

from spacy_nested_ner.corpus.writing import write
from spacy_nested_ner.nesting.record import Record
from spacy_nested_ner.nesting.tree import Entity


def test_a_new_label_and_new_words_leave_the_old(cli, scores_of, saved, records, sample):
    rows = [
        Record(
            f"{record.text} Zorblat said so.",
            [Entity(len(record.text) + 1, len(record.text) + 8, "ALIEN")],
        )
        for record in records[:300]
    ]
    write(rows, Path("new.jsonl"))
    printed = cli("train", "new.jsonl", "-o", "m", "--base", saved, "--training.max_steps", 200)
    assert "The data has no FAC, LOC, ORG, PER" in printed.err
    test = sample / "test.brackets"
    assert scores_of("m", test)["f"] > scores_of(saved, test)["f"] - 0.04
    doc = spacy.load("m/model-best")("She left Paris. Zorblat said so.")
    assert [span.label_ for span in doc.spans["sc"]] == ["LOC", "ALIEN"]


def test_adding_the_pipe_to_a_trained_pipeline_leaves_its_others(cli, scores_of, vectors, sample):
    cli(
        "train",
        sample,
        "-o",
        "m",
        "--base",
        vectors,
        "--config",
        "vectors",
        "--training.max_steps",
        200,
    )
    before, after = spacy.load(vectors), spacy.load("m/model-best")
    assert after.pipe_names == ["tok2vec", "tagger", "nested_ner"]
    for name in before.pipe_names:
        assert after.get_pipe(name).model.to_bytes() == before.get_pipe(name).model.to_bytes()
    assert scores_of("m", sample / "dev.brackets")["f"] > 0.4


def test_what_a_base_would_ignore_is_refused(cli, saved, sample, vectors):
    command = "train", sample, "-o", "m", "--base", saved
    assert "own vectors" in cli(*command, "--vectors", vectors, code=1).err
    assert "cannot be set" in cli(*command, "--components.nested_ner.max_depth", 1, code=1).err
