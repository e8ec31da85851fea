"""The code in a file, and the way back from a position in it to the file as stored."""

from dataclasses import dataclass

from varmisuse.syntax.place import Place
from varmisuse.syntax.table import Language


@dataclass
class Document:
    """A plain source file, whose code is all of its text."""

    text: str
    language: Language
    problem: str = ""

    def place(self, line: int, column: int) -> Place:
        """Return a position in `text` as users know it."""
        return Place(line, column)

    def stored(self, line: int, column: int, line_text: str) -> tuple[int, str]:
        """Return the file's line that holds a position in `text`, and what precedes the position on that line."""
        return line, line_text[: column - 1]
