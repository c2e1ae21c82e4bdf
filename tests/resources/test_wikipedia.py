"""The dump's markup, the noun rule and the table of definitions."""

import bz2
import io
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_nested_ner.errors import DataError
from spacy_nested_ner.resources.wikipedia import defining_noun, read_definitions
from spacy_nested_ner.resources.wikipedia_dump import read_articles


@pytest.mark.parametrize(
    ("parse", "noun"),
    [
        # A noun before the verb does not count, and a nearer one in the parse beats an earlier one.
        ("Stadt/NOUN/1 ist/AUX/1 Bayerns/NOUN/3 Hauptstadt/NOUN/1", "Hauptstadt"),
        ("Ann/PROPN/1 was/AUX/1 poet/NOUN/1 painter/NOUN/1", "poet"),
        ("Ann/PROPN/1 sang/VERB/1 Songs/NOUN/3 sold/VERB/3 copies/NOUN/3", None),
        ("Yahoo!/PROPN/0 It/PRON/2 is/AUX/2 company/NOUN/2", "company"),
        ("Lyon/PROPN/2 est/AUX/2/cop ville/NOUN/2 fleuve/NOUN/2", "ville"),
        ("List/NOUN/0 rivers/NOUN/0", None),
    ],
)
def test_the_noun_after_the_root_verb_that_is_nearest_to_it(parse, noun):
    words, pos, heads, deps = zip(*(f"{w}/dep".split("/")[:4] for w in parse.split()), strict=True)
    doc = Doc(Vocab(), list(words), pos=list(pos), heads=list(map(int, heads)), deps=list(deps))
    assert defining_noun(doc) == noun


def page(title, markup, extra="<ns>0</ns>"):
    text = f"<revision><text>{escape(markup)}</text></revision>"
    return f"<page><title>{title}</title>{extra}{text}</page>"


def test_only_the_prose_of_articles_is_read():
    pytest.importorskip("mwparserfromhell")
    markup = """{{Infobox Ort
| Name = {{lang|de|Kiel}}
}}
:''Zum Schiffsteil siehe anderswo.''
__NOTOC__
[[Datei:Kiel.jpg|mini|Der [[Hafen]]]]
{| class="wikitable"
| Zelle
|}
'''Kiel''' ({{IPA|ki:l}} (dänisch)) ist<ref>Quelle</ref> eine [[Großstadt|Stadt]]&nbsp;am<!-- x -->
[[Meer]].

Zweiter Absatz.
== Lage ==
[[Kategorie:Ort_in Holstein|Kiel]]"""
    pages = [
        page("Kiel (Stadt)", markup),
        page("Kyl", "#REDIRECT [[Kiel]]", '<ns>0</ns><redirect title="Kiel"/>'),
        page("Diskussion:Kiel", "Das ist ein Streit.", "<ns>1</ns>"),
        page("Kiel", "Kiel steht für Dinge. {{Begriffsklärung}}"),
        page("Leer", ""),
    ]
    xml = (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{"".join(pages)}</mediawiki>'
    )
    (article,) = read_articles(io.BytesIO(xml.encode()), Path("dump.xml"))
    assert article == ("Kiel (Stadt)", "Kiel ist eine Stadt am Meer.", ["Ort in Holstein"])
    assert article.name == "Kiel"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.xml", b"<mediawiki>\n<page>\n</mediawiki>", "d.xml:3: This is not well-formed"),
        ("d.xml", b"", "d.xml:1: This is not well-formed"),
        ("d.xml", b"<html></html>", "not a MediaWiki dump"),
        ("d.xml", b'<!DOCTYPE m [<!ENTITY a "b">]><mediawiki/>', "declares entities"),
        ("d.bz2", bz2.compress(b"<mediawiki></mediawiki>")[:-9], "cannot be unpacked"),
        ("d.bz2", b"<mediawiki></mediawiki>", "cannot be unpacked"),
    ],
)
def test_a_damaged_dump(name, content, message):
    with pytest.raises(DataError, match=message):
        list(read_articles(io.BytesIO(content), Path(name)))


def test_the_table_of_definitions(tmp_path):
    table = tmp_path / "definitions.tsv"
    table.write_bytes("\ufeffKöln\tStadt\r\n\r\nAda Lovelace\tMathematikerin\r\n".encode())
    expected = {"Köln": "Stadt", "Ada Lovelace": "Mathematikerin"}
    assert read_definitions(str(table)) == read_definitions(str(tmp_path)) == expected
    assert read_definitions() == {}
    table.write_text("Kiel\tStadt\nBonn Stadt\n")
    with pytest.raises(DataError, match=r"definitions.tsv:2: Expected a title, a tab"):
        read_definitions(str(table))
