"""`nested-ner tune`: search for the settings that suit the data."""

import shlex
from typing import Annotated

import typer

from ..terminal import printable
from . import training_options as option
from .console import err, out


def tune(
    context: typer.Context,
    data: option.Data,
    output: option.Output,
    dev: option.Dev = "",
    lang: option.Lang = "",
    config: option.ConfigName = "",
    vectors: option.Vectors = "",
    tagger: option.Tagger = "",
    transformer: option.Transformer = "",
    gpu: option.Gpu = -1,
    format: option.Format = "",
    trials: Annotated[int, typer.Option(min=1, help="Trainings in all.")] = 30,
    random_trials: Annotated[int, typer.Option(min=1, help="How many of them are random.")] = 5,
) -> None:
    """Search for the best settings, into OUTPUT/best.cfg. Run it again to go on after a stop."""
    from ..training import tuning
    from ..training.configs import Options

    settings = option.parse_overrides(context.args)
    options = Options(config, lang, vectors, tagger, None, transformer, gpu, settings)
    full_config, splits = option.gather(data, dev, format, output, options)
    try:
        score = tuning.tune(full_config, options, splits, output, trials, random_trials)
    except KeyboardInterrupt:
        err.print("Stopped. Run the same command to go on.")
        raise typer.Exit(130) from None
    command = ["nested-ner", "train", data, "--config", output / tuning.BEST_CONFIG]
    for name in ("dev", "lang", "vectors", "tagger", "transformer", "format"):
        command += [f"--{name}", context.params[name]] if context.params[name] else []
    out.print(f"The best dev F1 is {100 * score:.2f}. Train with those settings:")
    out.print(printable(f"  {shlex.join(map(str, command))} --output model"))
