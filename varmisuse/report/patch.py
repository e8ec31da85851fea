"""Repairs as a patch that `git apply` and `patch -p1` take, from the working folder."""

import io
import os
import re

_CONTEXT = 3  # lines
_NEEDS_QUOTING = re.compile(rb'[\0-\x1f"#\\\x7f-\xff]')


def patch(path: str, old: bytes, new: bytes) -> bytes:
    """Return the unified diff of one file.

    A repair adds and removes no line, so the lines pair up as they stand. A general diff would take quadratic time.
    """
    before = io.BytesIO(old).readlines()  # to git only `\n` ends a line
    after = io.BytesIO(new).readlines()
    lines = [b"--- %s\n" % _name(f"a/{path}"), b"+++ %s\n" % _name(f"b/{path}")]
    for hunk in _hunks(before, after):
        extent = b"%d,%d" % (hunk.start + 1, len(hunk)) if len(hunk) > 1 else b"%d" % (hunk.start + 1)
        lines.append(b"@@ -%s +%s @@\n" % (extent, extent))
        for index in hunk:
            if before[index] == after[index]:
                lines.append(_line(b" ", before[index]))
            else:
                lines += [_line(b"-", before[index]), _line(b"+", after[index])]
    return b"".join(lines)


def _hunks(before: list[bytes], after: list[bytes]) -> list[range]:
    hunks: list[range] = []
    for index, (old, new) in enumerate(zip(before, after, strict=True)):
        if old == new:
            continue
        start = max(0, index - _CONTEXT)
        if hunks and start <= hunks[-1].stop:
            start = hunks.pop().start
        hunks.append(range(start, min(len(before), index + _CONTEXT + 1)))
    return hunks


def _line(sign: bytes, line: bytes) -> bytes:
    return sign + line if line.endswith(b"\n") else sign + line + b"\n\\ No newline at end of file\n"


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    quoted = _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    if quoted != name:
        return b'"%s"' % quoted
    return name + b"\t" if b" " in name else name
