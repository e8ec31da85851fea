"""The names of a component's script that its template and its styles use."""

import html
import re
from collections.abc import Iterator

from varmisuse.syntax.embedded.markup import Element, Markup
from varmisuse.syntax.javascript.tokens import WITHOUT_JSX
from varmisuse.syntax.lexicon import DOTS, NAME, scan

_WORD = re.compile(r"[\w$]+")
_VUE_DIRECTIVES = ("v-", ":", "@", "#", ".")
_VUE_SAME_NAME = re.compile(r"(?:v-bind:|:|\.)([\w$-]+)")  # `:user-id` is short for `:user-id="userId"`
_VUE_ARGUMENT = re.compile(r"\[([^\[\]]*+)\]")  # as in `:[key]`
_VUE_STYLE_BINDING = re.compile(r"v-bind\(([^;\n]*+)")
_SVELTE_CALLS = ("use", "transition", "in", "out", "animate")  # `use:tooltip={…}` calls `tooltip`
_SVELTE_SAME_NAME = ("bind", "class", "style")  # `bind:value` is short for `bind:value={value}`
_STORE = re.compile(r"(?<![\w$])\$([\w$]+)")  # Svelte's `$count` reads `count`, in the script too


def names_used_by_markup(text: str, markup: Markup, *, is_svelte: bool) -> frozenset[str]:
    """Return the names that may be variables. Prose, classes, CSS properties and attributes after a dot are none."""
    names: set[str] = set()
    for expression in markup.expressions:
        names.update(_names_in(expression))
    for element in markup.elements:
        content = text[element.start : element.end]
        if element.name == "template":  # it has content here only if it is in another language
            names.update(_WORD.findall(content))
        names.update(_used_by_svelte(element) if is_svelte else _used_by_vue(element, content))
    if is_svelte:
        names.update(_STORE.findall(text))
    return frozenset(names)


def _used_by_vue(element: Element, content: str) -> Iterator[str]:
    tag = element.name.partition(".")[0]
    if not tag.islower() or "-" in tag or "." in element.name:  # a component, not an element of HTML
        camel = _camel_case(tag)
        yield from (camel, camel[:1].upper() + camel[1:], camel[:1].lower() + camel[1:])
    if tag in ("style", "textarea"):
        bindings = _VUE_STYLE_BINDING.findall(content) if tag == "style" else [content]
        for binding in bindings:
            yield from _WORD.findall(binding)
    for name, value in element.attributes.items():
        if name == "ref":
            yield value
        if not name.startswith(_VUE_DIRECTIVES):
            continue
        yield from _names_in(html.unescape(value))
        for argument in _VUE_ARGUMENT.findall(name):
            yield from _names_in(argument)
        same_name = _VUE_SAME_NAME.match(name)
        if same_name and not value:
            yield _camel_case(same_name[1])
        elif name.startswith("v-"):
            yield _camel_case(re.split(r"[:.]", name)[0])  # `v-focus` is the variable `vFocus`


def _used_by_svelte(element: Element) -> Iterator[str]:
    if element.name[0].isupper() or "." in element.name:
        yield element.name.partition(".")[0]
    for name, value in element.attributes.items():
        directive, _, argument = name.partition(":")
        if directive in _SVELTE_CALLS or (directive in _SVELTE_SAME_NAME and not value):
            yield from _WORD.findall(argument)[:1]


def _names_in(expression: str) -> Iterator[str]:
    previous_type = ""
    for token_type, word, _ in scan(expression, WITHOUT_JSX):
        if token_type is NAME and previous_type not in DOTS:
            yield word
        previous_type = token_type


def _camel_case(name: str) -> str:
    return re.sub(r"-(\w)", lambda hyphen: hyphen[1].upper(), name)
