"""Long runs of comments, on which the grammars take quadratic time.

To decide on an indentation or a semicolon, their scanners look past all the comments that follow, and they do so again
after each one. So a run is shown to them as a single comment.
"""

import re
from collections.abc import Iterator

from varmisuse.syntax.mending.patches import Patch, lands_on

_LONG_RUN = 100  # lines
_IS_COMMENT = lands_on("comment")


def run_of(comment: bytes) -> re.Pattern[bytes]:
    """Return the pattern of some comments in a row, of which the first starts a line. Each must end its line."""
    return re.compile(rb"\n[ \t]*+(?P<run>(?>%b)(?:\s*+(?>%b))++)" % (comment, comment))


def joined_comments(source: bytes, runs: re.Pattern[bytes], opening: bytes) -> Iterator[Patch]:
    """Propose to make each long run one line, which starts with `opening`.

    Nothing else changes, so a run that proves to be in a string still ends that string where it did.
    """
    for match in runs.finditer(source):
        run = match["run"]
        if run.count(b"\n") >= _LONG_RUN:
            line = opening + run[len(opening) :].replace(b"\n", b" ")
            yield Patch(match.start("run"), line, _IS_COMMENT)
