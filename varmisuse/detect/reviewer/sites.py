"""Sites: the names in a file's code, which the reviewer can judge and point to."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np
import tree_sitter

from varmisuse.detect.detection import Detection
from varmisuse.detect.reviewer.inputs import Index
from varmisuse.syntax.parse import Parsed
from varmisuse.syntax.tree.units import Use

LONGEST_NAME = 99  # bytes
_NAME_KINDS = (
    "identifier",
    "property_identifier",
    "private_property_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
)


class Sites:
    """A file's sites in order. A site is known by its number, and offsets count bytes of the UTF-8 source."""

    def __init__(self, source: bytes, tree: tree_sitter.Tree, extra: Iterable[tuple[int, int]] = ()) -> None:
        """`extra` has the spans of names that the tree may lack, because a syntax error swallowed them."""
        nodes = tree_sitter.QueryCursor(_query(tree.language)).captures(tree.root_node).get("name", [])
        stops = {
            node.start_byte: node.end_byte for node in nodes if 0 < node.end_byte - node.start_byte <= LONGEST_NAME
        }
        stops.update(extra)
        spans = sorted(stops.items())
        self.starts: Index = np.array([start for start, _ in spans], np.int64)
        self.stops: Index = np.array([stop for _, stop in spans], np.int64)
        self.names = [source[start:stop].decode(errors="replace") for start, stop in spans]

    def first_from(self, offset: int) -> int:
        """Return the first site that starts at or after an offset."""
        return int(self.starts.searchsorted(offset))

    def starting_in(self, start: int, stop: int) -> range:
        """Return the sites that start in a span."""
        return range(self.first_from(start), self.first_from(stop))


def sites_with(parsed: Parsed, suspects: Sequence[Detection]) -> Sites:
    """Return a file's sites, among which are all the suspects.

    A function that was rescued from broken code is not in the file's tree, so its variables come from its unit.
    """
    sites = Sites(parsed.source, parsed.reading.tree)
    known = set(sites.starts.tolist())
    lost = [suspect for suspect in suspects if suspect.offset not in known]
    if not lost:
        return sites
    names = {suspect.offset: suspect.found for suspect in lost}
    for unit in parsed.units:
        if not names.keys().isdisjoint(unit.offsets.tolist()):
            for node in np.flatnonzero(np.isin(unit.nodes["use"], (Use.READ, Use.WRITE))):
                names.setdefault(int(unit.offsets[node]), parsed.strings[unit.nodes["name"][node]])
    extra = [(offset, offset + len(name.encode())) for offset, name in names.items() if offset not in known]
    return Sites(parsed.source, parsed.reading.tree, extra)


@cache
def _query(grammar: tree_sitter.Language) -> tree_sitter.Query:
    patterns = [f"({kind})" for kind in _NAME_KINDS if grammar.id_for_node_kind(kind, True)]
    return tree_sitter.Query(grammar, f"[{' '.join(patterns)}] @name")
