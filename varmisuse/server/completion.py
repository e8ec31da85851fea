"""Names for the cursor, in the model's order."""

from lsprotocol import types

from varmisuse.complete.suggest import suggest
from varmisuse.errors import VarmisuseError
from varmisuse.server.snapshot import Snapshot

_MOST_NAMES = 20


def completions(snapshot: Snapshot, uri: str, position: types.Position) -> types.CompletionList:
    """Return the names for a position. A notebook's cell is completed with the other cells in view."""
    index = snapshot.index_of(uri)
    if index is None:
        raise VarmisuseError(f"{uri} is not open as a text")
    text = snapshot.texts[index]
    if position.line >= len(text.lines):
        raise VarmisuseError(f"position {position} is past the end of {uri}")
    cursor = text.place(position)
    try:
        document = snapshot.content().open()
    except VarmisuseError:  # too large or not text, which its check has logged; an error at every key would not help
        document = None
    if document is None:
        return types.CompletionList(is_incomplete=False, items=[])

    suggestions = suggest(document, cursor._replace(cell=snapshot.cell_number(index)), _MOST_NAMES, None)
    typed = _letters_before(text.line(cursor.line), cursor.column - 1)
    typed_range = text.range(cursor._replace(column=cursor.column - typed), typed)
    items = []
    for rank, (name, probability) in enumerate(suggestions):
        item = types.CompletionItem(
            label=name,
            kind=types.CompletionItemKind.Variable,
            detail=f"varmisuse {probability:.0%}",
            sort_text=f"{rank:03}",
            text_edit=types.TextEdit(typed_range, name),
        )
        items.append(item)
    # Another letter brings up names that were not among the best, so the client has to ask again.
    return types.CompletionList(is_incomplete=True, items=items)


def _letters_before(line: str, index: int) -> int:
    """Return how many characters of a name stand before an index. JavaScript's may hold `$`, and start with `#`."""
    start = index
    while start > 0 and (line[start - 1] in "$#" or f"_{line[start - 1]}".isidentifier()):
        start -= 1
    return index - start
