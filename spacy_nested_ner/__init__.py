"""Nested named entities for spaCy. Entry points register everything, so nothing needs importing."""
