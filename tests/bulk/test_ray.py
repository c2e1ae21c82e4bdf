import os
import signal
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.mark.skipif(not find_spec("ray"), reason="needs the extra `ray`")
def test_a_killed_ray_worker_loses_and_doubles_nothing(start, annotate, many_records):
    command = start("many.jsonl", "out.jsonl", "--ray", "--processes", "2")
    command.pause_midway()
    # That is the process which would call out to the cloud's metadata addresses.
    assert not command.processes("dashboard.py")
    workers = command.processes("ray::MapWorker")
    assert len(workers) == 2
    os.kill(workers[0], signal.SIGKILL)
    assert command.carry_on()[0] == 3
    command.wait_until(lambda: not command.processes())
    annotate("many.jsonl", "plain.jsonl")
    assert Path("out.jsonl").read_bytes() == Path("plain.jsonl").read_bytes()
    assert Path("out.jsonl.rejected").read_bytes() == Path("plain.jsonl.rejected").read_bytes()
