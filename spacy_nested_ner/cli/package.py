"""`nested-ner package`: a trained pipeline as a wheel."""

import re
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from ..errors import NestedNerError
from ..files import replacing
from ..pipeline.folders import pipeline_folder
from ..terminal import printable
from .console import out


def package(
    pipeline: Annotated[Path, typer.Argument(metavar="PIPELINE", help="A pipeline's folder.")],
    output: Annotated[Path, typer.Argument(metavar="OUTPUT", help="The folder for the wheel.")],
    name: Annotated[str, typer.Option(help="The name, which follows the language's code.")] = "",
    version: Annotated[str, typer.Option(help="The package's version.")] = "1.0.0",
) -> None:
    """Build a wheel that `pip install` and then `spacy.load(name)` can use."""
    if not (folder := pipeline_folder(pipeline)):
        raise NestedNerError(f"{pipeline} holds no pipeline. Name the --output of a training.")

    from spacy.cli.package import package as build

    name = "_".join(re.findall("[a-z0-9]+", name.lower()))
    with tempfile.TemporaryDirectory() as scratch:
        build(
            folder.resolve(),
            Path(scratch),
            name=name or None,
            version=version,
            create_sdist=False,
            create_wheel=True,
        )
        (wheel,) = Path(scratch).glob("*/dist/*.whl")
        with replacing(output / wheel.name) as draft:
            shutil.move(wheel, draft)
    out.print(printable(f"Install it with: pip install {shlex.quote(str(output / wheel.name))}"))
    out.print(printable(f'Then load it with: spacy.load("{wheel.name.partition("-")[0]}")'))
