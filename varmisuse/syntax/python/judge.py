"""Second opinions from libcst, which knows newer Python than the grammar or this interpreter may."""

import subprocess
import sys
from collections.abc import Set

from varmisuse.errors import VarmisuseError

_SECONDS_PER_BYTE = 2e-5  # several times what ordinary code takes
_PARSE = "import sys, libcst; libcst.parse_module(sys.stdin.buffer.read().decode())"


def is_valid(text: str) -> bool:
    """Ask in another process: on deeply nested code libcst overflows its stack, or takes exponential time."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", "-c", _PARSE],
            input=text.encode(errors="replace"),
            capture_output=True,
            timeout=10 + len(text) * _SECONDS_PER_BYTE,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return False
    return done.returncode == 0


def confirm_reads(text: str, reads: Set[tuple[int, str]]) -> None:
    """Raise unless the text parses, and on each given line the given name is read and resolves."""
    import libcst
    from libcst import metadata

    if not is_valid(text):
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
