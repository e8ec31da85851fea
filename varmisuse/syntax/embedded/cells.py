"""From what a notebook's cell holds to the code in it."""

import re
from enum import Enum, auto
from typing import NamedTuple

from varmisuse.syntax.embedded.kernels import language_named, names_another_language
from varmisuse.syntax.embedded.magics import LINE_MAGICS, mask_magics
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.table import Language

# IPython gives a cell another language with `%%name`; Databricks and Zeppelin do so with `%name`.
_FIRST_MAGIC = re.compile(r"(?:\s|#[^\n]*+\n)*+(?P<signs>%%?)(?P<name>[\w.-]++)(?P<arguments>[^\n]*)")
_POLYGLOT_MAGIC = re.compile(r"\s*+#!(?P<name>[\w#.-]++)")
_RUN_THEIR_BODY = frozenset(
    ("time", "timeit", "capture", "prun", "debug", "memit", "snakeviz", "pyinstrument", "ipytest", "local", "px")
)
_ALSO_LINE_MAGICS = ("sql", "R", "julia", "octave")  # with arguments they take one line, and Python may follow
_PLAINLY_PYTHON = re.compile(r"^[ \t]*+(?:(?:async )?def \w+\(|from [\w.]+ import )", re.MULTILINE)
_MARGIN = re.compile(r"\n*+(?:(?P<prompt>>>> )|[ \t]++(?=[^\s#]))")
_PROMPT = re.compile(r">>> ?|\.\.\.(?: |$)|")


class _Verdict(Enum):
    """Whether a cell is in the notebook's language."""

    OURS = auto()
    FOREIGN = auto()
    OURS_IF_IT_PARSES = auto()


class CellCode(NamedTuple):
    """The code of one cell. It has as many lines as the cell."""

    text: str  # empty lines, if the cell is in another language
    margins: list[int]  # by line, how many characters were cut from its start; empty for none
    left_behind: list[str]  # the magics, or the whole of a foreign cell
    may_be_foreign: bool = False
    is_foreign: bool = False


def code_of_cell(source: str, marked_as: str, language: Language) -> CellCode:
    """Return the code of a cell that has `\\n` line ends. `marked_as` is the language in its metadata, if any."""
    verdict = _verdict_of_magic(source, language) or _verdict_of_mark(marked_as, language)
    if verdict is _Verdict.FOREIGN:
        return CellCode("\n" * source.count("\n"), [], [source], is_foreign=True)
    may_be_foreign = verdict is _Verdict.OURS_IF_IT_PARSES and not _PLAINLY_PYTHON.search(source)
    if language is not PYTHON:
        return CellCode(_without_first_magic(source), [], [], may_be_foreign)
    source, margins = _without_margins(source)
    text, magics = mask_magics(source)
    return CellCode(text, margins, magics, may_be_foreign)


def language_name_in(source: str) -> str:
    """Return the name of the magic that a cell starts with, which may be that of a language."""
    magic = _FIRST_MAGIC.match(source) or _POLYGLOT_MAGIC.match(source)
    return magic["name"] if magic else ""


def _verdict_of_mark(name: str, language: Language) -> _Verdict:
    if not name:
        return _Verdict.OURS
    marked = language_named(name)
    if marked:
        return _Verdict.OURS if marked.family == language.family else _Verdict.FOREIGN
    # Editors leave marks such as `plaintext` on cells that the kernel runs all the same.
    return _Verdict.FOREIGN if names_another_language(name) else _Verdict.OURS_IF_IT_PARSES


def _verdict_of_magic(source: str, language: Language) -> _Verdict | None:
    """Return None unless the cell starts with a magic that has a say in its language."""
    name = language_name_in(source)
    if language_named(name):
        return _verdict_of_mark(name, language)
    magic = _FIRST_MAGIC.match(source)
    if magic is None:
        return _Verdict.FOREIGN if names_another_language(name) else None
    if magic["signs"] == "%%":
        return None if name in _RUN_THEIR_BODY else _Verdict.FOREIGN
    if name in LINE_MAGICS:
        return None
    if name in _ALSO_LINE_MAGICS and magic["arguments"].strip():
        return _Verdict.OURS_IF_IT_PARSES
    # `%sql_format` only starts like a language.
    is_language = "_" not in name and names_another_language(name)
    return _Verdict.FOREIGN if is_language else _Verdict.OURS_IF_IT_PARSES


def _without_first_magic(source: str) -> str:
    """Empty the line that names a JavaScript cell's language."""
    magic = _FIRST_MAGIC.match(source) or _POLYGLOT_MAGIC.match(source)
    if magic is None:
        return source
    return "\n" * magic[0].count("\n") + source[source.index("\n", magic.end()) :]


def _without_margins(source: str) -> tuple[str, list[int]]:
    """As IPython does, take the first line's indentation, or pasted `>>>` prompts, off every line."""
    margin = _MARGIN.match(source)
    if margin is None:
        return source, []
    indentation = margin[0].lstrip("\n")
    lines = []
    widths = []
    for line in source.split("\n"):
        rest = _PROMPT.sub("", line) if margin["prompt"] else line.removeprefix(indentation)
        lines.append(rest)
        widths.append(len(line) - len(rest))
    return "\n".join(lines), widths
