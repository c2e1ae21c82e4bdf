from collections import Counter

import pytest

from spacy_nested_ner.corpus.reading import read
from spacy_nested_ner.errors import DataError
from spacy_nested_ner.nesting.record import Record
from spacy_nested_ner.nesting.tree import Entity

CLEAN = "Bank\tB-ORG\tO\nof\tI-ORG\tO\nChina\tI-ORG\tB-LOC\n\n#\tO\tO\n1\tO\tO\n"
BANK, CHINA = Entity(0, 13, "ORG"), Entity(8, 13, "LOC")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\t", "  "),
        CLEAN.replace("\t", ";").replace("\n\n", "\n;;\n"),
        CLEAN.replace("\t", ",").replace("Bank", '"Bank"'),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("B-", "b-").replace("I-", "i-"),
        CLEAN.replace("I-ORG\tB-LOC", "L-ORG\tU-LOC"),
        CLEAN.replace("ORG\tB", "ORG|B").replace("\tO\n", "\n"),
        CLEAN.replace("\n", "\r"),
        "B-ORG\tO\tBank\nI-ORG\tO\tof\nI-ORG\tB-LOC\tChina\n\nO\tO\t#\nO\tO\t1\n",
        "# source: a newspaper\n" + CLEAN,
        "1\tBank\tB-ORG\tO\n\n2\tof\tI-ORG\tO\n3\tChina\tI-ORG\tB-LOC\n1\t#\tO\tO\n2\t1\tO\tO",
    ],
)
def test_the_ways_to_save_one_file(content, save):
    assert read(save("a.txt", content)) == [
        Record("Bank of China", [BANK, CHINA], columns={BANK: (0,), CHINA: (1,)}),
        Record("# 1"),
    ]


def test_headings_are_counted(save):
    left_out = Counter()
    records = read(save("a.tsv", "My corpus\n\ntoken\touter\tinner\n" + CLEAN), None, left_out)
    assert records == read(save("b.tsv", CLEAN))
    assert left_out == {"heading lines": 2}


def test_an_entity_in_both_columns_keeps_both(save):
    [record] = read(save("a.tsv", "Bonn\tB-LOC\tB-LOC\n"))
    assert record.columns == {Entity(0, 4, "LOC"): (0, 1)}


def test_docstart_groups_sentences(save):
    records = read(save("a.conll", "-DOCSTART- O\n\na O\n\nb O\n\n-DOCSTART- O\n\nc O\n"))
    assert records[0].document == records[1].document != records[2].document


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("of\tI-ORG", "of\tI_ORG", "a.tsv:2: 'I_ORG' is not a tag"),
        ("Bank\tB-ORG", "Bank\tORG", "a.tsv:1: 'ORG' is not a tag"),
        ("of\tI-ORG\tO", "of\tI-ORG", "a.tsv:2: This line has 2 columns where the others have 3"),
        ("of\t", "\t", "a.tsv:2: This line has no token"),
        ("of\t", "\nof\t", "a.tsv:3: This sentence begins inside the ORG entity"),
    ],
)
def test_a_bad_row_is_named(old, new, message, save):
    with pytest.raises(DataError, match=message):
        read(save("a.tsv", CLEAN.replace(old, new)))
