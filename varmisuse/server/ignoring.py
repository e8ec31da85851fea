"""Finding a place for an ignore comment. Each one that might do is tried, by parsing the text with it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from lsprotocol import types

from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Span
from varmisuse.scan.silencing import directives
from varmisuse.server.snapshot import Snapshot
from varmisuse.server.text import Text
from varmisuse.syntax.embedded.parts import ParsedInParts
from varmisuse.syntax.mending.patches import nodes_around
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.place import Place
from varmisuse.syntax.table import Language


class _Comment(NamedTuple):
    """Text to insert."""

    place: Place
    text: str
    added_lines: int = 0


def ignoring_edit(snapshot: Snapshot, parsed: Parsed, span: Span, offset: int) -> types.TextEdit | None:
    """Return an edit that silences the line of a name and changes no code, or None if no comment can.

    `offset` is that of the name in the parsed code.
    """
    text = snapshot.text_at(span.place)
    is_python = parsed.language.family == "python"
    line = parsed.line_at(offset)
    for comment in _python_comments(text, span) if is_python else _javascript_comments(text, span):
        edit = types.TextEdit(text.range(comment.place), comment.text)
        after = _parsed_with(snapshot, text, edit, parsed.language)
        if after and _is_silenced(after, line + comment.added_lines) and _is_same_code(parsed, after):
            return edit
    return None


def _python_comments(text: Text, span: Span) -> Iterator[_Comment]:
    number = span.place.line
    line = text.line(number)
    if not line.endswith("\\"):
        yield _Comment(Place(number, len(line) + 1), "  # varmisuse: ignore")
    # A comment would end a continued line, and what follows may well be valid by itself.
    is_continuation = number > 1 and text.line(number - 1).endswith("\\")
    if not is_continuation:
        indentation = line.removesuffix(line.lstrip())
        line_end = text.lines[0][len(text.lines[0].rstrip("\r\n")) :] or "\n"
        yield _Comment(Place(number, 1), f"{indentation}# varmisuse: ignore-next-line{line_end}", added_lines=1)


def _javascript_comments(text: Text, span: Span) -> Iterator[_Comment]:
    number = span.place.line
    line = text.line(number)
    after_name = span.place.column + len(span.text)
    # ESLint would take our words, at the end of its own comment, for the name of a rule.
    may_have_comment = "//" in line[after_name - 1 :] or "/*" in line[after_name - 1 :]
    if not may_have_comment:
        yield _Comment(Place(number, len(line) + 1), " // varmisuse: ignore")
    # A name stands in code even where the end of its line does not: in JSX, in a template, before `</script>`.
    yield _Comment(Place(number, after_name), " /* varmisuse: ignore */")


def _parsed_with(snapshot: Snapshot, text: Text, edit: types.TextEdit, language: Language) -> Parsed | None:
    change = types.TextDocumentContentChangePartial(range=edit.range, text=edit.new_text)
    texts = [each.changed([change], each.version) if each is text else each for each in snapshot.texts]
    try:
        document = replace(snapshot, texts=tuple(texts)).content().open()
    except VarmisuseError:  # the comment has made it too large
        return None
    if document is None:
        return None
    document.language = language  # which may be a hurried one
    return document.parse(ask_judge=False)


def _is_silenced(parsed: Parsed, line: int) -> bool:
    return any(each.line == line and not _is_in_string(parsed, each.offset) for each in directives(parsed))


def _is_in_string(parsed: Parsed, offset: int) -> bool:
    """The grammar allows a comment between the braces of an f-string, but Python before 3.12 does not."""
    part = parsed.broken_part_at(offset) if isinstance(parsed, ParsedInParts) else None
    if part:
        return _is_in_string(part.parsed, offset - part.start)
    return any(node.type == "string" for node in nodes_around(parsed.reading.tree, offset, offset + 1))


def _is_same_code(before: Parsed, after: Parsed) -> bool:
    return before.left_out == after.left_out and _node_types(before) == _node_types(after)


def _node_types(parsed: Parsed) -> list[str]:
    """Return the type of each node that a model reads. Comments are not among them."""
    numbers = []
    for unit in parsed.units:
        numbers += unit.nodes["type"].tolist()
    return [parsed.strings[number] for number in numbers]
