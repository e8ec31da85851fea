"""Jupyter notebooks, read as one module made of their code cells."""

import io
import json
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.embedded import kernels
from varmisuse.syntax.embedded.cells import code_of_cell, language_name_in
from varmisuse.syntax.embedded.document import Document, StoredPlace
from varmisuse.syntax.embedded.json_places import JsonPlaces
from varmisuse.syntax.embedded.kinds import LARGEST_SOURCE
from varmisuse.syntax.embedded.parts import WORD, DocumentInParts, Part
from varmisuse.syntax.place import Place
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.table import Language

_LINE_END = re.compile(r"\r\n?|\n")
_NO_LANGUAGE = "raw"  # marks a cell that is surely not ours


class _Source(NamedTuple):
    """A code cell as its author wrote it."""

    number: int  # from 1, among all cells
    marked_as: str  # its language, or "" for the notebook's
    text: str


@dataclass
class _Cell:
    """A code cell within the notebook's text."""

    source: _Source
    first_line: int
    margins: list[int]  # as in `CellCode`
    is_foreign: bool

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset of each line in the source."""
        return [0, *(match.end() for match in _LINE_END.finditer(self.source.text))]

    def margin(self, line: int) -> int:
        """Return how many characters the text lacks at the start of one of the cell's lines."""
        return self.margins[line - 1] if line <= len(self.margins) else 0


@dataclass
class Notebook(DocumentInParts):
    """`text` is the code cells one after another."""

    cells: Sequence[_Cell] = ()
    raw: str = ""  # the JSON; empty for a notebook that an editor holds

    def place(self, line: int, column: int) -> Place:
        """Return the position within its cell."""
        cell = self._cell_at(line)
        line_in_cell = line - cell.first_line + 1
        return Place(line_in_cell, column + cell.margin(line_in_cell), cell.source.number)

    def offset_of(self, place: Place) -> int | None:
        """Return the offset in `text` of a cursor in a cell, or None if it is in prose, a magic or another language."""
        cell = next((cell for cell in self.cells if cell.source.number == place.cell), None)
        if cell is None:
            return None
        written = Document(_LINE_END.sub("\n", cell.source.text), self.language)
        written.offset_of(place)  # raises if the cell has no such position
        margin = cell.margin(place.line)
        line = cell.first_line + place.line - 1
        is_code = self.text.split("\n")[line - 1] == written.text.split("\n")[place.line - 1][margin:]
        if cell.is_foreign or not is_code:
            return None
        return super().offset_of(Place(line, max(place.column - margin, 1)))

    def stored_place(self, line: int, column: int, line_text: str) -> StoredPlace:
        """Return the position in the JSON, or in the cell if there is no JSON."""
        cell = self._cell_at(line)
        place = self.place(line, column)
        line_start = cell.line_starts[place.line - 1]
        index = line_start + place.column - 1
        if self.raw:
            return self._json_places.place(cell.source.number - 1, index)
        return super().stored_place(place.line, place.column, cell.source.text[line_start:index])

    def _describe(self, line: int, column: int) -> str:
        place = self.place(line, column)
        return f"cell {place.cell}, line {place.line}"

    def _cell_at(self, line: int) -> _Cell:
        return self.cells[bisect_right(self.cells, line, key=lambda cell: cell.first_line) - 1]

    @cached_property
    def _json_places(self) -> JsonPlaces:
        return JsonPlaces(self.raw)


def read_notebook(data: bytes) -> Notebook | None:
    """Return the notebook in a file, or None if neither it nor any of its cells is in a language of ours."""
    try:
        raw = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig").read()
        content = json.loads(raw)
    except (ValueError, RecursionError) as error:
        raise VarmisuseError(f"the notebook is not valid JSON: {error}") from error
    try:
        metadata = content.get("metadata", {})
        kernel_languages = kernels.kernel_languages(metadata)
        sources = []
        for number, cell in enumerate(content["cells"], 1):
            if cell["cell_type"] == "code":
                mark = kernels.cell_language_name(cell.get("metadata"))
                sources.append(_Source(number, kernel_languages.get(mark, mark), _joined(cell["source"])))
    except (KeyError, TypeError, AttributeError) as error:
        raise VarmisuseError("it is not a notebook of format 4") from error
    return _notebook(sources, kernels.notebook_language(metadata), raw)


def notebook_of_cells(cells: Sequence[tuple[str, str]]) -> Notebook | None:
    """Return the notebook that an editor holds, given the language id and the text of each cell, prose included."""
    sources = [_Source(number, language_id, text) for number, (language_id, text) in enumerate(cells, 1)]
    return _notebook(sources, None, raw="")


def _joined(source: str | list[str]) -> str:
    """A cell's source is a string, or a list of strings."""
    return "".join(source if isinstance(source, list) else [source])


def _notebook(sources: Sequence[_Source], language: Language | None, raw: str) -> Notebook | None:
    """`language` is that of the kernel. If it is not ours, only the cells that say that they are ours are read."""
    if language is None:
        sources = [source._replace(marked_as=_stated_language(source)) for source in sources]
        language = kernels.commonest_language([source.marked_as for source in sources])
    if language is None:
        return None

    # In JavaScript a statement would run on into the next cell.
    separator = "" if language is PYTHON else ";\n"
    cells = []
    parts = []
    texts = []
    used_outside: set[str] = set()
    line = 1
    offset = 0
    for source in sources:
        code = code_of_cell(_LINE_END.sub("\n", source.text) + "\n", source.marked_as, language)
        text = separator + code.text
        cells.append(_Cell(source, line + separator.count("\n"), code.margins, code.is_foreign))
        parts.append(Part(offset + len(separator), offset + len(text), code.may_be_foreign))
        texts.append(text)
        line += text.count("\n")
        offset += len(text)
        if offset > LARGEST_SOURCE:
            raise VarmisuseError(f"its code is larger than the limit of {LARGEST_SOURCE // 10**6} MB")
        for other_code in code.left_behind:
            used_outside.update(WORD.findall(other_code))
    return Notebook("".join(texts), language, parts=parts, used_outside=frozenset(used_outside), cells=cells, raw=raw)


def _stated_language(source: _Source) -> str:
    """Return the name of a cell's language, in a notebook where an unmarked cell is not ours."""
    # `%%python` and `#!javascript` speak for their cell. `%%javascript` in a cell marked Python does not change that.
    for name in (source.marked_as, language_name_in(source.text)):
        if kernels.language_named(name):
            return name
    return _NO_LANGUAGE
