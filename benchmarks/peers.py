"""Train spaCy's `spancat` or flat `ner` fairly on a corpus that `nested-ner corpus` made.

    python benchmarks/peers.py spancat corpus/genia training/genia/spancat

The peer gets our tokenizer, spaCy's efficiency config and n-grams that reach nearly every
entity, and trains until dev stops improving. Further arguments go to `spacy train`.
"""

import json
import sys
import time
from pathlib import Path

import spacy
import srsly
from spacy.cli._util import parse_config_overrides
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.tokens import DocBin

LONGEST_NGRAM = {"genia": 8, "germeval": 5, "litbank": 12}


def write_docs(nlp, source, target):
    docs = DocBin()
    for record in srsly.read_jsonl(source):
        doc = nlp.make_doc(record["text"])
        spans = [doc.char_span(s["start"], s["end"], s["label"]) for s in record["spans"]]
        doc.spans["sc"] = [span for span in spans if span is not None]
        doc.ents = spacy.util.filter_spans(doc.spans["sc"])
        docs.add(doc)
    docs.to_disk(target)


def main(peer, corpus, output, *overrides):
    corpus, output = Path(corpus), Path(output)
    about = srsly.read_json(corpus / "corpus.json")
    config = init_config(lang=about["lang"], pipeline=[peer], optimize="efficiency")
    config["nlp"]["batch_size"] = 64
    if about["grain"]:
        tokenizer = {"@tokenizers": "spacy_nested_ner.Tokenizer.v1", "grain": about["grain"]}
        config["nlp"]["tokenizer"] = tokenizer
    if peer == "spancat":
        sizes = list(range(1, LONGEST_NGRAM[about["name"]] + 1))
        config["components"]["spancat"]["suggester"]["sizes"] = sizes
    output.mkdir(parents=True, exist_ok=True)
    nlp = spacy.util.load_model_from_config(config)
    for split in ("train", "dev"):
        config["paths"][split] = str(output / f"{split}.spacy")
        write_docs(nlp, corpus / f"{split}.jsonl", config["paths"][split])
    config.to_disk(output / "config.cfg")
    started = time.process_time()
    train(output / "config.cfg", output, overrides=parse_config_overrides(list(overrides)))
    (output / "time.json").write_text(json.dumps({"cpu_seconds": time.process_time() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
