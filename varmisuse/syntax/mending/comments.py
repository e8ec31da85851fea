"""Long runs of comments, on which the grammars take quadratic time.

To decide on an indentation or a semicolon, their scanners look past all the comments that follow, and they do so again
after each one. So a run is shown to them as a single comment.
"""

import re
from collections.abc import Iterator

from varmisuse.syntax.mending.patches import Patch, lands_on

_LONG_RUN = 100  # comments or lines
_IS_COMMENT = lands_on("comment")


def run_of(comment: bytes) -> re.Pattern[bytes]:
    """Return the pattern of some comments in a row, of which the first starts a line."""
    return re.compile(rb"\n[ \t]*+(?P<run>(?>%b)(?:\s*+(?>%b))++)" % (comment, comment))


def joined_comments(source: bytes, runs: re.Pattern[bytes], opening: bytes, closing: bytes = b"") -> Iterator[Patch]:
    """Propose one empty comment in place of each long run."""
    for match in runs.finditer(source):
        run = match["run"]
        if run.count(b"\n") + run.count(opening) >= _LONG_RUN:
            comment = opening.ljust(len(run) - len(closing)) + closing
            yield Patch(match.start("run"), comment, _IS_COMMENT)
