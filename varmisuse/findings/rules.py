"""The table of rules. Writers, baselines and `varmisuse rule` take all that they say about a rule from here."""

from pathlib import Path
from typing import NamedTuple

VARIABLE_MISUSE = "variable-misuse"
ATTRIBUTE_MISUSE = "attribute-misuse"
WRONG_TARGET = "wrong-target"
SWAPPED_NAMES = "swapped-names"


class Rule(NamedTuple):
    """One kind of slip."""

    name: str
    summary: str
    message: str  # a template with `found` and `suggested`
    description: str
    depths: str  # a sentence on the depths that run it
    wrong: str  # an example in Python, which the rule reports
    right: str  # the same, repaired

    @property
    def help(self) -> str:
        """Return the whole explanation, as text that is also Markdown."""
        paragraphs = [
            self.description,
            self.depths,
            "Wrong:",
            _indented(self.wrong),
            "Right:",
            _indented(self.right),
            "If the code is right as it is, end the line with the comment `varmisuse: ignore`.",
        ]
        return "\n\n".join(paragraphs)

    @property
    def help_uri(self) -> str:
        """Return the address of the rule's section in the manual: inside the package, or beside it in a checkout."""
        package = Path(__file__).resolve().parents[1]
        folder = package if (package / "docs").is_dir() else package.parent
        return f"{(folder / 'docs' / 'rules.md').as_uri()}#{self.name}"


def _indented(code: str) -> str:
    return "\n".join(f"    {line}".rstrip() for line in code.splitlines())


_AT_EVERY_DEPTH = "It runs at every depth, and `--depth full` finds more."

_OVERLAP = """\
def overlap(first, second):
    start = max(first.start, second.start)
    end = min(first.end, {}.end)
    return start, end
"""
_RECTANGLE = """\
class Rectangle:
    def __init__(self, width, height):
        self.width = width
        self.height = height

    def scale(self, factor):
        self.width = self.width * factor
        self.height = self.{} * factor
"""
_CLAMP = """\
def clamp_size(width, height, max_width, max_height):
    if width > max_width:
        width = max_width
    if height > max_height:
        {} = max_height
    return width, height
"""
_CANVAS = """\
def canvas(width, height):
    return [[0] * width for _ in range(height)]

def thumbnail(image):
    width, height = image.size
    return canvas({})
"""

_ALL = (
    Rule(
        name=VARIABLE_MISUSE,
        summary="One variable is read where another may be meant.",
        message="`{found}` is read here, but `{suggested}` may be meant",
        description=(
            "The code reads one variable where the code around it calls for another. "
            "This often follows from copying a line and changing too little of it. "
            "Mostly both names are valid, so that neither a compiler nor a linter objects."
        ),
        depths=_AT_EVERY_DEPTH,
        wrong=_OVERLAP.format("first"),
        right=_OVERLAP.format("second"),
    ),
    Rule(
        name=ATTRIBUTE_MISUSE,
        summary="One attribute is used where another may be meant.",
        message="the attribute `{found}` is used here, but `{suggested}` may be meant",
        description=(
            "The code reads or assigns one attribute of an object where a sibling is called for. "
            "The two often have the same type, so a type checker accepts either."
        ),
        depths=_AT_EVERY_DEPTH,
        wrong=_RECTANGLE.format("width"),
        right=_RECTANGLE.format("height"),
    ),
    Rule(
        name=WRONG_TARGET,
        summary="One variable is assigned where another may be meant.",
        message="`{found}` is assigned here, but `{suggested}` may be meant",
        description=(
            "An assignment goes to the wrong variable. "
            "One variable then loses a value that it should have kept, and the other keeps one that is out of date."
        ),
        depths=_AT_EVERY_DEPTH,
        wrong=_CLAMP.format("width"),
        right=_CLAMP.format("height"),
    ),
    Rule(
        name=SWAPPED_NAMES,
        summary="Two names may have changed places.",
        message="`{found}` and `{suggested}` may have changed places",
        description=(
            "Two names on one line stand in each other's place: as arguments, operands, or parts of a tuple. "
            "The finding is at the first of them, and its repair changes both."
        ),
        depths="It runs at every depth, but seldom finds anything below `--depth full`.",
        wrong=_CANVAS.format("height, width"),
        right=_CANVAS.format("width, height"),
    ),
)
RULES = {rule.name: rule for rule in _ALL}
