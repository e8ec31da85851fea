"""The supported languages, and how a file is matched to one."""

import os
import re

from varmisuse.syntax.javascript.table import JAVASCRIPT, TSX, TYPESCRIPT
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.table import Language

LANGUAGES = (PYTHON, JAVASCRIPT, TYPESCRIPT, TSX)
FAMILIES = tuple(dict.fromkeys(language.family for language in LANGUAGES))
BY_LOWERCASE_NAME = {language.name.lower(): language for language in LANGUAGES}
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
SHEBANG_BYTES = 256
_SHEBANG = re.compile(rb"(?:\xef\xbb\xbf)?#!([^\r\n]{0,200})")


def language_of(path: str | os.PathLike[str], data: bytes = b"") -> Language | None:
    """Return the language that a file's suffix stands for, or else the one that its shebang names.

    `data` is the file's content, of which the first `SHEBANG_BYTES` are enough.
    """
    suffix = os.path.splitext(path)[1].lower()
    return _BY_SUFFIX.get(suffix) or _language_of_shebang(data)


def _language_of_shebang(data: bytes) -> Language | None:
    shebang = _SHEBANG.match(data)
    if not shebang:
        return None
    for word in re.split(r"[\s/]+", shebang[1].decode("latin-1")):
        for language in LANGUAGES:
            if re.fullmatch(language.interpreters, word):
                return language
    return None
