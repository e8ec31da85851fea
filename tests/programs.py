"""Small random programs over three variables. `flip()` alone steers them, so an edit does not change their course."""

import random
import re

NAMES = ("va", "vb", "vc")

# `N` is any of the names, `E` an expression, and a line with only `B` a block. `L` is a loop's block, `F` a body.
PYTHON_EXPRESSIONS = [
    *["make()", "make(N)"] * 5,
    "(make(N) if flip() else make())",
    "(flip() and make(N))",
    "(flip() and (N := make()))",
    "(N := make(N))",
    "[make(N) for N in items()]",
    "[make() for N in items(N) if make(N) for N in items(N)]",
    "(lambda: make(N))()",
    "(lambda N=make(N): make(N))()",
    "f'{N}'",
]
PYTHON_SIMPLE = [
    *["N = E"] * 6,
    *["E"] * 5,
    "N, N = E, E",
    "N += make()",
    "N: int",
    "del N",
    "risky()",
    "import os as N",
]
PYTHON_COMPOUND = [
    "if flip():\n B",
    "if flip():\n B\nelse:\n B",
    "if flip() and (N := make()):\n B\nelif flip():\n B\nelse:\n B",
    "if flip():\n B\n raise Failure",
    "for N in items():\n L",
    "for N in items(N):\n L\nelse:\n B",
    "while flip():\n L",
    "while True:\n if flip():\n  B\n  break\n B",
    "try:\n risky()\n B\nexcept Failure:\n B",
    "try:\n B\n risky()\nexcept Failure as N:\n B\nelse:\n B",
    "try:\n risky()\n B\nfinally:\n E",
    "with suppress(Failure):\n risky()\n B",
    "with nullcontext(make()) as N:\n B",
    "match flip():\n case True:\n  B\n case _:\n  B",
    "def inner():\n F\nB\ninner()",
    "def inner():\n global N\n F\ninner()",
    "def inner():\n make(N)\ndef outer():\n inner()\nB\nouter()",
    "class Box:\n F",
    "class Box:\n N = make()\n def method(self):\n  F\nB\nBox().method()",
]
JAVASCRIPT_EXPRESSIONS = [
    *["make()", "make(N)", "make(N.size)"] * 4,
    "make(flip() ? N.size : 0)",
    "make(flip() && (N = make()))",
    "make(typeof N)",
    "make({N})",
    "(() => make(N))()",
    "make(items().map(() => N))",
    "(function (N = make(N), N = make(N)) { return make(N); })()",
]
JAVASCRIPT_SIMPLE = [
    *["N = E;", "E;"] * 4,
    *["const N = E;", "let N = E;", "let N;", "var N = E;", "var N;"],
    *["[N, N] = [E, E];", "({k: N = E} = {});", "N++;", "N += 1;", "risky();", "class N {}"],
    "const {p: N = E, q: N = E} = {};",
]
JAVASCRIPT_COMPOUND = [
    "if (flip()) {\n B\n}",
    "if (flip()) {\n B\n} else if (flip()) {\n B\n} else {\n B\n}",
    "{\n B\n}",
    "for (const N of items(N)) {\n L\n}",
    "for (N of items()) {\n L\n}",
    "for (let N = E; flip(); N++) {\n L\n}",
    "while (flip()) {\n L\n}",
    "do {\n L\n} while (flip());",
    "try {\n risky();\n B\n} catch (error) {\n only(error);\n B\n}",
    "switch (flip()) {\ncase true:\n B\n break;\ndefault:\n B\n}",
    "B\nhoisted();\nB\nfunction hoisted() {\n make(N);\n}",
    "{\n const later = () => make(N);\n B\n later();\n}",
    "{\n class Box { static field = make(N); other = make(N); }\n B\n new Box();\n}",
]


class Writer:
    """Fills in the templates of one language."""

    def __init__(self, seed, language):
        self.random = random.Random(seed)
        self.is_python = language == "python"
        self.expressions = PYTHON_EXPRESSIONS if self.is_python else JAVASCRIPT_EXPRESSIONS
        self.simple = PYTHON_SIMPLE if self.is_python else JAVASCRIPT_SIMPLE
        self.compound = PYTHON_COMPOUND if self.is_python else JAVASCRIPT_COMPOUND

    def program(self):
        body = self.block(depth=2, in_loop=False, length=4)
        inside = "\n".join(" " + line for line in body)
        if not self.is_python:
            start = self.fill(self.random.choice(["let N = make();", "var N;", "const N = make();"]))
            return self.fill(f"{start}\n(function (N) {{\n{inside}\n}})(make());\n")
        if self.random.random() < 0.25:
            return self.fill("N = make()\n") + "\n".join(body) + "\n"
        return self.fill(f"N = make()\ndef main(N):\n{inside}\nmain(make())\n")

    def block(self, depth, in_loop, length=2):
        lines = []
        for _ in range(self.random.randint(length // 2, length)):
            is_compound = depth and self.random.random() < 0.4
            template = self.random.choice(self.compound if is_compound else self.simple)
            for line in template.split("\n"):
                lines += self.expand(line, depth - 1, in_loop)
        if in_loop and self.random.random() < 0.3:
            jump = self.random.choice(["break", "continue"])
            lines.append(jump if self.is_python else f"{jump};")
        return lines

    def expand(self, line, depth, in_loop):
        hole = line.strip()
        if hole not in ("B", "L", "F"):
            return [self.fill(line)]
        is_in_loop = hole == "L" or (in_loop and hole == "B" and line != hole)
        return [line.removesuffix(hole) + inner for inner in self.block(depth, is_in_loop)]

    def fill(self, template):
        text = re.sub(r"\bE\b", lambda _: self.random.choice(self.expressions), template)
        return re.sub(r"\bN\b", lambda _: self.random.choice(NAMES), text)
