"""Keeping torch to one thread while our small networks run."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """Their operations are too short to gain from threads, which wait for each other by spinning.
    On a machine with other work to do, that makes training several times slower.
    """
    before = torch.get_num_threads()
    if before == 1:
        yield
        return
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
