"""Telling code that people wrote from everything else that bears its suffix."""

import codecs
import io
import re
from typing import Literal

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.generated import is_generated
from varmisuse.syntax.table import Language

_TEXT = bytes(range(32, 127)) + b"\t\n\r\f"
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE TS|TS\s+(?:version|language)=)")
_LONG_LINE = 400  # characters
_MOST_CHARACTERS_PER_SQUEEZE = 300
_SQUEEZED = re.compile(r"\)\{\w|\w=>\w|[;}](?:var|let|const|return|function|if)\b")


def is_source(data: bytes) -> bool:
    """Rule out binary files and XML, such as video and Qt translations named `.ts`."""
    head = data[:8192]
    if b"\0" in head and not head.startswith(_UTF16):
        rest = head.replace(b"\0", b"")
        return 4 * len(rest.translate(None, _TEXT)) < len(rest)
    return not _XML.match(head)


def check_size(data: bytes, limit: int) -> None:
    """Refuse a file of more than `limit` bytes."""
    if len(data) > limit:
        raise VarmisuseError(f"it is larger than the limit of {limit // 10**6} MB")


def decode(data: bytes, language: Language, encoding: str | None = None) -> str:
    """Return a file's text, with `\\n` line ends and no byte-order mark."""
    if data.startswith(_UTF16) or b"\0" in data[:2]:
        raise VarmisuseError("it is saved as UTF-16 or UTF-32; save it as UTF-8")
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding or language.encoding(data)).read()
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise VarmisuseError(f"line {line} is not valid {error.encoding.upper()}; save it as UTF-8") from error
    except (SyntaxError, LookupError, UnicodeError) as error:
        raise VarmisuseError(f"{error}; save it as UTF-8") from error


def machine_made(text: str) -> Literal["generated", "minified"] | None:
    """Return "generated" if the header says so, and "minified" if nearly all of the text is minified code."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if is_generated(text):
        return "generated"
    squeezed = sum(len(line) for line in text.split("\n") if len(line) > _LONG_LINE and _is_squeezed(line))
    # Code with a minified library pasted in still has lines of its own.
    allowance = min(len(text) // 4, 2000) + len(text) // 20
    return "minified" if squeezed and len(text) - squeezed < allowance else None


def _is_squeezed(line: str) -> bool:
    """Return whether a long line is code without spaces, and not data."""
    return len(_SQUEEZED.findall(line)) * _MOST_CHARACTERS_PER_SQUEEZE > len(line)
