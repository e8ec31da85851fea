"""Jupyter notebooks, read as one module made of their code cells."""

import json
import json.scanner
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.kinds import LARGEST_SOURCE
from varmisuse.syntax.embedded.magics import mask_magics
from varmisuse.syntax.languages import BY_LOWERCASE_NAME
from varmisuse.syntax.parse import Parsed, first_error_line
from varmisuse.syntax.place import Place
from varmisuse.syntax.python.table import PYTHON

_LINE_END = re.compile(r"\r\n?|\n")
_JSON_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE | re.DOTALL)


class _Placed(str):
    """A JSON string that remembers where it starts in the file."""

    __slots__ = ("offset",)
    offset: int


class _Cell(NamedTuple):
    first_line: int  # in the joined text
    number: int
    pieces: list[_Placed]


@dataclass
class Notebook(Document):
    """`text` is the code cells one after another."""

    raw: str = ""
    cells: list[_Cell] = field(default_factory=list)
    broken: str = ""

    def problem(self, parsed: Parsed) -> str:
        """Return a sentence about the first cell that could not be parsed."""
        return f"{self.broken}; the sound functions were checked" if self.broken else super().problem(parsed)

    def place(self, line: int, column: int) -> Place:
        """Return the position within its cell."""
        cell = self._cell(line)
        return Place(line - cell.first_line + 1, column, cell.number)

    def stored(self, line: int, column: int, line_text: str) -> tuple[int, str]:
        """Return the line of JSON that holds the position, and what precedes the position on it."""
        cell = self._cell(line)
        starts = [0, *(match.end() for match in _LINE_END.finditer("".join(cell.pieces)))]
        index = starts[line - cell.first_line] + column - 1
        for piece in cell.pieces:
            if index < len(piece):
                break
            index -= len(piece)
        offset = next(islice(_JSON_CHARACTER.finditer(self.raw, piece.offset), index, None)).start()
        return self.raw.count("\n", 0, offset) + 1, self.raw[self.raw.rfind("\n", 0, offset) + 1 : offset]

    def _cell(self, line: int) -> _Cell:
        return self.cells[bisect_right(self.cells, line, key=lambda cell: cell.first_line) - 1]


def read_notebook(data: bytes) -> Notebook | None:
    """Return None for a notebook in another language. A cell that does not parse is left out, as a problem."""
    try:
        raw = _LINE_END.sub("\n", data.decode("utf-8-sig")) if b"\r" in data else data.decode("utf-8-sig")
        content = _decode_json(raw)
        metadata = content.get("metadata", {})
        name = metadata.get("language_info", {}).get("name") or metadata.get("kernelspec", {}).get("language")
        name = (name or "python").lower().rstrip("23").replace("ipython", "python")
        sources = [(n, cell["source"]) for n, cell in enumerate(content["cells"], 1) if cell["cell_type"] == "code"]
        cells = [(n, [source] if isinstance(source, _Placed) else list(source)) for n, source in sources]
        texts = [_LINE_END.sub("\n", "".join(pieces)) + "\n" for _, pieces in cells]
    except (ValueError, RecursionError) as error:
        raise VarmisuseError(f"the notebook is not valid JSON: {error}") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise VarmisuseError("it is not a notebook of format 4") from error
    language = BY_LOWERCASE_NAME.get(name)
    if not language:
        return None
    notebook, line = Notebook("", language, raw=raw), 1
    for index, (number, pieces) in enumerate(cells):
        text = mask_magics(texts[index]) if language is PYTHON else texts[index]
        if broken := first_error_line(text, language):
            notebook.broken = notebook.broken or f"cannot parse cell {number}, line {broken}"
            text = "\n" * text.count("\n")
        texts[index] = text
        notebook.cells.append(_Cell(line, number, pieces))
        line += text.count("\n")
    notebook.text = "".join(texts)
    if len(notebook.text) > LARGEST_SOURCE:
        raise VarmisuseError(f"its code is larger than the limit of {LARGEST_SOURCE // 10**6} MB")
    return notebook


def notebook_of_cells(cells: Sequence[tuple[str, str]]) -> Notebook | None:
    """Return the notebook that an editor holds, given the language id and the text of each cell, prose included."""
    language = next((name for name, _ in cells if name in BY_LOWERCASE_NAME), "none")
    listed = [{"cell_type": "code" if name == language else "raw", "source": text} for name, text in cells]
    return read_notebook(json.dumps({"metadata": {"language_info": {"name": language}}, "cells": listed}).encode())


def _decode_json(raw: str) -> Any:
    def placed(text: str, start: int, strict: bool) -> tuple[str, int]:
        value, end = json.decoder.scanstring(text, start, strict)  # type: ignore[attr-defined]
        string = _Placed(value)
        string.offset = start
        return string, end

    decoder: Any = json.JSONDecoder()
    decoder.parse_string = placed
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    return decoder.decode(raw)
