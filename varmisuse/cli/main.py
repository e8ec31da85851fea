"""The entry point, which turns every failure into one line and an exit code."""

import errno
import gc
import io
import os
import signal
import sys
from contextlib import suppress
from types import FrameType

import click

from varmisuse import __version__
from varmisuse.cli.complete import complete
from varmisuse.cli.corpus import corpus
from varmisuse.cli.evaluate import evaluate
from varmisuse.cli.inject import inject
from varmisuse.cli.rule import rule
from varmisuse.cli.scan import scan
from varmisuse.cli.server import server
from varmisuse.cli.terminal import discard, tell
from varmisuse.cli.train import train
from varmisuse.errors import VarmisuseError


@click.group(
    commands=[scan, rule, complete, server, train, evaluate, corpus, inject],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="varmisuse %(version)s")
def cli() -> None:
    """Find code that reads one variable where another was meant, in Python, JavaScript and TypeScript."""


def main() -> None:
    """Run the command line and exit."""
    # Work is spread over processes, and a pool of BLAS threads in each would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _terminate)
    _stand_in_for_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # at the default, imports and syntax trees set off thousands of futile collections
    code = run(sys.argv[1:])
    if sys.argv[1:2] in (["scan"], ["complete"]):
        _exit_at_once(code)
    gc.freeze()  # nor is a last one needed
    sys.exit(code)


def _exit_at_once(code: int) -> None:
    """Skip unloading the libraries, a twentieth of a short run. The command has closed its files and its workers."""
    with suppress(OSError):  # which the usual exit then reports
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def _stand_in_for_closed_streams() -> None:
    """Python has None for a closed stream, and the next file to be opened would take its descriptor.

    Input and output are opened the wrong way round, so that using them still fails, and only then.
    """
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_WRONLY), "r")
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def _terminate(number: int, _frame: FrameType | None) -> None:
    sys.exit(128 + number)  # as an exception, so that workers and temporary files are cleared away


def run(arguments: list[str]) -> int:
    """Return the exit code."""
    try:
        code = cli.main(arguments, prog_name="varmisuse", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
    except click.ClickException as error:
        tell(f"error: {error.format_message()}")
    except (click.Abort, KeyboardInterrupt):
        tell("interrupted")
        return 130
    except BrokenPipeError:
        discard(sys.stdout)
    except VarmisuseError as error:
        tell(f"error: {error}")
    except OSError as error:
        tell("error: standard input or output is closed" if error.errno == errno.EBADF else f"error: {error}")
        try:
            sys.stdout.flush()
        except OSError:
            discard(sys.stdout)
    except Exception as error:
        if os.environ.get("VARMISUSE_TRACEBACK"):
            raise
        tell(f"internal error: {error!r}. Set VARMISUSE_TRACEBACK=1 for the details to report.")
    else:
        return int(code or 0)
    return 2
