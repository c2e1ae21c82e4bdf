"""How much a file may ask of the readers. Each is far above what annotated data needs."""

#: Characters in one text: the default of spaCy's `nlp.max_length`.
MAX_TEXT_LENGTH = 1_000_000
#: Levels of JSON, XML or brackets, and entities over one character.
MAX_NESTING = 100
#: Labels in one data set.
MAX_LABELS = 256
#: Bytes and files that come out of the archives of one data set, together.
MAX_UNPACKED_BYTES = 2**30
MAX_UNPACKED_FILES = 200_000
#: Archives inside one another. An INCEpTION project is a zip of zips.
MAX_ARCHIVE_NESTING = 3
