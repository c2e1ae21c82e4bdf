"""Gathers the subcommands and turns users' errors into messages."""

import sys

import typer

from ..errors import NestedNerError
from .console import err, printable

app = typer.Typer(
    name="nested-ner",
    help="Train, evaluate and run nested named entity recognition for spaCy.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def main() -> None:
    try:
        app(prog_name="nested-ner")
    except (NestedNerError, OSError) as error:
        err.print("Error:", "\n".join(map(printable, str(error).split("\n"))))
        sys.exit(1)
