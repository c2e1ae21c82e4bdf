"""`nested-ner annotate`"""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from ..terminal import printable
from . import options
from .console import err

if TYPE_CHECKING:
    from ..bulk.batch import Rejection
    from ..bulk.draft import Tally

SOME_REJECTED = 3
REJECTIONS_SHOWN = 20


def annotate(
    pipeline: Annotated[str, typer.Argument(help="A pipeline's folder or package name.")],
    input_path: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="A .txt, .jsonl or .parquet file, or a folder."),
    ],
    output: Annotated[Path, typer.Argument(help="The .jsonl or .parquet file to write.")],
    processes: Annotated[
        int | None,
        typer.Option(min=1, help="Workers, each on one core.", show_default="1; all with --ray"),
    ] = None,
    ray: Annotated[bool, typer.Option("--ray", help="Run on Ray Data, started locally.")] = False,
    ray_address: Annotated[
        str | None, typer.Option(help="Run on this Ray cluster: HOST:PORT, or auto.")
    ] = None,
    text_key: options.TextKey = "text",
    threshold: Annotated[
        float | None,
        typer.Option(
            min=0, max=1, help="Keep entities at least this probable.", show_default="as trained"
        ),
    ] = None,
    gpu: options.Gpu = -1,
    overwrite: options.Overwrite = False,
) -> None:
    """Find the entities in files of any size.

    A stopped run goes on from where it was. The exit status is 3 if records were set aside.
    """
    from ..bulk.batch import Settings
    from ..bulk.cluster import run_on_ray
    from ..bulk.draft import rejected_path
    from ..bulk.processes import run_on_processes
    from ..bulk.run import annotate_files

    if ray or ray_address:
        runner = partial(run_on_ray, count=processes, address=ray_address)
    else:
        runner = partial(run_on_processes, count=processes or 1)
    settings = Settings(pipeline, text_key, threshold, gpu)
    display = _Display()
    with display.bar:
        tally = annotate_files(
            input_path, output, settings, runner=runner, observer=display, overwrite=overwrite
        )
    err.print(printable(f"Wrote {_records(tally.records)} to {output}"))
    if tally.rejected:
        err.print(printable(f"Set aside {_records(tally.rejected)} in {rejected_path(output)}"))
        raise typer.Exit(SOME_REJECTED)


class _Display:
    def __init__(self) -> None:
        columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        self.bar = Progress(
            *columns, console=err, transient=True, refresh_per_second=2, disable=not err.is_terminal
        )
        self.task = self.bar.add_task("Loading", total=None)
        self.shown = 0

    def started(self, tally: "Tally", total_bytes: int, *, starting_over: bool) -> None:
        if starting_over:
            err.print("Starting over: the pipeline, settings or input have changed.")
        elif tally.batches:
            err.print(f"Going on after {_records(tally.records)}.")
        self.bar.reset(self.task, total=total_bytes, completed=tally.input_bytes)

    def advanced(self, tally: "Tally", rejections: "list[Rejection]") -> None:
        for rejection in rejections[: REJECTIONS_SHOWN - self.shown]:
            err.print(printable(f"{rejection.file}:{rejection.line}: {rejection.problem}"))
            self.shown += 1
        self.bar.update(self.task, completed=tally.input_bytes, description=_records(tally.records))


def _records(count: int) -> str:
    return f"{count:,} record{'' if count == 1 else 's'}"
