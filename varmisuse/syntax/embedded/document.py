"""The code in a file, and the way back from a position in it to the file as stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.parse import ANONYMOUS, MODULE_LEVEL, Parsed, parse
from varmisuse.syntax.place import Place
from varmisuse.syntax.table import Language

_MOST_LISTED = 20  # places or functions in one problem


class StoredPlace(NamedTuple):
    """A position in the file as it is stored, which for a notebook is its JSON. All count from 1."""

    line: int
    column: int  # in characters
    utf16_column: int


@dataclass
class Document:
    """A plain source file, whose code is all of its text."""

    text: str  # with `\n` line ends and no byte-order mark
    language: Language
    encoding: str = "utf-8"  # of the stored bytes

    def parse(self, *, ask_judge: bool = True) -> Parsed:
        """Return the units of the code. Without `ask_judge`, no process is started."""
        return parse(self.text, self.language, ask_judge=ask_judge)

    def sound_text(self) -> str:
        """Return `text` without a notebook's broken cells, to confirm a repair. Every line keeps its number."""
        return self.text

    def place(self, line: int, column: int) -> Place:
        """Return a position in `text` as users know it."""
        return Place(line, column)

    def offset_of(self, place: Place) -> int | None:
        """Return the offset in `text` of a cursor, or None if it stands outside the code. Raises if it cannot be."""
        lines = self.text.split("\n")
        if not 1 <= place.line <= len(lines):
            raise VarmisuseError(f"line {place.line} is outside the file, where lines go from 1 to {len(lines)}")
        last = len(lines[place.line - 1]) + 1
        if not 1 <= place.column <= last:
            raise VarmisuseError(
                f"column {place.column} is outside line {place.line}, where columns go from 1 to {last}"
            )
        line_start = sum(len(earlier) + 1 for earlier in lines[: place.line - 1])
        return line_start + place.column - 1

    def stored_place(self, line: int, column: int, line_text: str) -> StoredPlace:
        """Return where a position in `text` is stored. `line_text` is that line of `text`."""
        before = line_text[: column - 1]
        utf16_length = len(before.encode("utf-16-le", errors="surrogatepass")) // 2
        return StoredPlace(line, column, utf16_length + 1)

    def problem(self, parsed: Parsed) -> str:
        """Return a sentence about the code that could not be parsed, or "" if there is none."""
        if parsed.error is None:
            return ""
        places = [self._describe(*parsed.position(offset)) for offset in self._errors(parsed)]
        sentence = f"cannot parse {_listed(places)}; the sound functions were checked"
        if parsed.left_out:
            sentence += f", but not {_listed(_left_out(parsed.left_out))}"
        return sentence

    def _errors(self, parsed: Parsed) -> list[int]:
        """Return the offset of each error to name."""
        return [] if parsed.error is None else [parsed.error]

    def _describe(self, line: int, column: int) -> str:
        return f"line {line}, column {column}"


def _left_out(titles: Sequence[str]) -> list[str]:
    """Return the functions in words, the named ones first."""
    words = [f"`{title}`" for title in titles if title not in (ANONYMOUS, MODULE_LEVEL)]
    anonymous = titles.count(ANONYMOUS)
    if anonymous:
        words.append(ANONYMOUS if anonymous == 1 else f"{anonymous} anonymous functions")
    if MODULE_LEVEL in titles:
        words.append(MODULE_LEVEL)
    return words


def _listed(items: Sequence[str]) -> str:
    """Return "a, b and c"."""
    if len(items) > _MOST_LISTED:
        items = [*items[:_MOST_LISTED], f"{len(items) - _MOST_LISTED:,} more"]
    *others, last = items
    if not others:
        return last
    separator = "; " if "," in others[0] else ", "
    return f"{separator.join(others)} and {last}"
