"""Standard input and output as a channel for messages, and for nothing else."""

import os
import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from varmisuse.errors import VarmisuseError

LARGEST_MESSAGE = 64_000_000  # bytes
_PIECE = 65_536  # the most bytes of a line that are read at once
_LONGEST_HEADER = 200  # bytes
# It is sought at the end of a line, because what is left of a bad message runs on into the next one's header.
_LENGTH = re.compile(rb"content-length:[ \t]*([0-9]{1,30})[ \t]*\r?\n\Z", re.IGNORECASE)
_HEADER = re.compile(rb"content-[\w-]+:.*\n", re.IGNORECASE)


class Streams(NamedTuple):
    """The two directions."""

    input: BinaryIO
    output: BinaryIO


def take_standard_streams() -> Streams:
    """Return private copies. From now on, whatever a library or a child process prints goes to standard error."""
    streams = Streams(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams


def read_messages(stream: BinaryIO) -> Iterator[bytes | VarmisuseError]:
    """Yield the body of each message until the input ends, and an error for each stretch that is no message."""
    length: int | None = None
    is_lost = False  # and has said so
    for line in _line_endings(stream):
        header = _LENGTH.search(line)
        is_blank = not line.strip()
        is_stray = not is_blank and not _HEADER.fullmatch(line) and length is None
        if is_stray and not is_lost:
            is_lost = True
            yield VarmisuseError("input without a valid Content-Length header was dropped")

        if header:
            length = int(header[1])
        elif is_blank and length is not None:
            is_lost = length > LARGEST_MESSAGE
            if is_lost:  # the length may be a lie, so the next header is sought, not counted to
                yield VarmisuseError(f"a message of more than {LARGEST_MESSAGE // 10**6} MB was dropped")
            else:
                yield stream.read(length)
            length = None


def _line_endings(stream: BinaryIO) -> Iterator[bytes]:
    """Yield as much of the end of each line as a header could take."""
    ending = b""
    while piece := stream.readline(_PIECE):
        ending = (ending + piece)[-_LONGEST_HEADER:]
        if ending.endswith(b"\n"):
            yield ending
            ending = b""
