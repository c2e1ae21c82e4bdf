"""Opening the pipeline that a command names."""

from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..errors import NestedNerError


def use_gpu(gpu: int) -> None:
    """Run on that GPU from here on. -1 is the CPU."""
    if gpu < 0:
        return
    try:
        spacy.require_gpu(gpu)
    except ValueError as error:
        raise NestedNerError(
            f"Cannot use GPU {gpu}: {error}. It needs CuPy and a CUDA build of torch."
        ) from error


def load(name_or_path: str, gpu: int = -1) -> Language:
    """An installed package, a pipeline's folder, or the output folder of `nested-ner train`."""
    use_gpu(gpu)
    for folder in (Path(name_or_path), Path(name_or_path, "model-best")):
        if (folder / "meta.json").is_file() and (folder / "config.cfg").is_file():
            return spacy.load(folder)
    if not spacy.util.is_package(name_or_path):
        raise NestedNerError(
            f"{name_or_path} is neither a folder with a trained pipeline nor an installed one."
        )
    return spacy.load(name_or_path)


def span_pipe(nlp: Language) -> Any:
    """The pipe named `nested_ner`, or else the first of that kind, or else a `spancat`."""
    names = sorted(nlp.component_names, key=lambda name: name != "nested_ner")
    for factory in ("nested_ner", "spancat", "spancat_singlelabel"):
        for name in names:
            if nlp.get_pipe_meta(name).factory == factory:
                return nlp.get_pipe(name)
    raise NestedNerError(f"The pipeline has no nested_ner pipe. Its pipes are {nlp.pipe_names}.")
