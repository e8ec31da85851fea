"""CPython's parser, as an oracle for benchmarks/parsing.py. Nothing is compiled or run.

Each line of input is JSON: {path, text, wants_reads}. Each line of output is {accepted, reads}, where `reads` are the
UTF-8 offsets of the names that are read as values. Run it with the newest Python that you have.
"""

import ast
import gc
import json
import re
import sys
import warnings

TYPE_FIELDS = ("annotation", "returns", "type_params")


def reads_of(module: ast.Module, text: str) -> list[int]:
    """Return where a name is loaded, outside types."""
    line_starts = [0, *(line_end.end() for line_end in re.finditer(b"\n", text.encode()))]
    reads = []
    pending: list[ast.AST] = [module]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            reads.append(line_starts[node.lineno - 1] + node.col_offset)
        if type(node).__name__ == "TypeAlias":
            continue
        for field, value in ast.iter_fields(node):
            if field not in TYPE_FIELDS:
                children = value if isinstance(value, list) else [value]
                pending += [child for child in children if isinstance(child, ast.AST)]
    return sorted(reads)


def answer(text: str, wants_reads: bool) -> dict[str, object]:
    """Return the verdict on one file."""
    try:
        module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {"accepted": False, "reads": []}
    return {"accepted": True, "reads": reads_of(module, text) if wants_reads else []}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    gc.disable()  # syntax trees have no cycles
    for line in sys.stdin:
        request = json.loads(line)
        print(json.dumps(answer(request["text"], request["wants_reads"])), flush=True)
