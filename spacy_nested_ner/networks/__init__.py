"""Torch modules and compiled kernels, which know nothing of spaCy."""
