import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import spacy
from spacy.kb import InMemoryLookupKB
from spacy.tokens import Doc

from spacy_nested_ner.models import word_cache

TEXT = "She joined the Bank of China in Paris."


def scored(doc):
    group = doc.spans["sc"]
    return [
        (s.start, s.end, s.label_, p) for s, p in zip(group, group.attrs["scores"], strict=True)
    ]


def alike(first, second):
    return [e[:3] for e in first] == [e[:3] for e in second] and np.allclose(
        [e[3] for e in first], [e[3] for e in second], atol=1e-5
    )


@pytest.fixture(scope="module")
def texts(records):
    return [record.text for record in records[:150]]


def test_entities_come_outside_in_with_probabilities(nlp):
    doc = nlp(TEXT)
    group = doc.spans["sc"]
    expected = [("Bank of China", "ORG"), ("China", "LOC"), ("Paris", "LOC")]
    assert [(span.text, span.label_) for span in group] == expected
    assert all(0.4 <= score <= 1 for score in group.attrs["scores"])


def test_a_result_does_not_depend_on_its_batch(nlp, saved, texts):
    alone = spacy.load(saved)
    for text, doc in zip(texts, nlp.pipe(texts, batch_size=150), strict=True):
        assert alike(scored(doc), scored(alone(text)))


@pytest.mark.parametrize("text", ["", " ", "\n\t \r\n"])
def test_a_blank_text_gets_an_empty_group(nlp, text):
    assert len(nlp(text).spans["sc"]) == 0
    assert [len(doc.spans["sc"]) for doc in nlp.pipe([text, TEXT, text])] == [0, 3, 0]


@pytest.mark.parametrize(
    "odd", ["🎉👩‍👩‍👧", "مرحبا بالعالم", "中国银行在巴黎", "a\0b", "x" * 100_000], ids=range(5)
)
def test_odd_text(nlp, names, odd):
    assert "Paris" in names(nlp(f"{odd} . {TEXT}"))


def test_whitespace_tokens_change_nothing(nlp):
    doc = nlp("  She joined the  Bank of\nChina \n in Paris.\n")
    assert [span.text for span in doc.spans["sc"]] == ["Bank of\nChina", "China", "Paris"]


def test_settings_can_be_changed_at_load(saved, texts):
    def entities(**settings):
        nlp = spacy.load(saved, config={"components": {"nested_ner": settings}})
        return {(i, *e) for i, doc in enumerate(nlp.pipe(texts)) for e in scored(doc)}

    low, high = entities(threshold=0.05), entities(threshold=0.9)
    assert high == {entity for entity in low if entity[-1] >= 0.9} != low
    with pytest.raises(ValueError, match="threshold"):
        entities(threshold=40.0)


@pytest.mark.parametrize("max_depth", [1, 2])
def test_no_tree_is_taller_than_max_depth(saved, texts, max_depth):
    settings = {"max_depth": max_depth, "threshold": 0.02}
    nlp = spacy.load(saved, config={"components": {"nested_ner": settings}})
    depths = {span._.nested_depth for doc in nlp.pipe(texts) for span in doc.spans["sc"]}
    assert depths == set(range(max_depth))


@pytest.mark.parametrize(
    ("ents", "expected"),
    [(None, []), ("outermost", ["Bank of China", "Paris"]), ("innermost", ["China", "Paris"])],
)
def test_ents(saved, ents, expected):
    nlp = spacy.load(saved, config={"components.nested_ner.ents": ents})
    assert [span.text for span in nlp(TEXT).ents] == expected


def test_ents_feed_the_entity_linker(saved):
    nlp = spacy.load(saved, config={"components.nested_ner.ents": "innermost"})

    def knowledge(vocab):
        kb = InMemoryLookupKB(vocab, entity_vector_length=2)
        kb.add_entity("Q148", 1, [1, 0])
        kb.add_alias("China", ["Q148"], [1.0])
        return kb

    nlp.add_pipe("sentencizer")
    linker = nlp.add_pipe("entity_linker", config={"entity_vector_length": 2})
    linker.set_kb(knowledge)
    linker.initialize(lambda: [spacy.training.Example(nlp.make_doc(TEXT), nlp.make_doc(TEXT))])
    assert nlp(TEXT).ents[0].kb_id_ == "Q148"


def test_displacy_draws_the_spans(nlp):
    html = spacy.displacy.render(nlp(TEXT), style="span")
    assert (html.count("ORG"), html.count("LOC")) == (1, 2)


def test_a_full_cache_changes_no_result(nlp, saved, texts, monkeypatch):
    expected = [scored(doc) for doc in nlp.pipe(texts)]
    monkeypatch.setattr(word_cache, "_BYTES", 30_000)
    small = spacy.load(saved)
    with ThreadPoolExecutor(4) as threads:
        assert all(map(alike, map(scored, threads.map(small, texts)), expected))


def test_memory_zones(saved, nlp, found):
    zoned = spacy.load(saved)
    for text in ["Zorblat Quux joined the Bank of China.", TEXT] * 2:
        with zoned.memory_zone():
            assert found(zoned(text)) == found(nlp(text))
    assert found(zoned(TEXT)) == found(nlp(TEXT))


def test_a_doc_with_another_vocab(nlp, found):
    doc = Doc(spacy.blank("en").vocab, TEXT[:-1].split())
    assert found(nlp.get_pipe("nested_ner")(doc)) == found(nlp(TEXT))


def test_a_pipeline_can_be_pickled_for_spawned_workers(nlp, found):
    expected = found(nlp(TEXT))
    assert found(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected


def test_processes_after_torch_has_used_threads(saved):
    program = f"""
import spacy, torch
torch.set_num_threads(2)
torch.rand(2000, 2000).exp().sum()
nlp = spacy.load({str(saved)!r})
docs = nlp.pipe([{TEXT!r}] * 600, n_process=2, batch_size=300)
print({{doc.spans["sc"][1]._.nested_parent.text for doc in docs}})
"""
    env = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    output = subprocess.check_output([sys.executable, "-c", program], env=env, timeout=200)
    assert output.strip() == b"{'Bank of China'}"


def test_other_spacy_programs_import_little_of_ours():
    program = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "spacy_nested_ner.pipeline.factory" in modules
    assert not {"numba", "spacy_nested_ner.pipeline.pipe"} & set(modules)


def test_an_untrained_pipe_says_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("nested_ner")
    with pytest.raises(ValueError, match="no weights yet"):
        nlp(TEXT)


def test_spacy_starts_when_another_package_has_our_name():
    program = """
import spacy
spacy.Language.factory("nested_ner", func=lambda nlp, name: None)
print(spacy.blank("en")("It starts"))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "It starts\n" and "Another package" in result.stderr
