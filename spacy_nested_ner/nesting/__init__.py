"""Entities, their tree, their levels and their tags, in plain Python and NumPy."""
