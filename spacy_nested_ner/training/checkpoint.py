"""What a stopped run needs in order to go on."""

from pathlib import Path
from typing import NamedTuple

import srsly
from safetensors.torch import load_file, save_file
from spacy.language import Language
from thinc.api import Optimizer

from ..files import replacing
from ..models.shim import joint_optimiser
from ..networks.optimiser import Optimiser
from ..pipeline.pipe import NestedNer


class Progress(NamedTuple):
    steps: int = 0
    best_score: float = -1.0


def save(folder: Path, nlp: Language, sgd: Optimizer, progress: Progress) -> None:
    with replacing(folder) as draft:
        draft.mkdir()
        srsly.write_json(draft / "progress.json", progress._asdict())
        for name, pipe in _trained(nlp):
            pipe.to_disk(draft / name, exclude=["vocab"])
            if isinstance(pipe, NestedNer):
                save_file(_optimiser(pipe, sgd).state(), draft / f"{name}.optimiser")


def restore(folder: Path, nlp: Language, sgd: Optimizer) -> Progress:
    for name, pipe in _trained(nlp):
        pipe.from_disk(folder / name, exclude=["vocab"])
        if isinstance(pipe, NestedNer):
            _optimiser(pipe, sgd).restore(load_file(folder / f"{name}.optimiser"))
    progress = Progress(**srsly.read_json(folder / "progress.json"))
    for _ in range(progress.steps):
        sgd.step_schedules()
    return progress


def _trained(nlp: Language) -> list:
    frozen = nlp.config["training"]["frozen_components"]
    return [
        (n, p) for n, p in nlp.pipeline if n not in frozen and getattr(p, "is_trainable", False)
    ]


def _optimiser(pipe: NestedNer, sgd: Optimizer) -> Optimiser:
    return joint_optimiser(pipe.model, sgd, pipe.cfg["rate_factor"], pipe.cfg["average_decay"])
