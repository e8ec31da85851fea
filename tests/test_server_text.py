"""Positions and edits, in each encoding."""

import pytest
from editor import edited, offset_in, span
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types

from varmisuse.server.text import Text

ENCODINGS = ["utf-8", "utf-16", "utf-32"]
TEXTS = st.text("a é😀\n\r\f\x1c\x85\u2028\ufeff", max_size=12)


def text_of(source, encoding):
    return Text.opened(types.TextDocumentItem("untitled:a", "python", 1, source), encoding)


def position_after(prefix, encoding):
    lines = prefix.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    codec, size = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}[encoding]
    return types.Position(len(lines) - 1, len(lines[-1].encode(codec)) // size)


@settings(max_examples=150)
@given(st.sampled_from(ENCODINGS), TEXTS, st.lists(st.tuples(st.integers(0, 14), st.integers(0, 5), TEXTS), max_size=4))
def test_edits_leave_the_text_that_the_editor_has(encoding, source, edits):
    text = text_of(source, encoding)
    changes = []
    for start, length, new in edits:
        where = types.Range(*(position_after(source[:end], encoding) for end in (start, start + length)))
        changes.append(types.TextDocumentContentChangePartial(range=where, text=new))
        source = edited(source, where, new, encoding)
    assert text.changed(changes, 2).lines == text_of(source, encoding).lines
    assert text.changed(changes, 2).source == source


@given(st.sampled_from(ENCODINGS), TEXTS)
def test_a_position_comes_back_from_its_place(encoding, prefix):
    source = prefix + "name"
    text = text_of(source, encoding)
    position = position_after(prefix, encoding)
    where = text.range(text.place(position), 4)
    assert where.start == position
    assert offset_in(source, where.end, encoding) == len(source)


@pytest.mark.parametrize(
    ("where", "result"),
    [(span(0, 99), "a😀!\r\nb"), (span(9, 0), "a😀\r\nb!"), (span(0, 2), "a!😀\r\nb"), (span(1, 0, 1, 0), "a!b")],
    ids=["past the line", "past the text", "inside a character", "backwards"],
)
def test_an_edit_at_a_position_that_cannot_be_is_made_at_the_nearest(where, result):
    change = types.TextDocumentContentChangePartial(range=where, text="!")
    assert text_of("a😀\r\nb", "utf-16").changed([change], 2).source == result
