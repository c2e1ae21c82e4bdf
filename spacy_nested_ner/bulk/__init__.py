"""Annotating files of any size, on one process or many."""
