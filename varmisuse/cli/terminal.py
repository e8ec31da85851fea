"""Messages, progress bars and options that several commands share."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

import click

from varmisuse.report.escaping import inert, inert_json
from varmisuse.workers import available_cores

_REDRAW_SECONDS = 0.2

jobs_option = click.option(
    "-j", "--jobs", type=click.IntRange(1), default=available_cores, help="Worker processes.  [default: one per core]"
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
    """Write one line to standard error."""
    print(inert(line), file=sys.stderr)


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


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float, float], None]]:
    """Yield a function of work done and work in all. The bar shows on a terminal, once the work takes a while."""
    with ExitStack() as stack:
        drawn, bar = time.monotonic(), None

        def update(done: float, total: float) -> None:
            nonlocal drawn, bar
            if time.monotonic() - drawn < _REDRAW_SECONDS or not sys.stderr.isatty():
                return
            if not bar:
                from rich.console import Console
                from rich.progress import Progress

                # Without a thread of its own, it is safe beside forked workers.
                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, auto_refresh=False))
                bar.add_task(label)
            bar.update(bar.task_ids[0], completed=done, total=total, refresh=True)
            drawn = time.monotonic()

        yield update
