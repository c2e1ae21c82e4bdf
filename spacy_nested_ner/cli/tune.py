"""`nested-ner tune`: search for the settings that suit the data."""

import shlex
from typing import Annotated

import typer

from ..terminal import printable
from . import options, training_options
from .console import err, out


def tune(
    context: typer.Context,
    data: options.Data,
    output: training_options.Output,
    dev: training_options.Dev = "",
    lang: training_options.Lang = "",
    config: training_options.ConfigName = "",
    vectors: training_options.Vectors = "",
    tagger: training_options.Tagger = "",
    transformer: training_options.Transformer = "",
    gpu: options.Gpu = -1,
    format: options.Format = None,
    trials: Annotated[int, typer.Option(min=1, help="Trainings in all.")] = 30,
    random_trials: Annotated[int, typer.Option(min=1, help="How many of them are random.")] = 5,
) -> None:
    """Search for the best settings, into OUTPUT/best.cfg. Run it again to go on after a stop."""
    from ..training import tuning
    from ..training.configs import Options

    settings = training_options.parse_overrides(context.args)
    chosen = Options(config, lang, vectors, tagger, None, transformer, gpu, settings)
    full_config, splits = training_options.gather(data, dev, format, output, chosen)
    try:
        score = tuning.tune(full_config, chosen, splits, output, trials, random_trials)
    except KeyboardInterrupt:
        err.print("Stopped. Run the same command to go on.")
        raise typer.Exit(130) from None
    command = ["nested-ner", "train", data, "--config", output / tuning.BEST_CONFIG]
    for name in ("dev", "lang", "vectors", "tagger", "transformer", "format"):
        command += [f"--{name}", context.params[name]] if context.params[name] else []
    out.print(f"The best dev F1 is {100 * score:.2f}. Train with those settings:")
    out.print(printable(f"  {shlex.join(map(str, command))} --output model"))
