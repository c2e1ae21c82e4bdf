"""The corpora that `nested-ner corpus` knows by name."""
