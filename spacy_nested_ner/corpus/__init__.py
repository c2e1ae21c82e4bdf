"""Annotation formats and the named corpora."""
