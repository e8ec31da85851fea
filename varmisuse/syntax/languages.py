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


def language_by_name(path: str | os.PathLike[str]) -> Language | None:
    """Return the language that a file's suffix stands for."""
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def language_by_shebang(data: bytes) -> Language | None:
    """Return the language of the interpreter that a script's first line names."""
    first = re.match(rb"(?:\xef\xbb\xbf)?#!([^\r\n]{0,200})", data)
    words = re.split(r"[\s/]+", first[1].decode("latin-1")) if first else []
    return next((lang for word in words for lang in LANGUAGES if re.fullmatch(lang.interpreters, word)), None)
