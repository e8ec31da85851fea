"""`varmisuse complete`."""

import re
import sys
from pathlib import Path

import click

from varmisuse.cli.terminal import figures_option, model_option
from varmisuse.report.escaping import inert, inert_json


@click.command(context_settings={"ignore_unknown_options": True})  # `-:3:7` is no option
@click.argument("position", metavar="FILE:LINE:COLUMN")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, metavar="N", help="The most to print.")
@model_option
@click.option("--stdin-filename", metavar="NAME", help="Read standard input as if it were this file.")
@figures_option
def complete(position: str, top: int, model: Path | None, stdin_filename: str | None, output_format: str) -> None:
    """Suggest names for the cursor, best first.

    LINE and COLUMN count from 1, and the cursor stands before that character. FILE is `-` for standard input.
    """
    match = re.fullmatch(r"(.+):(-?[0-9]{1,18}):(-?[0-9]{1,18})", position, re.DOTALL)
    if not match:
        raise click.UsageError(f"expected FILE:LINE:COLUMN, not {position!r}")
    name, line, column = match[1], int(match[2]), int(match[3])
    if name == "-" and not stdin_filename:
        raise click.UsageError("standard input needs --stdin-filename, which tells its language")
    from varmisuse.complete.api import complete_data, complete_file
    from varmisuse.syntax.embedded.kinds import LARGEST_SOURCE
    from varmisuse.syntax.place import Place

    if stdin_filename:
        data = sys.stdin.buffer.read(LARGEST_SOURCE + 1)
        suggestions = complete_data(data, Place(line, column), stdin_filename, top, model)
    else:
        suggestions = complete_file(name, line, column, top=top, model=model)
    if output_format == "json":
        sys.stdout.write(inert_json([suggestion._asdict() for suggestion in suggestions]))
        return
    for text, probability in suggestions:
        print(f"{inert(text)}\t{probability:.3f}")
