"""What spaCy sees: the pipe, span attributes, the tokenizer and the corpus reader."""
