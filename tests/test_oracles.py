"""The front end against two independent parsers."""

import esprima
import libcst
import pytest
from helpers import ROOT, STDLIB
from libcst import metadata

from varmisuse.syntax.javascript.table import JAVASCRIPT
from varmisuse.syntax.parse import parse
from varmisuse.syntax.python.table import PYTHON
from varmisuse.syntax.tree.units import Use


def our_reads(text, language):
    """Map each read's position to its name and the position of its variable's first declaration."""
    parsed = parse(text, language)
    assert parsed.error is None
    return (
        {
            parsed.position(int(offset)): (
                parsed.strings[node["name"]],
                parsed.position(unit.declarations[node["variable"]]),
            )
            for unit in parsed.units
            if not unit.is_module and len(unit.variables) > 1
            for node, offset in zip(unit.nodes, unit.offsets, strict=True)
            if node["use"] == Use.READ
        },
        [unit.span for unit in parsed.units if not unit.is_module],
        parsed,
    )


# libcst does not bind `case` captures, and keeps `:=` inside a comprehension. These modules use neither.
@pytest.mark.parametrize("module", ["functools", "difflib", "contextlib", "heapq", "tokenize", "shutil"])
def test_python_scopes_agree_with_libcst(module):
    text = (STDLIB / f"{module}.py").read_text("utf-8")
    ours, spans, parsed = our_reads(text, PYTHON)
    extents = [(parsed.position(start), parsed.position(end)) for start, end in spans]
    wrapper = metadata.MetadataWrapper(libcst.parse_module(text))
    positions, scopes = wrapper.resolve(metadata.PositionProvider), wrapper.resolve(metadata.ScopeProvider)

    theirs = {}
    for scope in set(scopes.values()) - {None}:
        for access in scope.accesses:
            start = positions[access.node].start
            place = (start.line, start.column + 1)
            if not isinstance(access.node, libcst.Name) or access.is_annotation:
                continue
            owners = {a.scope for a in access.referents or scope[access.node.value]}
            local = [s for s in owners if isinstance(s, metadata.FunctionScope | metadata.ComprehensionScope)]
            if local and any(first <= place < last for first, last in extents):
                theirs[place] = (access.node.value, local[0])
    deleted = {place for place in theirs if parsed.line(place[0]).lstrip().startswith("del ")} - ours.keys()
    assert ours.keys() == theirs.keys() - deleted
    assert len(ours) > 100
    # The two divide the reads into variables in the same way.
    pairs = {(ours[place], theirs[place]) for place in ours}
    assert len(pairs) == len({our for our, _ in pairs}) == len({their for _, their in pairs})


SCRIPT = """\
function outer(größe, {a, b: [c = a, ...d]}, callback) {
  var label = "né 漢字", total = 0;
  loop: for (let i = 0; i < größe; i++) {
    for (const key in a) { if (!a[key]) continue loop; total += a[key].total * i; }
  }
  try { callback(`é${label}`, {c, d: d.length, [label]: /a/.test(c)}); } catch (error) { throw error; }
  class Box extends c { size(a) { return a ? new Box(total) : typeof d; } }
  ({a, b: total} = d);
  return async (x, y = x) => { switch (x) { case y: return await <p a={a} {...y}>x {label}</p>; } };
}
"""


def esprima_reads(node, role=None, is_target=False):
    if isinstance(node, list):
        for item in node:
            yield from esprima_reads(item, role, is_target)
    elif isinstance(node, dict) and node.get("type") == "Identifier":
        if not is_target and role != "label":
            yield (node["loc"]["start"]["line"], node["loc"]["start"]["column"] + 1), node["name"]
    elif isinstance(node, dict):
        for key, child in node.items():
            if key in ("key", "property") and not node.get("computed"):
                continue
            assigns = key == "left" and (node.get("operator") == "=" or node["type"].startswith("For"))
            inherits = is_target and key not in ("right", "key", "object", "property")
            yield from esprima_reads(child, key, assigns or inherits or key in ("id", "params", "param"))


@pytest.mark.parametrize("text", [SCRIPT, (ROOT / "examples/thumbnail.js").read_text()], ids=["script", "example"])
def test_javascript_reads_and_positions_agree_with_esprima(text):
    theirs = dict(esprima_reads(esprima.parseModule(text, loc=True, jsx=True).toDict()))
    ours = {place: name for place, (name, _) in our_reads(text, JAVASCRIPT)[0].items()}
    assert ours == {place: name for place, name in theirs.items() if name != "Math"}
