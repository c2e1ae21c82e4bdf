"""Gathers the subcommands and turns users' errors into messages."""

import logging
import sys

import typer
from confection import ConfigValidationError

from ..errors import NestedNerError
from ..terminal import printable
from . import annotate, convert, corpus, evaluate, inspect, package, train, tune, vectors, wikipedia
from .console import err

app = typer.Typer(
    name="nested-ner",
    help="Train, evaluate and run nested named entity recognition for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

# These two pass unknown options on as config overrides, as `spacy train` does.
_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}
app.command(context_settings=_OVERRIDES)(train.train)
app.command()(evaluate.evaluate)
app.command()(annotate.annotate)
app.command()(package.package)
app.command()(inspect.inspect)
app.command()(convert.convert)
app.command()(corpus.corpus)
app.command(context_settings=_OVERRIDES)(tune.tune)
app.command()(vectors.vectors)
app.command()(wikipedia.wikipedia)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        err.print(printable(record.getMessage()))


def main() -> None:
    log = logging.getLogger("spacy_nested_ner")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    try:
        app(prog_name="nested-ner")
    except (NestedNerError, OSError, ConfigValidationError) as error:
        err.print("Error:", "\n".join(map(printable, str(error).split("\n"))))
        sys.exit(1)
