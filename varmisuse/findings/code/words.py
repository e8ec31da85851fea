"""A file's words as plain text. They show the names that the outline leaves out, such as those in types and tags."""

from collections import defaultdict

from tree_sitter import Node

from varmisuse.findings.code.names import MOST_SEARCHES, WORD, Code


class Words:
    """Finds words in the nodes of one file."""

    def __init__(self, code: Code) -> None:
        self._source = code.source
        self._searches: dict[Node, dict[str, list[int]]] = defaultdict(dict)
        self._indexes: dict[Node, dict[bytes, list[int]]] = {}

    def find(self, word: str, node: Node) -> list[int]:
        """Return the offsets at which a whole word stands in a node, in order, whether in code, strings or comments."""
        searches = self._searches[node]
        if word not in searches and len(searches) < MOST_SEARCHES:
            searches[word] = self.between(word, node.start_byte, node.end_byte)
        if word in searches:
            return searches[word]
        if node not in self._indexes:
            index = self._indexes[node] = defaultdict(list)
            for match in WORD.finditer(self._source, node.start_byte, node.end_byte):
                index[match[0]].append(match.start())
        return self._indexes[node].get(word.encode(), [])

    def between(self, text: str, start: int, stop: int) -> list[int]:
        """Return the offsets at which a whole word stands in a stretch of the file. Nothing is remembered."""
        source, word = self._source, text.encode()
        offsets = []
        start = source.find(word, start, stop)
        while start >= 0:
            end = start + len(word)
            is_continued = WORD.match(source, end, end + 1) or (start and WORD.match(source, start - 1, start))
            if not is_continued:
                offsets.append(start)
            start = source.find(word, end, stop)
        return offsets
