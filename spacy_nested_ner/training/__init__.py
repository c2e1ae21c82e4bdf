"""The training run, and the search for its settings."""
