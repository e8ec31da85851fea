"""IPython's additions to Python."""

import re

from varmisuse.syntax.python.gaps import logical_line_end

_CELL_MAGIC = re.compile(rb"(?:\s|#[^\n]*\n)*+%%(\w+)")
_RUN_THEIR_BODY = (b"time", b"timeit", b"capture", b"prun", b"debug")
_MAGIC = re.compile(
    rb"""[ \t]*(?:
        (?P<prefix>%time\ +)(?=\w)
      | (?:[\w.,\ ()*]+=\ *(?=[%!]))?
        (?P<whole>(?: [%!?] | [\w.*]+\?+$ | (?:pip|conda|cd|ls|pwd|cat|mkdir|run|load_ext|matplotlib)\ +[\w~"'] )
                  (?:\\\n|[^\n])*)
    )""",
    re.VERBOSE | re.MULTILINE,
)


def mask_magics(cell: str) -> str:
    """Turn a cell's magics, shell commands and help requests into harmless Python. The rest keeps its position."""
    source = cell.encode(errors="replace")
    if (magic := _CELL_MAGIC.match(source)) and magic[1] not in _RUN_THEIR_BODY:
        return "\n" * cell.count("\n")
    masked, position = bytearray(source), 0
    while position < len(source):
        if (magic := _MAGIC.match(source, position)) and magic.lastgroup:
            start, position = magic.span(magic.lastgroup)
            stand_in = b"0;" if magic.lastgroup == "prefix" else b"0"
            masked[start:position] = stand_in + re.sub(rb"[^\n]", b" ", source[start + len(stand_in) : position])
        position = logical_line_end(source, position)
    return masked.decode()
