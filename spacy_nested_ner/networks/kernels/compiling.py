"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any

import numba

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
