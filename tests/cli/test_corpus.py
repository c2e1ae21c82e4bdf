import hashlib
import json
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pooch
import pytest
from typer.testing import CliRunner

from spacy_nested_ner.cli.app import app
from spacy_nested_ner.corpus.named import catalogue, genia, loaders
from spacy_nested_ner.corpus.reading import read
from spacy_nested_ner.errors import NestedNerError

ACE = Path(__file__).parents[1] / "corpus/samples/ace2005"
SPLITS = ("train", "dev", "test")
SENTENCE = (
    '<sentence>The <cons sem="G#other_name"><cons sem="G#DNA_domain_or_region">'
    '<cons sem="G#protein_molecule">IL-2</cons> gene</cons> locus</cons> and '
    '<cons sem="(AND G#cell_type G#cell_type)">B and T cells</cons>.</sentence>'
)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """The address of the folder `served`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


@pytest.fixture
def expect(monkeypatch):
    """Give a corpus the counts of the small stand-in that a test makes."""

    def expect(name, **counts):
        monkeypatch.setitem(
            catalogue.CORPORA, name, replace(catalogue.CORPORA[name], counts=counts)
        )

    return expect


def put(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content, encoding="utf-8")


def corpus(name, *options):
    result = CliRunner().invoke(app, ["corpus", name, "out", *options], catch_exceptions=False)
    return " ".join(result.output.split())


def as_brackets(split):
    CliRunner().invoke(app, ["convert", f"out/{split}.jsonl", "a.brackets"], catch_exceptions=False)
    return Path("a.brackets").read_text("utf-8").splitlines()


@pytest.fixture
def small_genia(server, monkeypatch):
    put("x/GENIA/GENIAcorpus3.02.xml", f"<set><article>{SENTENCE * 100}</article></set>")
    archive = Path(shutil.make_archive("served/genia", "gztar", "x"))
    monkeypatch.setattr(genia, "URL", f"{server}/{archive.name}")
    monkeypatch.setattr(genia, "CHECKSUM", hashlib.sha256(archive.read_bytes()).hexdigest())
    return archive


def test_the_sample_needs_no_source():
    corpus("sample", "--source=")
    assert len(read(Path("out"))) >= 500
    assert json.loads(Path("out/corpus.json").read_text())["lang"] == "en"


def test_genia_is_downloaded_once_and_split(small_genia, expect):
    expect("genia", entities={"train": 243, "dev": 27, "test": 30})
    assert "train 81 243 dev 9 27 test 10 30" in corpus("genia")
    assert (
        as_brackets("test")[0]
        == "The [DNA [protein IL-2] gene] locus and [cell_type B and T cells]."
    )
    assert json.loads(Path("out/corpus.json").read_text())["grain"] == "punctuation"
    small_genia.unlink()
    assert "train 81" in corpus("genia")


def test_a_bad_download_or_count_writes_nothing(small_genia):
    with pytest.raises(NestedNerError, match="train has 81 sentences instead of 15,022"):
        corpus("genia", "--source", "served")
    small_genia.write_bytes(b"tampered")
    with pytest.raises(NestedNerError, match=r"does not match the known hash[^$]*--source"):
        corpus("genia")
    small_genia.unlink()
    with pytest.raises(NestedNerError, match=r"Could not download.*404"):
        corpus("genia")
    assert not Path("out").exists()


def test_germeval_keeps_its_columns(expect):
    expect("germeval", outer={"train": 1}, inner={"train": 1})
    for split in SPLITS:
        put(f"src/NER-de-{split}.tsv", "#\turl\t\n1\tFC\tB-ORG\tO\n2\tKöln\tI-ORG\tB-LOC\n")
    corpus("germeval", "--source", "src")
    assert list(read(Path("out/dev.jsonl"))[0].columns.values()) == [(0,), (1,)]


def test_litbank_is_downloaded_by_its_lists(server, expect, monkeypatch):
    expect("litbank")
    monkeypatch.setattr(loaders, "LITBANK_URL", server)
    monkeypatch.setattr(loaders, "LITBANK_SPLIT_URL", server)
    for split in SPLITS:
        put(f"served/{split}.ids", f"{split}_brat.tsv\n")
        put(f"served/{split}_brat.tsv", f"his\tO\tB-PER\t\n{split}\tB-VEH\tI-PER\t\n")
    corpus("litbank")
    assert as_brackets("dev") == ["[PER his [VEH dev]]"]


def test_jnlpba_is_cut_into_sentences_outside_entities(server, expect, monkeypatch):
    expect("jnlpba", sentences={"train": 27, "dev": 3, "test": 1})
    put("x/j/original-data/test/Genia4EReval1.iob2", "p53\tB-protein\n")
    for number in range(10):
        put(
            f"x/j/standoff/train/{number}.txt",
            "A title\nCells, e.g. Lk. 5 cells, grew. p53 fell.\n",
        )
        put(f"x/j/standoff/train/{number}.ann", "T1\tcell_line 20 31\tLk. 5 cells\n")
    shutil.make_archive("served/j", "gztar", "x")
    monkeypatch.setattr(loaders, "JNLPBA_URL", f"{server}/j.tar.gz")
    corpus("jnlpba")
    assert as_brackets("dev") == [
        "A title",
        "Cells, e.g. [cell_line Lk. 5 cells], grew.",
        "p53 fell.",
    ]
    assert json.loads(Path("out/corpus.json").read_text())["max_depth"] == 1


def test_ace_reads_the_users_folder_and_warns_of_a_part():
    shutil.copytree(ACE, "ldc/data/English/nw/adj")
    for split in SPLITS:
        put(f"ldc/{split}.txt", "nw/adj/XYZ_ENG_20030412.0007" if split == "test" else "nw/adj/x")
    assert "test has 1 documents instead of 51" in corpus("ace2005", "--source", "ldc")
    assert as_brackets("test") == [
        r"On Friday [PER the mayor of\n[GPE Västerås]] ordered sand &amp; gravel from "
        "[ORG Tidewell Co].",
        r"Later\n[PER she] praised [ORG the band Go! Snow Patrols of [GPE Luleå]].",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ace2005"], "licensed"),
        (["conll"], "Choose from: sample, genia"),
        (["genia", "--source", "."], "GENIAcorpus3.02.xml is not here"),
        (["genia", "--source", "nowhere"], "no such folder"),
    ],
)
def test_what_cannot_be_had_is_explained(arguments, message):
    with pytest.raises(NestedNerError, match=message):
        corpus(*arguments)
