"""Vue and Svelte components, read as one module made of their script blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from varmisuse.syntax.embedded.document import StoredPlace
from varmisuse.syntax.embedded.magics import blanked
from varmisuse.syntax.embedded.markup import Element, read_markup
from varmisuse.syntax.embedded.parts import DocumentInParts, Part
from varmisuse.syntax.embedded.templates import names_used_by_markup
from varmisuse.syntax.javascript.table import JAVASCRIPT, TSX, TYPESCRIPT
from varmisuse.syntax.place import Place
from varmisuse.syntax.table import Language

# By a script's `lang`, or else by the last word of its `type`.
_LANGUAGES = {
    **dict.fromkeys(("", "js", "jsx", "mjs", "javascript", "ecmascript", "module", "babel"), JAVASCRIPT),
    **dict.fromkeys(("ts", "mts", "typescript"), TYPESCRIPT),
    "tsx": TSX,
}
_WIDEST_FIRST = (TSX, TYPESCRIPT, JAVASCRIPT)  # each can read the code of those after it
_LINE_SEPARATOR = "\u2028"  # ends a `//` comment, and no line as we count them


@dataclass
class Component(DocumentInParts):
    """`text` is the file with all but its scripts blanked out, so lines and columns are those of the file."""

    file_text: str = ""

    def offset_of(self, place: Place) -> int | None:
        """Return the offset in `text` of a cursor, or None if it stands outside the scripts."""
        offset = super().offset_of(place)
        is_in_script = offset is not None and any(part.start <= offset <= part.end for part in self.parts)
        return offset if is_in_script else None

    def stored_place(self, line: int, column: int, line_text: str) -> StoredPlace:
        """Return the same position. Its UTF-16 column depends on the markup before it."""
        return super().stored_place(line, column, self._file_lines[line - 1])

    @cached_property
    def _file_lines(self) -> list[str]:
        return self.file_text.split("\n")


def read_component(text: str, *, is_svelte: bool) -> Component | None:
    """Return the component in text that has `\\n` line ends, or None if its scripts are all in another language."""
    markup = read_markup(text, is_svelte=is_svelte)
    scripts = [script for script in markup.scripts if _language(script)]
    if not scripts and any(script.attributes.get("lang") for script in markup.scripts):
        return None
    languages = {_language(script) for script in scripts}
    language = next((language for language in _WIDEST_FIRST if language in languages), JAVASCRIPT)
    parts = [Part(script.start, script.end) for script in scripts]
    used_outside = names_used_by_markup(text, markup, is_svelte=is_svelte)
    return Component(_only(parts, text), language, parts=parts, used_outside=used_outside, file_text=text)


def _language(script: Element) -> Language | None:
    """Return None for data, such as JSON, and for languages such as CoffeeScript."""
    attributes = {name.lower(): value.strip().lower() for name, value in script.attributes.items()}
    media_type = attributes.get("type", "").partition(";")[0]
    return _LANGUAGES.get(attributes.get("lang") or media_type.rpartition("/")[2].removeprefix("x-"))


def _only(parts: Sequence[Part], text: str) -> str:
    """Return the text with a space for each character outside the parts."""
    pieces = []
    position = 0
    for part in parts:
        gap = blanked(text[position : part.start])
        if position:
            # The block before must not run on into this one. The `>` of this one's tag makes room for a `;`.
            gap = gap[:-1] + ";"
            if "\n" not in gap:
                gap = _LINE_SEPARATOR + gap[1:]
        pieces += [gap, text[part.start : part.end]]
        position = part.end
    pieces.append(blanked(text[position:]))
    return "".join(pieces)
