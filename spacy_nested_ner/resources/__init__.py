"""Word vectors, gazetteers and Wikipedia tables for models to draw on."""
