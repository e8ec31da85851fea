"""Snippets in which `«old→new»` marks an edit, and two marks make a swap."""

import re
from typing import NamedTuple

from varmisuse.syntax.languages import language_of
from varmisuse.syntax.parse import Parsed, parse

_MARK = re.compile("«([^→»]+)→?([^»]*)»")


class Marked(NamedTuple):
    parsed: Parsed
    offsets: list[int]
    old: list[str]
    new: list[str]


def marked(suffix, snippet, **options):
    marks = list(_MARK.finditer(snippet))
    offsets = [len(_MARK.sub(r"\1", snippet[: mark.start()]).encode()) for mark in marks]
    parsed = parse(_MARK.sub(r"\1", snippet) + "\n", language_of(f"a.{suffix}"), ask_judge=False, **options)
    return Marked(parsed, offsets, [mark[1] for mark in marks], [mark[2] for mark in marks])
