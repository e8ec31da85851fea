"""`varmisuse inject`."""

import sys
from pathlib import Path

import click

from varmisuse.cli.terminal import print_source, tell
from varmisuse.errors import VarmisuseError


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--seed", type=click.IntRange(0), help="The same seed gives the same bug.  [default: random]")
def inject(file: Path, seed: int | None) -> None:
    """Print FILE with one synthetic bug, as training makes them, and say where it is on standard error."""
    from varmisuse.training.corpus.injection import inject_into_file

    try:
        data, bug = inject_into_file(file.name, file.read_bytes(), seed)
    except VarmisuseError as error:
        raise VarmisuseError(f"{file}: {error}") from error
    print_source(data)
    sys.stdout.flush()
    tell(f"{file}:{bug.line}:{bug.column}: replaced `{bug.old}` with `{bug.new}`")
