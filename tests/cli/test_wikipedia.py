"""`nested-ner wikipedia`, from a small dump to the tables that a config reads."""

import bz2
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
import spacy

from spacy_nested_ner.cli.app import app
from spacy_nested_ner.errors import NestedNerError
from spacy_nested_ner.resources.gazetteers import read_gazetteers
from spacy_nested_ner.resources.wikipedia import read_definitions

pytest.importorskip("mwparserfromhell")

PAGES = {
    "Ada Lovelace": "'''Ada Lovelace''' (1815) was an English [[mathematician]]. She wrote notes."
    "\n[[Category:1815 births]]",
    "Paris (Texas)": "'''Paris''' is a city in Lamar County.\n[[Category:Cities in Texas|Paris]]",
    "Clara Schumann": "[[Kategorie:Pianist]] [[Kategorie:Frau]]",
    "Kiel": "[[Kategorie:Ort in Schleswig-Holstein]]",
    "Suffrage": "[[Kategorie:Frauenbewegung]] [[Category:1990 animal births]]",
}


@pytest.fixture(autouse=True)
def dump(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pages = "".join(
        f"<page><title>{title}</title><revision><text>{escape(text)}</text></revision></page>"
        for title, text in PAGES.items()
    )
    Path("dump.xml.bz2").write_bytes(bz2.compress(f"<mediawiki>{pages}</mediawiki>".encode()))


def wikipedia(parser):
    app(["wikipedia", "dump.xml.bz2", "wiki", "--parser", parser], standalone_mode=False)


def test_gazetteers_come_from_german_and_english_categories(capsys):
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    rules = nlp.add_pipe("attribute_ruler")
    rules.add([[{}]], {"POS": "X", "DEP": "ROOT"})
    nlp.to_disk("rules")
    wikipedia("rules")
    assert read_gazetteers(geonames=False, paths=["wiki/gazetteers"]) == {
        "persons": ["Ada Lovelace", "Clara Schumann"],
        "places": ["Kiel", "Paris"],
    }
    assert "5 articles, 0 definitions, 2 persons, 2 places" in capsys.readouterr().out


@pytest.mark.skipif(not spacy.util.is_package("en_core_web_md"), reason="needs a trained parser")
def test_definitions_with_a_trained_parser():
    wikipedia("en_core_web_md")
    assert read_definitions("wiki") == {"Ada Lovelace": "mathematician", "Paris (Texas)": "city"}


def test_a_pipeline_that_does_not_parse_is_refused():
    spacy.blank("en").to_disk("blank")
    with pytest.raises(NestedNerError, match="must parse"):
        wikipedia("blank")
    assert not Path("wiki").exists()
