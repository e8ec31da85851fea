"""What a model knows about each string of a file."""

import re
import struct
from collections.abc import Iterable, Sequence
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

PIECES = 4  # per name
HASHED_PIECES = 512  # unknown pieces share these rows, so that equal ones still look equal
FIRST_KNOWN_PIECE = 1 + HASHED_PIECES
NO_VALUE, UNKNOWN_VALUE, FIRST_KNOWN_VALUE = 0, 1, 2

WORD = np.dtype(
    [
        ("signature", "<u8"),  # two bits for each piece, so that overlap between names is one AND
        ("hash", "<u4"),
        ("value", "<u4"),  # the whole string, for the paper's encoder
        ("pieces", "<u2", PIECES),  # last piece first; 0 pads
        ("symbol", "<u2"),  # the string as a node type or a role; 0 for unknown
    ]
)
_WORD = struct.Struct(f"<QII{PIECES}HH")
_PIECE = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_]+")


def split_name(name: str) -> list[str]:
    """Return a name's pieces: `maxRetryCount` gives max, retry, count."""
    pieces = [piece.lower() for piece in _PIECE.findall(name)]
    if name and not pieces:  # such as `_` or `+`
        return [name]
    return pieces


class Vocabulary:
    """Node types and roles, name pieces, and whole values, each in the order of its embedding's rows."""

    def __init__(self, symbols: Sequence[str], pieces: Sequence[str], values: Sequence[str] = ()) -> None:
        self.symbols = symbols
        self.pieces = pieces
        self.values = values
        self._symbols = {symbol: row for row, symbol in enumerate(symbols, 1)}
        self._pieces = {piece: row for row, piece in enumerate(pieces, FIRST_KNOWN_PIECE)}
        self._values = {"": NO_VALUE} | {value: row for row, value in enumerate(values, FIRST_KNOWN_VALUE)}
        self._word = lru_cache(100_000)(self._pack)

    def lookup(self, strings: Iterable[str]) -> NDArray[np.void]:
        """Return a WORD for each string."""
        return np.frombuffer(b"".join(map(self._word, strings)), WORD)

    def to_json(self) -> dict[str, Sequence[str]]:
        """Return the constructor's arguments."""
        return {"symbols": self.symbols, "pieces": self.pieces, "values": self.values}

    def _pack(self, text: str) -> bytes:
        """Return the bytes of one WORD."""
        signature = 0
        rows = []
        for piece in split_name(text):
            is_plural = len(piece) > 2 and piece[-1] == "s"
            stem = piece[:-1] if is_plural else piece  # so that `items` overlaps `item`
            code = crc32(stem.encode())
            signature |= 1 << (code % 64)
            signature |= 1 << ((code >> 8) % 64)
            rows.append(self._pieces.get(piece) or 1 + code % HASHED_PIECES)
        last_first = rows[-1:] + rows[:-1]
        padded = (last_first + [0] * PIECES)[:PIECES]
        value = self._values.get(text, UNKNOWN_VALUE)
        symbol = self._symbols.get(text, 0)
        return _WORD.pack(signature, crc32(text.encode()), value, *padded, symbol)
