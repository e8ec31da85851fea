"""Second opinions: from this interpreter, and from libcst, which knows newer Python than it or the grammar may."""

import ast
import sys
import warnings
from collections.abc import Sequence, Set

from varmisuse.errors import VarmisuseError

_SECONDS_TO_START = 10
_SECONDS_PER_BYTE = 2e-5  # several times what ordinary code takes
# Reads texts that are separated by zero bytes, and writes one digit for each as soon as it knows.
_LIBCST_PROGRAM = """
import sys, libcst
for text in sys.stdin.buffer.read().split(bytes(1)):
    try:
        libcst.parse_module(text.decode())
        print(1, end="", flush=True)
    except (libcst.ParserSyntaxError, libcst.CSTValidationError, libcst.CSTLogicError, RecursionError):
        print(0, end="", flush=True)
"""


def interpreter_accepts(text: str) -> bool:
    """Return whether this interpreter's own parser accepts the text. Nothing is compiled or run."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def libcst_accepts(texts: Sequence[str]) -> list[bool | None]:
    """Return a verdict for each text, or None where libcst was killed, timed out or could not start.

    It runs in another process, because on deeply nested code it overflows its stack, or takes exponential time.
    """
    import subprocess

    # Python allows no zero byte anywhere, and `?` alone is as invalid.
    request = "\0".join("?" if "\0" in text else text for text in texts).encode(errors="replace")
    command = [sys.executable, "-P", "-c", _LIBCST_PROGRAM]
    seconds = _SECONDS_TO_START + len(request) * _SECONDS_PER_BYTE
    try:
        digits = subprocess.run(command, input=request, capture_output=True, timeout=seconds, check=False).stdout
    except subprocess.TimeoutExpired as timeout:
        digits = timeout.stdout or b""
    except OSError:
        digits = b""
    verdicts: list[bool | None] = [digit == ord("1") for digit in digits[: len(texts)]]
    return verdicts + [None] * (len(texts) - len(verdicts))


def confirm_reads(text: str, reads: Set[tuple[int, str]]) -> None:
    """Raise unless the text parses, and on each given line the given name is read and resolves."""
    import libcst
    from libcst import metadata

    (verdict,) = libcst_accepts([text])
    if verdict is None:
        raise VarmisuseError("libcst did not finish parsing it")
    if not verdict:
        raise VarmisuseError("libcst cannot parse it as Python 3")
    try:
        wrapper = metadata.MetadataWrapper(libcst.parse_module(text), unsafe_skip_copy=True)
        positions, scopes = wrapper.resolve(metadata.PositionProvider), wrapper.resolve(metadata.ScopeProvider)
    except RecursionError as error:
        raise VarmisuseError("it is nested too deeply for libcst to confirm the repair") from error
    resolved = {
        (positions[node].start.line, node.value)
        for node, scope in scopes.items()
        if isinstance(node, libcst.Name) and scope and node.value in scope
    }
    for line, name in sorted(reads - resolved):
        raise VarmisuseError(f"libcst finds no `{name}` in scope on line {line}")
