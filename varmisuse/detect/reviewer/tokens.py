"""The base's tokenizer, set up as the reviewer was trained."""

from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from varmisuse.detect.reviewer.inputs import Index

_QUESTION_MARK = ord("?")
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))  # all but the first of a UTF-8 character
_TO_ASCII = bytes(range(0x80)) + bytes([_QUESTION_MARK]) * 0x80


class Tokens(NamedTuple):
    """A tokenized text."""

    ids: Index  # [token]
    ends: Index  # [token]: the offset at which each ends


def to_ascii(source: bytes) -> bytes:
    """Return UTF-8 text as the reviewer reads it: each character outside ASCII is one `?`."""
    return source.translate(_TO_ASCII, _CONTINUATION_BYTES)


class Lexer:
    """Turns ASCII text into tokens. It must be a byte-level tokenizer, whose tokens spell the text."""

    def __init__(self, definition: str) -> None:
        self._tokenizer = Tokenizer.from_str(definition).compile()
        vocabulary = self._tokenizer.get_vocab()
        self.start, self.end, self.mask = vocabulary["[CLS]"], vocabulary["[SEP]"], vocabulary["[MASK]"]
        self._lengths = np.zeros(max(vocabulary.values()) + 1, np.int64)
        self._lengths[list(vocabulary.values())] = [len(token) for token in vocabulary]

    def tokens(self, text: bytes) -> Tokens:
        """Tokenize ASCII text. A `[MASK]` in it is plain text."""
        encoding = self._tokenizer.encode(
            text.decode("ascii"), add_special_tokens=False, encode_special_tokens=True, padding=None, truncation=None
        )
        ids = np.array(encoding.ids, np.int64)
        return Tokens(ids, np.cumsum(self._lengths[ids]))
