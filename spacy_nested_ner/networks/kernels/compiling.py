"""How every kernel is compiled."""

import logging
from collections.abc import Callable
from typing import Any

import numba
from numba.core import event

_log = logging.getLogger("spacy_nested_ner")

# NaN and infinity keep their meaning, so that a diverging loss is still noticed.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
}


def kernel(function: Callable[..., Any]) -> Any:
    """Compile on the first call, and keep the machine code on disk for later processes."""
    try:
        return numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written.
        return numba.njit(**_OPTIONS)(function)


class _Notice(event.Listener):
    """Explains the pause. Numba sends no event for code that it finds on disk."""

    is_given = False

    def on_start(self, started: Any) -> None:
        if not self.is_given and started.data["dispatcher"].__module__.startswith(__package__):
            self.is_given = True
            _log.info("Compiling for this machine. That takes up to a minute, the first time only.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Notice())
