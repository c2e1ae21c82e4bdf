"""What `train` and `tune` both take."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..errors import NestedNerError

if TYPE_CHECKING:
    from thinc.api import Config

    from ..training.configs import Options
    from ..training.data import Splits

Output = Annotated[Path, typer.Option("--output", "-o", file_okay=False, help="The run's folder.")]
Dev = Annotated[str, typer.Option(help="Dev data. Default: a tenth of DATA, by document.")]
Lang = Annotated[str, typer.Option(help="spaCy's code for the language. Default: en.")]
ConfigName = Annotated[
    str, typer.Option(help="default, vectors, transformer, ju2018, reimers2014, or a file.")
]
Vectors = Annotated[str, typer.Option(help="A spaCy pipeline, or a word2vec or fastText file.")]
Tagger = Annotated[str, typer.Option(help="For reimers2014. Default: the vectors' pipeline.")]
Transformer = Annotated[str, typer.Option(help="A Hugging Face model's name or folder.")]


def parse_overrides(arguments: list[str], joined: str = "") -> dict[str, Any]:
    """`--section.key value` pairs as `spacy train` takes them, and more of them in one string.

    In the string the dashes are optional, since `spacy project` removes them from a variable.
    """
    from spacy.cli._util import parse_config_overrides

    words, is_name = [], True
    for word in shlex.split(joined):
        words.append(f"--{word.removeprefix('--')}" if is_name else word)
        is_name = not is_name or "=" in word
    return parse_config_overrides([*arguments, *words])


def gather(
    data: Path, dev: str, format: str | None, output: Path, options: "Options"
) -> tuple["Config", "Splits"]:
    """Read the config and the data, and make `options.vectors` name a pipeline."""
    from ..resources.vector_files import as_pipeline
    from ..training.configs import language, read_config
    from ..training.data import load_splits
    from ..training.run import INPUTS

    for path in [data, Path(dev)] if dev else [data]:
        if path.resolve().is_relative_to((output / INPUTS).resolve()):
            raise NestedNerError(f"This run would replace {path}. Choose another --output.")
        if output.resolve().is_relative_to(path.resolve()):
            raise NestedNerError(f"{output} would be read as data. Put --output outside {path}.")
    config = read_config(options)
    key = config["components"]["nested_ner"].get("spans_key", "sc")
    splits = load_splits(data, Path(dev) if dev else None, format, None if key == "sc" else key)
    if options.vectors:
        lang = language(config, options, splits.card)
        options.vectors = as_pipeline(options.vectors, lang, output)
    return config, splits
