"""The errors that a user can mend, which the command line prints without a traceback."""

import importlib
import math
from numbers import Real
from types import ModuleType


class NestedNerError(ValueError):
    """Says what is wrong, where, and what to do."""


class DataError(NestedNerError):
    """A fault in a user's data. `where` is a file and line, such as `train.jsonl:12`."""

    def __init__(self, where: str, problem: str) -> None:
        super().__init__(where, problem)
        self.where = where
        self.problem = problem

    def __str__(self) -> str:
        return f"{self.where}: {self.problem}"


class DivergedError(NestedNerError):
    """Training met a loss that is not finite."""


def check_range(setting: str, value: object, least: float, most: float = math.inf) -> None:
    """spaCy's check of a config lets a number in quotes through, still as a string."""
    if not (isinstance(value, Real) and least <= float(value) <= most):
        bounds = f"from {least} to {most}" if most < math.inf else f"of {least} or more"
        raise NestedNerError(f"{setting} is {value!r}. Make it a number {bounds}.")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise NestedNerError(
            f'This needs {error.name}. Install it with: pip install "spacy-nested-ner[{extra}]"'
        ) from error
