"""`varmisuse server`."""

from importlib.util import find_spec

import click

from varmisuse.errors import VarmisuseError

_INSTALL = "install it with `pip install 'varmisuse[server]'`"


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="Accepted because clients pass it; changes nothing.")
@click.option("--clientProcessId", hidden=True, expose_value=False)  # VS Code's clients may pass this too
def server() -> None:
    """Run a language server on standard input and output, for an editor."""
    if not find_spec("pygls"):
        raise VarmisuseError(f"the server needs the `server` extra, and pygls is missing; {_INSTALL}")
    try:
        import pygls.lsp.server  # noqa: F401  (since 2.0)
    except ImportError as error:
        raise VarmisuseError(f"the server needs the `server` extra, with pygls 2; {_INSTALL}") from error
    from varmisuse.server.main import serve

    serve()
