"""The variable-misuse data set of Hellendoorn, Sutton, Singh, Maniatis and Bieber (ICLR 2020)."""

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from varmisuse.detect.network.model import Model
from varmisuse.syntax.parse import parse
from varmisuse.syntax.python.table import PYTHON
from varmisuse.training.corpus.manifests import read_rows
from varmisuse.training.evaluation.pointers import Tally, peaks

_NEWLINE, _INDENT, _UNINDENT = "#NEWLINE#", "#INDENT#", "#UNINDENT#"


class _Origin(msgspec.Struct):
    filepath: str  # `owner/repository/path`


class _Provenance(msgspec.Struct, rename="camel"):
    dataset_provenance: _Origin


class _Example(msgspec.Struct):
    """One function. Locations and targets are indices of its tokens."""

    source_tokens: list[str]
    has_bug: bool
    error_location: int
    repair_targets: list[int]
    provenances: list[_Provenance] = []

    def __post_init__(self) -> None:
        indices = [self.error_location, *self.repair_targets] if self.has_bug else []
        if not all(0 <= index < len(self.source_tokens) for index in indices):
            raise ValueError("a location is outside the tokens")


class _NamedRepository(msgspec.Struct):
    repo: str


class _Answer(NamedTuple):
    logit: float
    offset: int
    repair: str


class Repositories:
    """Recognises the code of some repositories by its path, wherever they have moved since.

    A repository keeps its name when it changes owner or is forked, and its package tends to keep it when the
    repository is renamed or copied into another. So any folder of that name counts, which errs towards leaving out.
    """

    def __init__(self, manifest: Path | None) -> None:
        rows = read_rows(manifest, _NamedRepository) if manifest else []
        self._names = {_plain(row.repo.rpartition("/")[2]) for row in rows}

    def hold(self, path: str) -> bool:
        """Return whether a file, given as `owner/repository/path`, may be theirs."""
        folders = path.split("/")[1:-1]
        return any(_plain(folder) in self._names for folder in folders)


def evaluate_great(model: Model, files: Iterable[Path], left_out: Repositories) -> dict[str, float | None]:
    """Score every example, however long. One that does not parse counts as "no bug"."""
    tally = Tally()
    for file in files:
        for example in read_rows(file, _Example):
            if any(left_out.hold(item.dataset_provenance.filepath) for item in example.provenances):
                continue
            text, offsets = as_source(example.source_tokens)
            answer = _answer(model, text)
            if not example.has_bug:
                tally.clean.append(answer.logit)
                continue
            # A few bugs have no repair target. The published rule counts them as missed.
            repairs = [example.source_tokens[target] for target in example.repair_targets]
            is_right = answer.offset == offsets[example.error_location] and answer.repair in repairs
            tally.buggy.append(answer.logit if is_right else -math.inf)
    return tally.figures(model.description.no_bug_offset)


def as_source(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """Return parsable Python, and each token's byte offset in it, which is -1 for the marks of layout."""
    source = bytearray()
    offsets = []
    indent = open_brackets = 0
    starts_line = True
    for token in tokens:
        if token in (_NEWLINE, _INDENT, _UNINDENT):
            offsets.append(-1)
            if token == _INDENT:
                indent += 1
            elif token == _UNINDENT:
                indent -= 1
            elif not open_brackets:
                starts_line = True
            continue
        source += b"\n" + b"    " * indent if starts_line else b" "
        starts_line = False
        offsets.append(len(source))
        source += token.encode(errors="replace")
        is_string = token[-1:] in "'\""
        if not is_string:  # `def f(` is one token
            open_brackets += sum(map(token.count, "([{")) - sum(map(token.count, ")]}"))
    return source.decode() + "\n", offsets


def _plain(name: str) -> str:
    """Return a name without case and punctuation, in which a repository and its package often differ."""
    return re.sub(r"[-_.]", "", name.lower())


def _answer(model: Model, text: str) -> _Answer:
    """Return the highest peak of any unit in a text."""
    parsed = parse(text, PYTHON, thorough=False)
    best = _Answer(-math.inf, -1, "")
    for unit, peak in peaks(model, model.units_of(parsed), parsed.strings):
        repair = parsed.strings[unit.variables["name"][peak.repair]] if peak.repair >= 0 else ""
        best = max(best, _Answer(peak.logit, int(unit.offsets[peak.node]), repair))
    return best
