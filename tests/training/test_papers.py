"""Each of the papers' experiments trains, saves, loads and finds nested entities."""

import json
from pathlib import Path

import pytest
import spacy

MODEL = "--components.nested_ner.model"
QUICK_JU = [
    *(f"{MODEL}.tok2vec.width", 64, "--training.dropout", 0.1),
    *("--training.optimizer.learn_rate.rate", 0.015),
]
NO_LISTS = [f"{MODEL}.tok2vec.gazetteers", "false"]
NO_GEONAMES = ["--initialize.components.nested_ner.gazetteers.geonames", "false"]


@pytest.fixture
def trained(cli, scores_of, sample, vectors):
    def trained(config, *overrides):
        options = ["--config", config, "--vectors", vectors, "--lang", "en"]
        cli("train", sample, "-o", "m", *options, "--training.max_epochs", 6, *overrides)
        return scores_of("m", sample / "dev.brackets")

    return trained


@pytest.mark.parametrize(
    "overrides",
    [
        [],
        [f"{MODEL}.carry", "entity_outputs"],
        [f"{MODEL}.carry", "inputs", f"{MODEL}.label_embeddings", "true"],
    ],
)
def test_ju(trained, overrides):
    scores = trained("ju2018", *QUICK_JU, *overrides)
    assert scores["f"] > 0.5 and scores["per_level"]["2"]["correct"] > 5


def test_ju_flat(trained):
    scores = trained("ju2018", *QUICK_JU, "--components.nested_ner.max_depth", 1)
    assert scores["outermost"]["f"] > 0.4 and scores["per_level"]["2"]["predicted"] == 0


@pytest.mark.parametrize(
    "overrides",
    [
        [],
        [
            f"{MODEL}.criterion",
            "isolated",
            f"{MODEL}.scheme",
            "BIO",
            f"{MODEL}.tok2vec.pos",
            "false",
        ],
    ],
)
def test_reimers(trained, overrides):
    scores = trained("reimers2014", *NO_LISTS, *NO_GEONAMES, *overrides)
    assert scores["germeval"]["outer"]["f"] > 0.3 and scores["germeval"]["inner"]["f"] > 0.2


def test_gazetteers_and_definitions_are_features_saved_with_the_pipeline(trained):
    Path("towns.txt").write_text("Qwx\nUpper Zzv\n")
    Path("definitions.tsv").write_text("Qwy\tcity\n")
    tables = [
        "--paths.gazetteers",
        json.dumps(["towns.txt"]),
        "--paths.wikipedia",
        "definitions.tsv",
    ]
    trained("reimers2014", *NO_GEONAMES, *tables, f"{MODEL}.tok2vec.wikipedia", "true")
    Path("towns.txt").unlink()
    Path("definitions.tsv").unlink()
    nlp = spacy.load("m/model-best")
    doc = nlp("Qwz Qwx Zzv Qwy Qwk")
    for token in doc:
        token.tag_ = "NNP"
    (rows,) = nlp.get_pipe("nested_ner").model.get_ref("tok2vec").predict([doc])
    assert [int((row != rows[0]).sum()) for row in rows] == [0, 1, 1, 24, 0]


def test_tuning_resumes_and_leaves_a_config_that_trains(cli, sample):
    optuna = pytest.importorskip("optuna")
    command = ["tune", sample, "-o", "t", "--random-trials", 2, "--training.max_steps", 12]
    cli(*command, "--trials", 2)
    assert "Trial 3 of 3" in cli(*command, "--trials", 3).err
    study = optuna.load_study(study_name="nested_ner", storage="sqlite:///t/trials.db")
    assert len({trial.params["training.dropout"] for trial in study.trials}) == 3
    best = spacy.util.load_config("t/best.cfg")
    assert best["training"]["dropout"] == study.best_params["training.dropout"]
    cli("train", sample, "-o", "m", "--config", "t/best.cfg")
    assert "other data or settings" in cli(*command, "--system.seed", 3, code=1).err
