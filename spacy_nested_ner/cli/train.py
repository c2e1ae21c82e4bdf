"""`nested-ner train`: from annotations to a pipeline."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..terminal import printable
from . import training_options as option
from .console import err, out
from .score_tables import print_scores

if TYPE_CHECKING:
    from ..nesting.record import Record


def train(
    context: typer.Context,
    data: option.Data,
    output: option.Output,
    dev: option.Dev = "",
    lang: option.Lang = "",
    config: option.ConfigName = "",
    vectors: option.Vectors = "",
    tagger: option.Tagger = "",
    transformer: option.Transformer = "",
    base: Annotated[str, typer.Option(help="A trained pipeline to go on from or add to.")] = "",
    gpu: option.Gpu = -1,
    format: option.Format = "",
    overrides: Annotated[str, typer.Option(help="Config overrides, as one string.")] = "",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with a stopped run.")] = False,
) -> None:
    """Train a pipeline into OUTPUT/model-best. Takes `--section.key value` config overrides."""
    from ..training import run
    from ..training.configs import Options
    from ..training.loop import BEST

    if run.has_run(output) and not (overwrite or resume):
        raise run.refusal(output)
    settings = option.parse_overrides(context.args, overrides)
    options = Options(config, lang, vectors, tagger, base, transformer, gpu, settings)
    full_config, splits = option.gather(data, dev, format, output, options)
    try:
        run.run(full_config, options, splits, output, overwrite=overwrite, resume=resume)
    except KeyboardInterrupt:
        kept = f" The best model so far is {output / BEST}." if (output / BEST).exists() else ""
        err.print(printable(f"Stopped.{kept} To go on, run the same command with --resume."))
        raise typer.Exit(130) from None
    _print_result(output / BEST, output / run.INPUTS / "dev.jsonl")


def _print_result(best: Path, dev: Path) -> None:
    from ..corpus.reading import read
    from ..evaluation.scores import overall
    from ..pipeline.loading import load, span_pipe
    from .evaluate import predict

    gold: list[Record] = read(dev)
    out.print("\nOn the dev set:")
    nlp = load(str(best))
    print_scores(overall(gold, predict(nlp, gold, span_pipe(nlp).cfg["threshold"])), brief=True)
    out.print(printable(f"The pipeline is in {best}. Next:"))
    for command in (
        ["nested-ner", "evaluate", best, dev, "--report", best.parent / "report.html"],
        ["nested-ner", "annotate", best, "texts.txt", "entities.jsonl"],
        ["nested-ner", "package", best, best.parent],
    ):
        out.print(printable(f"  {shlex.join(map(str, command))}"))
