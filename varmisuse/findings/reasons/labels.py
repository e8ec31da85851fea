"""Facts about what the code calls a value: the parameter, key or variable that receives it, or the text beside it."""

import re

from tree_sitter import Node

from varmisuse.findings.code.names import WORD
from varmisuse.findings.code.nodes import (
    ARGUMENTS,
    BLOCKS,
    FUNCTIONS,
    GIVERS,
    MEMBERS,
    SUBSCRIPTS,
    Ancestry,
    field,
    holds,
    kinds,
    parts,
    past_wrappers,
    value_of,
)
from varmisuse.findings.code.roles import Role
from varmisuse.findings.reasons.callees import parameter_for
from varmisuse.findings.reasons.slip import Fact, Slip
from varmisuse.findings.reasons.spelling import telling_word, words_of

_GIVERS = GIVERS | kinds("augmented_assignment augmented_assignment_expression")
_NAME = re.compile(r"#?[\w$-]{1,60}")
_STRINGS = kinds("string template_string")
_LONGEST = 200  # bytes of a value or a text that is looked into
_SHORTEST_WORD = 3  # shorter ones turn up in a text by chance


def named_receiver(slip: Slip) -> Fact | None:
    """Say: "the parameter is named `height`", or the key, or the variable that is assigned."""
    if slip.role is not Role.READ:
        return _named_value(slip)
    value = past_wrappers(slip.ancestry)
    for index in range(len(value) - 1):
        node, parent = value[index : index + 2]
        if parent.type in BLOCKS or parent.type in FUNCTIONS or node.end_byte - node.start_byte > _LONGEST:
            break
        kind, label = _receiver(slip, value[index:])
        if label is None:
            continue
        name = slip.code.text(label)
        if not _NAME.fullmatch(name):
            continue
        if index == 0:
            fact = _named(slip, f"the {kind}", label)
            if fact:
                return fact
        word = telling_word(name, slip.suggested, slip.found)
        if index and word and not word.isdigit() and name != slip.suggested and not _has_word(slip, node, word):
            return Fact(f"the result goes to `{name}`, but uses no name with the word `{word}`", (label.byte_range,))
    return None


def named_in_swap(slip: Slip) -> Fact | None:
    """Say: "the parameter that takes `height` is named `width`". It must say which of the two it means."""
    if slip.role is not Role.READ:
        return None
    kind, label = _receiver(slip, past_wrappers(slip.ancestry))
    return _named(slip, f"the {kind} that takes `{slip.found}`", label)


def named_in_text(slip: Slip) -> Fact | None:
    """Say: "the text beside it says `height`, and not `width`"."""
    node, parent = past_wrappers(slip.ancestry)[:2]
    if parent.type in ("interpolation", "template_substitution"):
        texts = [parent.prev_named_sibling]
    elif parent.type in ARGUMENTS or parent.type in ("binary_operator", "binary_expression"):
        texts = [node.prev_named_sibling]
        callee = parent.prev_named_sibling if parent.type in ARGUMENTS and parent.named_child_count == 1 else None
        if callee and callee.type in MEMBERS:  # `"...".format(width)`
            texts.append(field(callee, "object"))
    else:
        return None
    for text in texts:
        if text is None or not text.type.startswith(("string", "template_string")):
            continue
        if text.end_byte - text.start_byte > _LONGEST or any(part.type == "interpolation" for part in parts(text)):
            continue
        content = slip.code.text(text)
        word = telling_word(content, slip.suggested, slip.found)
        is_name_only = len(words_of(content)) == 1
        if word and (len(word) >= _SHORTEST_WORD or is_name_only) and not _has_word(slip, parent, word, but=text):
            return Fact(f'the text beside it says "{word}", as `{slip.suggested}` does', (text.byte_range,))
    return None


def _receiver(slip: Slip, value: Ancestry) -> tuple[str, Node | None]:
    """Return the name of what takes a value, and what kind of thing that is."""
    node, parent = value[:2]
    kind = parent.type
    if kind in ARGUMENTS:
        return "parameter", parameter_for(slip, value)
    if kind == "keyword_argument":
        return "parameter", field(parent, "name")
    if kind == "pair" and node == field(parent, "value"):
        return "key", _last_name(field(parent, "key"), is_key=not slip.code.is_python)
    if kind == "jsx_expression" and value[2].type == "jsx_attribute":
        return "attribute", parts(value[2])[0]
    if kind in _GIVERS and node == value_of(parent):
        target = _last_name(field(parent, "left") or field(parent, "name"), is_key=True)
        # `height = width` is no argument for `height = height`.
        is_itself = slip.code.text(field(parent, "left") or target) == slip.receiver + slip.suggested
        return "target", None if is_itself else target
    return "", None


def _last_name(node: Node | None, *, is_key: bool) -> Node | None:
    """Return the name in `name`, `a.name`, `a["name"]` or `"name"`. A bare name counts only if it `is_key`."""
    if node is None:
        return None
    if node.type in MEMBERS:
        return parts(node)[-1] if is_key else None
    if node.type in SUBSCRIPTS:
        node, is_key = parts(node)[-1], False
    if node.type in _STRINGS:
        contents = [part for part in parts(node) if part.type not in ("string_start", "string_end")]
        return contents[0] if len(contents) == 1 and contents[0].child_count == 0 else None
    return node if is_key and node.child_count == 0 else None


def _named_value(slip: Slip) -> Fact | None:
    """For a target, the argument runs the other way: "the value is named `height`"."""
    giver = slip.ancestry[1]
    value = value_of(giver) if giver.type in _GIVERS else None
    label = _last_name(value, is_key=True)
    if label is None or slip.code.text(value) == slip.receiver + slip.suggested:
        return None
    return _named(slip, "the value", label)


def _named(slip: Slip, subject: str, label: Node | None) -> Fact | None:
    """Say what something is named, if that name is closer to the suggested one than to the found one."""
    name = slip.code.text(label)
    if label is None or not _NAME.fullmatch(name):
        return None
    text = f"{subject} is named `{name}`"
    word = telling_word(name, slip.suggested, slip.found)
    if words_of(name) == words_of(slip.suggested) != words_of(slip.found) or word == name:
        return Fact(text, (label.byte_range,))
    return Fact(f"{text}, which shares `{word}` with `{slip.suggested}`", (label.byte_range,)) if word else None


def _has_word(slip: Slip, node: Node, word: str, but: Node | None = None) -> bool:
    """Return whether any name in a node has a word, apart from those in one of its parts."""
    if node.end_byte - node.start_byte > 4 * _LONGEST:
        return True
    names = WORD.finditer(slip.code.source, node.start_byte, node.end_byte)
    spelled = [name[0].decode(errors="replace") for name in names if not holds(but, name.start())]
    if len(word) >= _SHORTEST_WORD:  # then a plural, or a name that runs its words together, has it too
        return any(word in name.lower() for name in spelled)
    return any(word in words_of(name) for name in spelled)
