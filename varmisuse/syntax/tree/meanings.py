"""Which variable each name of a file means."""

from collections.abc import Container

from varmisuse.syntax.table import Mode
from varmisuse.syntax.tree.drafts import MODULE
from varmisuse.syntax.tree.members import Members
from varmisuse.syntax.tree.outline import Outline
from varmisuse.syntax.tree.scopes import Variable
from varmisuse.syntax.tree.units import Use

# Looking up a member of an enum is slow.
_READS, _DEFINES = Mode.READ, Mode.DEFINITION
_READ, _WRITE, _MENTION = Use.READ.value, Use.WRITE.value, Use.MENTION.value


class Meanings:
    """The nodes that name a checked variable, but for some that are left out."""

    def __init__(self, outline: Outline, left_out: Container[int] = ()) -> None:
        # By node
        self.of_functions: dict[int, Variable] = {}
        self.of_module: dict[int, Variable] = {}
        self.uses: dict[int, int] = {}
        self.counts: dict[Variable, int] = {}  # of each variable's occurrences
        self._resolve(outline, left_out)
        self._function_nodes = sorted(self.of_functions)
        self._module_nodes = sorted(self.of_module)

    def within(self, members: Members) -> tuple[list[int], list[Variable]]:
        """Return a unit's nodes that name a local, and those locals. The module's count only in module-level code."""
        nodes = members.among(self._function_nodes)
        if members.root != MODULE:
            return nodes, [self.of_functions[node] for node in nodes]
        nodes = sorted(nodes + members.among(self._module_nodes))
        return nodes, [self.of_module.get(node) or self.of_functions[node] for node in nodes]

    def _resolve(self, outline: Outline, left_out: Container[int]) -> None:
        names, counts = outline.names, self.counts
        for node, (scope, mode) in outline.occurrences.items():
            variable = None if node in left_out else scope.resolve(names[node])
            if variable is None or not is_checked(variable):
                continue
            by_node = self.of_functions if variable.scope.parent else self.of_module
            by_node[node] = variable
            if mode is None:
                self.uses[node] = _MENTION
            else:
                self.uses[node] = _READ if mode is _READS else _WRITE
            counts[variable] = counts.get(variable, 0) + 1

        # A component's template is one more place that uses a variable of the module.
        module_variables = outline.functions[MODULE].names
        for name in outline.used_outside & module_variables.keys():
            variable = module_variables[name]
            counts[variable] = counts.get(variable, 0) + 1


def is_checked(variable: Variable) -> bool:
    """A class's variables are never locals, nor are the module's functions, classes and imports."""
    scope = variable.scope
    return not scope.is_class if scope.parent else variable.mode is not _DEFINES
