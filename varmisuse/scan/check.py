"""Checking one file. This is all that a worker process runs."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from varmisuse.detect.network.model import Model
from varmisuse.detect.pipeline import Alarm, alarms
from varmisuse.errors import VarmisuseError
from varmisuse.findings.finding import Detail, Excerpt
from varmisuse.runtime.folder import LEVELS, ModelError
from varmisuse.scan.outcome import Outcome, Task, digest_of
from varmisuse.scan.silencing import silenced_lines
from varmisuse.syntax.embedded.document import Document
from varmisuse.syntax.embedded.notebook import read_notebook
from varmisuse.syntax.languages import language_by_name, language_by_shebang
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.source import LARGEST_SOURCE, check_size, decode, is_machine_made, is_source
from varmisuse.syntax.tree.units import PlacedUnit

_EXCERPT = 100  # characters on either side of a name


def check(task: Task) -> Outcome:
    """Return a file's findings. What is wrong with the file is a value; only a bad model raises."""
    try:
        data = task.read()
    except OSError as error:
        return Outcome("", problem=f"cannot be read: {error.strerror}")
    digest = digest_of(data)
    try:
        document = open_document(task, data)
        if not document:
            return Outcome(digest, is_source=False)
        parsed = document.parse()
        silenced = silenced_lines(parsed)
        if silenced is None:
            return Outcome(digest)
        rows = [row for line, row in _rows(document, parsed, dict(task.models)) if line not in silenced]
    except ModelError:
        raise
    except VarmisuseError as error:
        return Outcome(digest, problem=str(error))
    rows.sort(key=lambda row: (row[2] or 0, row[:2]))
    return Outcome(digest, True, document.problem(parsed), tuple(rows))


def open_document(task: Task, data: bytes) -> Document | None:
    """Return the code in a file, or None if it holds none that is ours to check."""
    language = language_by_name(task.path) or language_by_shebang(data)
    if not task.is_notebook:
        if not language or not is_source(data):
            return None
        if not task.even_if_generated and is_machine_made(
            data.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")
        ):
            return None
    check_size(data, task.limit)
    if language and not task.is_notebook:
        return Document(decode(data, language, "utf-8-sig" if task.is_decoded else None), language)
    document = read_notebook(data)
    if document and len(document.text) > LARGEST_SOURCE:
        raise VarmisuseError(f"its code is larger than the limit of {LARGEST_SOURCE // 10**6} MB")
    return document


def function_digest(parsed: Parsed, unit: PlacedUnit) -> str:
    """Return a digest that changes when the unit's function is edited, and not when it moves."""
    if unit.is_module:
        return _structure(parsed, unit, slice(None))
    return digest_of(unit.title.encode() + parsed.source[slice(*unit.span)])


def _rows(document: Document, parsed: Parsed, models: dict[str, Path]) -> Iterator[tuple[int, tuple[Any, ...]]]:
    if not parsed.units:
        return
    model = Model.load(models[document.language.family])
    digests: dict[object, str] = {}  # the windows of one long function share theirs
    for units, scores in model.score_units(parsed.units, parsed.strings):
        for alarm in alarms(scores, parsed.strings, model.ranker):
            unit = units[alarm.unit]
            key = id(unit) if unit.is_module else unit.span
            digest = digests[key] = digests.get(key) or function_digest(parsed, unit)
            yield _row(document, parsed, model, unit, alarm, digest)


def _row(
    document: Document, parsed: Parsed, model: Model, unit: PlacedUnit, alarm: Alarm, digest: str
) -> tuple[int, tuple[Any, ...]]:
    node, offset = unit.nodes[alarm.node], int(unit.offsets[alarm.node])
    found, suggested = parsed.strings[node["name"]], parsed.strings[unit.variables["name"][alarm.variable]]
    confidence = 1 / (1 + math.exp(min(model.description.confidence_offset - alarm.logit, 700)))
    level = next((level for level in LEVELS if confidence >= model.description.thresholds[level]), None)
    line, column = parsed.position(offset)
    definition = parsed.position(unit.declarations[alarm.variable])
    stored_line, prefix = document.stored(line, column, parsed.line(line))
    statement = np.flatnonzero(unit.nodes["statement"] == node["statement"])
    identity = f"{unit.title} {_structure(parsed, unit, statement)} {statement.searchsorted(alarm.node)}"
    detail = Detail(
        _excerpt(parsed, line, column),
        _excerpt(parsed, *definition),
        stored_line,
        len(prefix) + 1,
        len(prefix.encode("utf-16-le")) // 2 + 1,
        offset in parsed.shorthands,
        digest_of(identity.encode())[:16],
        digest,
    )
    place = document.place(line, column)
    return line, (*place, found, suggested, confidence, level, unit.title, document.place(*definition), detail)


def _structure(parsed: Parsed, unit: PlacedUnit, members: Any) -> str:
    nodes = unit.nodes[members][["type", "name"]].tolist()
    return digest_of("\0".join(parsed.strings[word] for node in nodes for word in node).encode())


def _excerpt(parsed: Parsed, line: int, column: int) -> Excerpt:
    start = max(0, column - 1 - _EXCERPT)
    return Excerpt(parsed.line(line)[start : column + 2 * _EXCERPT], column - 1 - start)
