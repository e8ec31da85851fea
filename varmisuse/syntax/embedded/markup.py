"""Finding the script blocks of a Vue or Svelte file, and the code in the markup around them.

HTML parsers do not know these dialects, where `{a < b}` is code and `<script>` may stand in a template's string.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from varmisuse.syntax.javascript.tokens import WITHOUT_JSX
from varmisuse.syntax.lexicon import CLOSERS, OPENERS, scan

_VOID_ELEMENTS = "area base br col embed hr img input link meta param source track wbr"
_VOID = frozenset(_VOID_ELEMENTS.split())
_RAW_TEXT = ("script", "style", "textarea")
_NEXT = re.compile(r"(?P<comment><!--)|</(?P<end_tag>[^\s<>]++)|<(?P<tag>[A-Za-z][^\s/<>]*+)|(?P<brace>\{)")
_ATTRIBUTE = re.compile(r"(?:\s|/(?!>))*+(?P<name>[^\s=<>/{]*+)(?P<equals>\s*+=\s*+)?")
_TAG_END = re.compile(r"/?>")
# Where an attribute's value ends, by its first character. A quote that was left open must not hide a script.
_VALUE_END = {'"': re.compile(r'"|(?=\n<script\b)|\{|\Z'), "'": re.compile(r"'|(?=\n<script\b)|\{|\Z")}
_UNQUOTED_END = re.compile(r"(?=[\s>]|/>)|\{|\Z")
_SVELTE_BLOCK = re.compile(r"\{\s*+(?:#(?P<opens>\w+)|/(?P<closes>\w+)\s*+\})")


class Element(NamedTuple):
    """A start tag. If its content is not markup, `start` and `end` hold that."""

    name: str
    attributes: dict[str, str]
    start: int
    end: int


@dataclass
class Markup:
    """What a component's file holds."""

    scripts: list[Element] = field(default_factory=list)  # at the top level only
    elements: list[Element] = field(default_factory=list)  # all of them
    expressions: list[str] = field(default_factory=list)  # in Svelte's `{…}` or Vue's `{{…}}`


class _Open(NamedTuple):
    """An element or a Svelte block whose end is still to come."""

    name: str
    scripts_before: int


def read_markup(text: str, *, is_svelte: bool) -> Markup:
    """Read a file in one pass. What is opened and never closed hides nothing, so half-written markup does no harm."""
    return _Reader(text, is_svelte).read()


class _Reader:
    """Each `_read` method takes the offset to go on from, and returns the next one."""

    def __init__(self, text: str, is_svelte: bool) -> None:
        self.text = text
        self.is_svelte = is_svelte
        self.markup = Markup()
        self.stack: list[_Open] = []
        self.open_counts: Counter[str] = Counter()
        self.missing: set[str] = set()  # closers that the rest of the text lacks, so that none is sought twice

    def read(self) -> Markup:
        position = 0
        while found := _NEXT.search(self.text, position):
            position = found.end()
            if found["comment"]:
                _, position = self._find("-->", found.start() + len("<!")) or (0, position)
            elif found["end_tag"]:
                self._close(found["end_tag"].lower())
            elif found["tag"]:
                position = self._read_element(found["tag"], position)
            elif self.is_svelte:
                position = self._read_svelte_brace(found.start())
            elif self.stack and self.text.startswith("{", position):
                position = self._read_interpolation(position + 1)
        return self.markup

    def _open(self, name: str) -> None:
        self.stack.append(_Open(name, len(self.markup.scripts)))
        self.open_counts[name] += 1

    def _close(self, name: str) -> None:
        """End the latest element of a name. The scripts within it belong to the page, not to the component."""
        while self.open_counts[name]:
            opened = self.stack.pop()
            self.open_counts[opened.name] -= 1
            if opened.name == name:
                del self.markup.scripts[opened.scripts_before :]
                return

    def _find(self, closer: str, start: int) -> tuple[int, int] | None:
        """Return the span of the next match of a pattern."""
        if closer not in self.missing:
            found = re.compile(closer, re.IGNORECASE).search(self.text, start)
            if found:
                return found.span()
            self.missing.add(closer)
        return None

    def _read_element(self, name: str, position: int) -> int:
        tag = name.lower()
        # Svelte's `<Script>` and `<Input>` are components.
        is_html = name == tag or not self.is_svelte
        is_script = is_html and tag == "script"
        attributes, position = self._read_attributes(position, has_expressions=self.is_svelte and not is_script)
        tag_end = _TAG_END.match(self.text, position)
        start = end = position = tag_end.end() if tag_end else position
        has_content = not (tag_end and tag_end[0] == "/>") and not (name in _VOID and (self.is_svelte or self.stack))
        if has_content and is_html and self._has_raw_content(tag, attributes):
            unclosed_end = len(self.text) if is_script else start
            closer = rf"</{re.escape(tag)}(?=[\s/>]|\Z)"
            end, position = self._find(closer, start) or (unclosed_end, unclosed_end)
        elif has_content:
            self._open(tag)
        element = Element(name, attributes, start, end)
        self.markup.elements.append(element)
        if is_script:
            self.markup.scripts.append(element)
        return position

    def _has_raw_content(self, tag: str, attributes: dict[str, str]) -> bool:
        """In Vue that includes a template in another language, such as Pug. Custom blocks are read as markup."""
        if tag == "template" and not self.stack:
            return attributes.get("lang", "html") not in ("html", "")
        return tag in _RAW_TEXT

    def _read_attributes(self, position: int, *, has_expressions: bool) -> tuple[dict[str, str], int]:
        attributes: dict[str, str] = {}
        while True:
            attribute = _ATTRIBUTE.match(self.text, position)
            assert attribute is not None
            position = attribute.end()
            value = ""
            if attribute["equals"]:
                value, position = self._read_value(position, has_expressions=has_expressions)
            elif not attribute["name"]:
                if not self.text.startswith("{", position):
                    return attributes, position
                position = self._read_expression(position)  # `{name}` or `{...rest}`
            attributes[attribute["name"]] = value

    def _read_value(self, position: int, *, has_expressions: bool) -> tuple[str, int]:
        quote = self.text[position : position + 1]
        value_end = _VALUE_END.get(quote, _UNQUOTED_END)
        start = position = position + (quote in _VALUE_END)
        while True:
            stop = value_end.search(self.text, position)
            assert stop is not None
            if stop[0] != "{":
                return self.text[start : stop.start()], stop.end()
            position = self._read_expression(stop.start()) if has_expressions else stop.end()

    def _read_interpolation(self, position: int) -> int:
        """Vue's ends at the first `}}`."""
        closer = self._find(r"\}\}|(?=\n</template>)", position)
        if closer is None:
            return position
        self.markup.expressions.append(self.text[position : closer[0]])
        return closer[1]

    def _read_svelte_brace(self, position: int) -> int:
        block = _SVELTE_BLOCK.match(self.text, position)
        if block and block["closes"]:
            self._close("#" + block["closes"])
            return block.end()
        if block:
            self._open("#" + block["opens"])
        return self._read_expression(position)

    def _read_expression(self, brace: int) -> int:
        """Svelte's ends at the matching brace."""
        if "}" not in self.missing:
            depth = 0
            for token_type, _, offset in scan(self.text, WITHOUT_JSX, brace):
                depth += (token_type in OPENERS) - (token_type in CLOSERS)
                if depth == 0:
                    self.markup.expressions.append(self.text[brace + 1 : offset])
                    return offset + 1
            self.missing.add("}")
            self.markup.expressions.append(self.text[brace + 1 :])
        return brace + 1
