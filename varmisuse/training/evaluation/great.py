"""The variable-misuse data set of Hellendoorn, Sutton, Singh, Maniatis and Bieber (ICLR 2020)."""

import math
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from varmisuse.detect.network.model import Model
from varmisuse.syntax.parse import parse
from varmisuse.syntax.python.table import PYTHON
from varmisuse.training.corpus.sources import read_rows
from varmisuse.training.evaluation.pointers import Tally, verdicts


def evaluate_great(model: Model, files: Iterable[Path], skipped_repos: Collection[str]) -> dict[str, float | None]:
    """Score every example, however long. One that does not parse counts as "no bug"."""
    tally, without_target = Tally(), 0
    for file in files:
        for row in read_rows(file, "source_tokens", "has_bug", "error_location", "repair_targets"):
            origins = (origin["datasetProvenance"]["filepath"] for origin in row.get("provenances", ()))
            if any("/".join(origin.lower().split("/")[:2]) in skipped_repos for origin in origins):
                continue
            tokens = row["source_tokens"]
            if row["has_bug"] and not row["repair_targets"]:
                without_target += 1
                continue
            text, offsets = as_source(tokens)
            logit, offset, repair = _top_verdict(model, text)
            if row["has_bug"]:
                is_right = (offset, repair) == (offsets[row["error_location"]], tokens[row["repair_targets"][0]])
                tally.buggy.append(logit if is_right else -math.inf)
            else:
                tally.clean.append(logit)
    return tally.figures(model.description.no_bug_offset) | {"left_out_without_target": without_target}


def as_source(tokens: Sequence[str]) -> tuple[str, list[int]]:
    """Return parsable Python, and each token's byte offset in it."""
    parts: list[bytes] = []
    offsets = []
    size = indent = brackets = 0
    starts_line = True
    for token in tokens:
        indent += (token == "#INDENT#") - (token == "#UNINDENT#")
        starts_line |= token == "#NEWLINE#" and not brackets
        if token in ("#NEWLINE#", "#INDENT#", "#UNINDENT#"):
            offsets.append(-1)
            continue
        space = b"\n" + b"    " * indent if starts_line else b" "
        parts.append(space + token.encode(errors="replace"))
        offsets.append(size + len(space))
        size += len(parts[-1])
        starts_line = False
        if token[-1:] not in "'\"":  # `def f(` is one token
            brackets += sum(map(token.count, "([{")) - sum(map(token.count, ")]}"))
    return b"".join(parts).decode() + "\n", offsets


def _top_verdict(model: Model, text: str) -> tuple[float, int, str]:
    parsed = parse(text, PYTHON, thorough=False)
    return max(
        (
            (logit, int(unit.offsets[node]), parsed.strings[unit.variables["name"][repair]] if repair >= 0 else "")
            for unit, (logit, node, repair) in verdicts(model, parsed.units, parsed.strings)
        ),
        default=(-math.inf, -1, ""),
    )
