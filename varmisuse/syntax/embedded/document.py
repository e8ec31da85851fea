"""The code in a file, and the way back from a position in it to the file as stored."""

from dataclasses import dataclass

from varmisuse.syntax.parse import Parsed, parse
from varmisuse.syntax.place import Place
from varmisuse.syntax.table import Language


@dataclass
class Document:
    """A plain source file, whose code is all of its text."""

    text: str  # with `\n` line ends and no byte-order mark
    language: Language
    encoding: str = "utf-8"  # of the stored bytes

    def parse(self, *, ask_judge: bool = True) -> Parsed:
        """Return the units of the code. Without `ask_judge`, no process is started."""
        return parse(self.text, self.language, ask_judge=ask_judge)

    def problem(self, parsed: Parsed) -> str:
        """Return a sentence about the code that could not be parsed, or "" if there is none."""
        if parsed.error is None:
            return ""
        line, column = parsed.position(parsed.error)
        return f"cannot parse line {line}, column {column}; the sound functions were checked"

    def sound_text(self) -> str:
        """Return `text` without a notebook's broken cells, to confirm a repair. Every line keeps its number."""
        return self.text

    def place(self, line: int, column: int) -> Place:
        """Return a position in `text` as users know it."""
        return Place(line, column)

    def stored(self, line: int, column: int, line_text: str) -> tuple[int, str]:
        """Return the file's line that holds a position in `text`, and what precedes the position on that line."""
        return line, line_text[: column - 1]
