"""Which language a notebook, and each of its cells, is written in."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from varmisuse.syntax.javascript.table import JAVASCRIPT, TSX, TYPESCRIPT
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.table import Language

# Kernels, editors and magics have many names for one language: `python3.10`, `glue_pyspark`, `.py`, `nodejs`.
_OUR_NAMES = {
    PYTHON: re.compile(r".*(?:python|pyspark|pypy|pyodide).*|py[\d.]*"),
    JAVASCRIPT: re.compile(r"i?javascript.*|jsx?|node(?:\.?js)?"),
    TSX: re.compile(r"typescriptreact|tsx"),
    TYPESCRIPT: re.compile(r"i?typescript.*|ts|tslab|deno"),
}
_OTHER_LANGUAGES = """
    bash bat c c# c++ clojure cmd coconut cpp csharp css cypher dockerfile f# fortran fs fsharp go groovy haskell hive
    html http hy ir java json julia kotlin kql kusto latex lua markdown matlab md mermaid octave perl php powershell
    pwsh r raw ruby rust sage sagemath sas scala sh shell shellscript sparkr sparksql sparql sql stata svg swift xml
    yaml zsh
"""
_OTHER_NAMES = frozenset(_OTHER_LANGUAGES.split())
# Where notebooks state their language, the most trusted first.
_NOTEBOOK_FIELDS = (
    ("language_info", "name"),
    ("kernelspec", "language"),
    ("application/vnd.databricks.v1+notebook", "language"),
    ("language_info", "file_extension"),
)
# VS Code, Azure Data Studio, Synapse, Snowflake, polyglot notebooks and SoS use these, some under a key of their own.
_CELL_FIELDS = ("languageId", "language", "kernelName", "kernel")


def language_named(name: str) -> Language | None:
    """Return the language that a kernel, an editor or a magic means by a name, if it is one of ours."""
    name = name.lower().strip(" .")[:100]
    for language, pattern in _OUR_NAMES.items():
        if pattern.fullmatch(name):
            return language
    return None


def names_another_language(name: str) -> bool:
    """Return whether a name, such as `R`, `julia-1.9` or `md-sandbox`, is that of a known language that is not ours."""
    first_word = re.match(r"[a-z#+]*", name.lower())
    return first_word is not None and first_word[0] in _OTHER_NAMES


def notebook_language(metadata: Mapping[str, Any]) -> Language | None:
    """Return the language of a notebook's kernel, if it is one of ours. With no word on it, that is Python."""
    stated = [_text_at(metadata, *keys) for keys in _NOTEBOOK_FIELDS]
    kernel = _text_at(metadata, "kernelspec", "name")
    if not any(stated):
        # A kernel's own name is often that of an environment, such as `r-and-d`.
        is_foreign = kernel.lower().rstrip("0123456789.-") in _OTHER_NAMES
        return None if is_foreign else language_named(kernel) or PYTHON
    for name in stated:
        language = language_named(name)
        if language or names_another_language(name):
            return language
    return None


def commonest_language(names: Sequence[str]) -> Language | None:
    """Return the language of ours that most of the names stand for."""
    counts = Counter(language for language in map(language_named, names) if language)
    return counts.most_common(1)[0][0] if counts else None


def kernel_languages(metadata: Mapping[str, Any]) -> dict[str, str]:
    """Return the language of each kernel of an SoS notebook, whose cells know them by names that users choose."""
    sos = metadata.get("sos")
    kernels = sos.get("kernels") if isinstance(sos, dict) else None
    languages = {}
    for kernel in kernels if isinstance(kernels, list) else []:
        match kernel:
            case [str(name), _, str(language), *_] if language:
                languages[name] = language
    return languages


def cell_language_name(metadata: object) -> str:
    """Return the language or the kernel that a cell's metadata marks it with, or ""."""
    for table in _tables(metadata):
        for key in _CELL_FIELDS:
            name = _text_at(table, key)
            if name:
                return name
    return ""


def _tables(metadata: object) -> Iterator[Mapping[str, Any]]:
    """Yield the tables in a cell's metadata, and then the metadata itself."""
    if isinstance(metadata, dict):
        yield from (value for value in metadata.values() if isinstance(value, dict))
        yield metadata


def _text_at(value: object, *keys: str) -> str:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""
