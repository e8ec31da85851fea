"""Telling code that people wrote from everything else that bears its suffix."""

import codecs
import io
import re
from typing import Literal

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.table import Language

LARGEST_SOURCE = 5_000_000  # bytes
_TEXT = bytes(range(32, 127)) + b"\t\n\r\f"
_UTF16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|!DOCTYPE TS|TS\s+(?:version|language)=)")
_GENERATED = re.compile(
    r"""^[ \t]*(?:\#|//|/?\*)(?:
        .*@generated\b
      | .*\b(?:auto-?)?generated\b.*\bdo\ not\ (?:edit|modify)
      | [^\w\n]*(?:this\ (?:file|code)\ (?:is|was|has\ been)\ )?(?:auto(?:matically)?[-\ ]?)?generated\ (?:by|file)\b
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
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


def is_machine_made(text: str) -> bool:
    """Return whether a file is generated or minified."""
    return machine_made(text) is not None


def machine_made(text: str) -> Literal["generated", "minified"] | None:
    """Return "generated" if the header says so, and "minified" if nearly all of the text is minified code."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if _GENERATED.search("\n".join(line[:300] for line in text[:2000].lstrip("\xef\xbb\xbf").split("\n")[:10])):
        return "generated"
    squeezed = sum(
        len(line) for line in text.split("\n") if len(line) > 400 and len(_SQUEEZED.findall(line)) * 300 > len(line)
    )
    # Code with a minified library pasted in still has lines of its own.
    is_minified = squeezed > 0 and len(text) - squeezed < min(len(text) // 4, 2000) + len(text) // 20
    return "minified" if is_minified else None
