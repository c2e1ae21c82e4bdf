"""The `nested-ner` command, one file per subcommand."""
