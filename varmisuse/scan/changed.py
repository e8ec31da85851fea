"""Which parts of a file have changed since an earlier version, by function."""

from collections import Counter
from difflib import SequenceMatcher

from varmisuse.digests import digest_of
from varmisuse.scan.checked import Spans
from varmisuse.scan.statements import Function, functions_of, structure_digest
from varmisuse.syntax.parse import Parsed


def changed_spans(parsed: Parsed, earlier: Parsed) -> Spans:
    """Return the code of the functions that are new or edited. Module-level code counts as one function."""
    functions = functions_of(parsed)
    digests = [_digest(parsed, function) for function in functions]
    earlier_digests = [_digest(earlier, function) for function in functions_of(earlier)]
    is_changed = _are_new(digests, earlier_digests)
    is_module_changed = _module_digest(parsed) != _module_digest(earlier)

    # Each byte goes with the innermost function around it.
    spans: Spans = []
    position = 0
    around = [(len(parsed.source), is_module_changed)]  # of each open function: its end, and whether it changed

    def advance(stop: int) -> None:
        nonlocal position
        if around[-1][1] and position < stop:
            start = spans.pop()[0] if spans and spans[-1][1] == position else position
            spans.append((start, stop))
        position = max(position, stop)

    for function, has_changed in zip(functions, is_changed, strict=True):
        while around[-1][0] <= function.start:
            advance(around[-1][0])
            around.pop()
        advance(function.start)
        around.append((function.end, has_changed))
    while around:
        advance(around[-1][0])
        around.pop()
    return spans


def _digest(parsed: Parsed, function: Function) -> str:
    """Return a digest that changes when a function is edited, and not when it moves."""
    return digest_of(function.title.encode() + parsed.source[function.start : function.end])


def _module_digest(parsed: Parsed) -> str:
    """Return a digest of the code outside functions."""
    outline = parsed.outline
    nodes = []
    node = 1
    while node < len(outline.types):
        if node in outline.functions:
            node = outline.ends[node]
        else:
            nodes.append((outline.types[node], outline.names[node]))
            node += 1
    return structure_digest(parsed, nodes)


def _are_new(digests: list[str], earlier: list[str]) -> list[bool]:
    """Return which functions have no twin in the earlier version. One earlier function vouches for one copy."""
    available = Counter(earlier)
    is_new = [True] * len(digests)
    has_pasted_copy = any(0 < available[digest] < count for digest, count in Counter(digests).items())
    if has_pasted_copy:
        # The original is the copy that still has its old neighbours.
        for block in SequenceMatcher(None, earlier, digests).get_matching_blocks():
            for index in range(block.b, block.b + block.size):
                is_new[index] = False
                available[digests[index]] -= 1
    for index, digest in enumerate(digests):
        if is_new[index] and available[digest] > 0:
            is_new[index] = False
            available[digest] -= 1
    return is_new
