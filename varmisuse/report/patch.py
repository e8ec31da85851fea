"""Repairs as a patch that `git apply` and `patch -p1` take, from the working folder."""

import difflib
import io
import os
import re
from collections.abc import Iterator

_NEEDS_QUOTING = re.compile(rb'[\0-\x1f"#\\\x7f-\xff]')


def patch(path: str, old: bytes, new: bytes) -> bytes:
    """Return the unified diff of one file."""
    return b"".join(_lines(path, old, new))


def _lines(path: str, old: bytes, new: bytes) -> Iterator[bytes]:
    # To git only `\n` ends a line.
    before, after = (io.BytesIO(data).readlines() for data in (old, new))
    for line in difflib.diff_bytes(difflib.unified_diff, before, after, _name(f"a/{path}"), _name(f"b/{path}")):
        yield line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    quoted = _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    return b'"%s"' % quoted if quoted != name else name + b"\t" * (b" " in name)
