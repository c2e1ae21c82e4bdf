"""A training logger that shows the time left."""

import sys
import time
from collections.abc import Callable
from typing import IO, Any

from spacy.language import Language
from spacy.util import registry
from tqdm import tqdm


@registry.loggers("spacy_nested_ner.Logger.v1")
def create_logger() -> Callable[..., tuple[Callable[[Any], None], Callable[[], None]]]:
    """A bar on a terminal, and everywhere a line for each evaluation."""

    def start(
        nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr
    ) -> tuple[Callable[[Any], None], Callable[[], None]]:
        total, started = nlp.config["training"]["max_steps"], time.monotonic()
        bar = tqdm(total=total or None, unit=" steps", file=stderr, disable=None, leave=False)
        steps = since_line = 0
        stdout.write("   Step  Epoch      Loss  Dev score  Time left\n")

        def log(info: dict[str, Any] | None) -> None:
            nonlocal steps, since_line
            steps, since_line = steps + 1, since_line + 1
            bar.update()
            if info is None or steps == 1:
                return
            done = info["step"] + 1
            bar.update(done - bar.n)
            left = (time.monotonic() - started) / steps * max(total - done, 0)
            loss, since_line = sum(info["losses"].values()) / since_line, 0
            bar.write(
                f"{done:7,}{info['epoch'] + 1:7}{loss:10.3f}{100 * info['score']:11.2f}"
                f"{tqdm.format_interval(left):>11}",
                file=stdout,
            )
            stdout.flush()

        return log, bar.close

    return start
