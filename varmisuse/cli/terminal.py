"""Messages, progress bars and options that several commands share."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Self, TextIO

import click

from varmisuse.report.escaping import inert, inert_json
from varmisuse.scan.listener import Listener
from varmisuse.workers import default_jobs

if TYPE_CHECKING:
    from rich.progress import Progress

_REDRAW_SECONDS = 0.2
_LOG_SECONDS = 30

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), default=default_jobs, help="Workers.  [default: one per core, up to 16]"
)


def _language(_context: click.Context, _option: click.Parameter, value: str | None) -> str | None:
    from varmisuse.syntax.languages import BY_LOWERCASE_NAME

    if value is not None and value.lower() not in BY_LOWERCASE_NAME:
        raise click.BadParameter(f"choose from {', '.join(BY_LOWERCASE_NAME)}")
    return value and BY_LOWERCASE_NAME[value.lower()].family


language_option = click.option(
    "--language", callback=_language, metavar="python|javascript", help="javascript includes TypeScript."
)
repos_option = click.option(
    "--repos",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of clones named owner+name, to use in place of downloads.",
)
model_option = click.option(
    "--model", type=click.Path(path_type=Path), metavar="DIR", help="[default: the bundled one]"
)
figures_option = click.option("--output-format", type=click.Choice(["text", "json"]), default="text", show_default=True)


def tell(line: str) -> None:
    """Write one line to standard error. If nobody is listening there, the work goes on."""
    try:
        print(inert(line), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Send the rest of a stream that has failed nowhere, or the interpreter's last flush would fail too."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_source(data: bytes) -> None:
    """Write code to standard output: byte for byte, except that a terminal gets no control characters."""
    if sys.stdout.isatty():
        print(*(inert(line.decode(errors="replace")) for line in data.splitlines()), sep="\n")
    else:
        sys.stdout.buffer.write(data)


def counted(number: int, noun: str) -> str:
    """Return `1 file` or `2 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def print_figures(figures: Mapping[str, float | None], output_format: str) -> None:
    """Print the results of a measurement."""
    if output_format == "json":
        sys.stdout.write(inert_json(figures))
        return
    for name, value in figures.items():
        print(f"{name:<28}{'-' if value is None else round(value, 4)}")


class TerminalListener(Listener):
    """Shows progress once the work takes a while: as a bar on a terminal, and elsewhere as a line now and then."""

    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._stage = ""
        self._started = self._shown = time.monotonic()
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._clear_bar()

    def note(self, line: str) -> None:
        """Print a line."""
        self._clear_bar()
        tell(line)

    def progress(self, stage: str, done: float, total: float) -> None:
        """Show how far a stage has come, and the time that it will still take."""
        now = time.monotonic()
        if stage != self._stage:
            self._clear_bar()
            self._stage = stage
            self._started = self._shown = now
        pause = _REDRAW_SECONDS if self._is_terminal else _LOG_SECONDS
        if now - self._shown < pause or not 0 < done < total:
            return
        self._shown = now
        left = timedelta(seconds=round((now - self._started) * (total - done) / done))
        if self._is_terminal:
            self._draw(done / total, left)
        else:
            tell(f"{stage}: {done / total:.0%}, {left} left")

    def _draw(self, share: float, left: timedelta) -> None:
        if not self._bar:
            from rich.console import Console
            from rich.progress import BarColumn, Progress

            columns = (self._stage, BarColumn(), "{task.percentage:.0f}%, {task.description} left")
            # Without a thread of its own, it is safe beside forked workers.
            self._bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False)
            self._bar.start()
            self._bar.add_task("", total=1)
        self._bar.update(self._bar.task_ids[0], completed=share, description=str(left), refresh=True)

    def _clear_bar(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


@contextmanager
def progress_bar(stage: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function of work done and work in all, for a command with one stage."""
    with TerminalListener() as listener:
        yield partial(listener.progress, stage)
