"""`varmisuse inject`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from varmisuse.cli.terminal import print_source, tell
from varmisuse.errors import VarmisuseError

if TYPE_CHECKING:
    from varmisuse.training.corpus.fixes import Kind


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same bug.  [default: random]")
@click.option(
    "--kind",
    type=click.Choice(["read", "outer", "attribute", "store", "swap"]),
    default="read",
    show_default=True,
    help="A wrong local, outer name, attribute or assignment target, or two names exchanged.",
)
def inject(file: Path, seed: int | None, kind: "Kind") -> None:
    """Print FILE with one synthetic bug, as training makes them, and say where it is on standard error."""
    from varmisuse.training.corpus.injection import inject_into_file

    try:
        data, changes = inject_into_file(file.name, file.read_bytes(), seed, kind)
    except VarmisuseError as error:
        raise VarmisuseError(f"{file}: {error}") from error
    print_source(data)
    sys.stdout.flush()
    for change in changes:
        tell(f"{file}:{change.line}:{change.column}: replaced `{change.old}` with `{change.new}`")
