"""Time varmisuse beside its peers, as whole processes, and print the table of docs/speed.md.

    python benchmarks/speed.py --repos DIR --node-modules DIR [CASE]...

pylint, pyflakes, mypy, pre-commit and a `python` with jedi are taken from PATH. Install them apart from any library:
pylint is slower where it can read what the code imports. `--node-modules` holds eslint, @eslint/js and
typescript-eslint. `--avx2` times the main scans again with newer instructions hidden; see plain_avx2.c.
"""

import argparse
import json
import os
import re
import shutil
import sysconfig
import tempfile
from pathlib import Path

import workloads
from timing import Timing, check_out, commit_all, held_to_avx2, lines, measure, row

MEDIUM = workloads.PROJECT
LARGE = ("ansible/ansible", "freeipa/freeipa", "biolab/orange3", "ganeti/ganeti", MEDIUM)
SCRIPTS = {"JavaScript": "openstreetmap/iD", "TypeScript": "xtermjs/xterm.js"}
COLD = "varmisuse scan --no-cache"
PYLINT = "pylint --rcfile=/dev/null --persistent=n --exit-zero"
PATIENCE = 20  # on the large tree, a peer is stopped at this many times our own time
ESLINT = """import js from "@eslint/js";
import ts from "typescript-eslint";
export default [js.configs.recommended, ...(%s ? ts.configs.recommended : [])];
"""
DOT = re.compile(r"[^#'\"]*[a-z]\.(?=[a-z])")
JEDI = "import jedi, sys; jedi.Script(path=sys.argv[1]).complete(int(sys.argv[2]), int(sys.argv[3]) - 1)"


def _on_avx2(options: argparse.Namespace, command: str, folder: Path, runs: int, peer: tuple[str, Timing]) -> None:
    """The peer is not timed again, since it makes no use of the newer instructions."""
    if options.avx2:
        row("The same, held to AVX2", measure(held_to_avx2(command, folder.parent), folder, runs), peer)


def _tree(folder: Path, options: argparse.Namespace, files: list[Path], title: str, patience: float, runs: int) -> None:
    cold = measure(COLD, folder, runs)
    peers = {
        "`pylint -j2`": f"{PYLINT} -j2 --recursive=y .",
        "pyflakes": "pyflakes .",
        "mypy": "mypy --cache-dir=/dev/null --ignore-missing-imports --check-untyped-defs --explicit-package-bases .",
    }
    timings = [(name, measure(peer, folder, 1, patience * cold.seconds, 2)) for name, peer in peers.items()]
    row(f"Cold scan of {title}, {lines(*files):,} lines", cold, *timings)
    _on_avx2(options, COLD, folder, runs, timings[0])
    measure("varmisuse scan", folder)
    row("The same again, nothing changed", measure("varmisuse scan", folder, 3), ("cold", cold))


def medium(folder: Path, options: argparse.Namespace) -> None:
    """A Python project."""
    _tree(folder, options, check_out(MEDIUM, "python", options.repos, folder), MEDIUM, 1000, 3)


def library(folder: Path, options: argparse.Namespace) -> None:
    """The standard library's top-level modules, on which pylint is quick, and one of them that imports little."""
    for module in Path(sysconfig.get_path("stdlib")).glob("*.py"):
        shutil.copy(module, folder / f"std_{module.name}")  # under its own name it would hide the real one from pylint
    title = f"Cold scan of the standard library's top-level modules, {lines(*folder.glob('*.py')):,} lines"
    on_tree = ("`pylint -j2`", measure(f"{PYLINT} -j2 --recursive=y .", folder))
    row(title, measure(COLD, folder, 3), on_tree)
    _on_avx2(options, COLD, folder, 3, on_tree)
    file = folder / "std_textwrap.py"
    peer = measure(f"{PYLINT} {file}", folder, 5)
    row(f"`textwrap.py`, {lines(file)} lines with one import", measure(f"{COLD} {file}", folder, 9), ("pylint", peer))
    _on_avx2(options, f"{COLD} {file}", folder, 9, ("pylint", peer))


def review(folder: Path, options: argparse.Namespace) -> None:
    """The Python project at `review`, and how long the reviewer takes to start. Its weights are merged first."""
    files = check_out(MEDIUM, "python", options.repos, folder)
    one_suspect = f"{COLD} --depth review {workloads.EXAMPLE}"
    measure(one_suspect, folder)
    row("`--depth review` of one small file", measure(one_suspect, folder, 2))
    peer = ("`pylint -j2`", measure(f"{PYLINT} -j2 --recursive=y .", folder))
    row(f"`--depth review` of {MEDIUM}, {lines(*files):,} lines", measure(f"{COLD} --depth review", folder), peer)
    _on_avx2(options, f"{COLD} --depth review", folder, 1, peer)


def large(folder: Path, options: argparse.Namespace) -> None:
    """Five of them together, and one changed file among them."""
    files = [file for name in LARGE for file in check_out(name, "python", options.repos, folder / name.split("/")[1])]
    _tree(folder, options, files, "five Python projects", PATIENCE, 1)
    commit_all(folder)
    changed = min(files, key=lambda file: abs(lines(file) - 500))
    changed.write_bytes(changed.read_bytes() + b"\n\ndef added(first, second):\n    return first - second\n")
    alone = measure(f"{COLD} {changed}", folder, 5)
    row("`--changed-since`, one file changed", measure(f"{COLD} --changed-since HEAD", folder, 5), ("that file", alone))


def files(folder: Path, options: argparse.Namespace) -> None:
    """The five files that are nearest to 500 lines: each alone, and as a commit."""
    chosen = sorted(check_out(MEDIUM, "python", options.repos, folder), key=lambda file: abs(lines(file) - 500))[:5]
    for file in chosen:
        peer = measure(f"{PYLINT} {file}", folder, 3)
        row(f"`{file.name}`, {lines(file)} lines", measure(f"{COLD} {file}", folder, 5), ("pylint", peer))
    entries = {"ours": f"{COLD} --force-exclude", "pylint": PYLINT}
    hooks = [
        {"id": name, "name": name, "entry": entry, "language": "system", "require_serial": True}
        for name, entry in entries.items()
    ]
    (folder / ".pre-commit-config.yaml").write_text(json.dumps({"repos": [{"repo": "local", "hooks": hooks}]}))
    commit_all(folder)
    ours, peer = (measure(f"pre-commit run {name} --files {' '.join(map(str, chosen))}", folder, 3) for name in entries)
    row("Those five through pre-commit", ours, ("pylint", peer))


def scripts(folder: Path, options: argparse.Namespace) -> None:
    """JavaScript and TypeScript."""
    for language, name in SCRIPTS.items():
        own = folder / language
        own.mkdir()
        count = lines(*check_out(name, "javascript", options.repos, own))
        cold = measure(COLD, own, 3)
        (own / "node_modules").symlink_to(options.node_modules.resolve())
        (own / "eslint.config.mjs").write_text(ESLINT % json.dumps(language == "TypeScript"))
        peer = measure("node node_modules/eslint/bin/eslint.js --config eslint.config.mjs .", own, 3)
        row(f"Cold scan of {name}, {count:,} lines of {language}", cold, ("ESLint", peer))
        _on_avx2(options, COLD, own, 3, ("ESLint", peer))


def complete(folder: Path, options: argparse.Namespace) -> None:
    """The last attribute of the file that is nearest to 1,000 lines."""
    file = min(check_out(MEDIUM, "python", options.repos, folder), key=lambda file: abs(lines(file) - 1000))
    line, text = [pair for pair in enumerate(file.read_text().split("\n"), 1) if DOT.match(pair[1])][-1]
    column = DOT.match(text).end() + 1
    peer = measure(f"python -P -c {JEDI!r} {file} {line} {column}", folder, 5, worst_code=0)
    ours = measure(f"varmisuse complete {file}:{line}:{column}", folder, 5, worst_code=0)
    row(f"`complete` at line {line:,}", ours, ("jedi", peer))
    long = folder / "long.py"
    long.write_text(file.read_text() * 50 + "\n")
    row(f"`complete` at line {lines(long):,}", measure(f"varmisuse complete {long}:{lines(long)}:1", folder, 3))


def main() -> None:
    """Run the chosen cases, or all."""
    cases = {
        case.__name__: case for case in (medium, library, review, large, files, scripts, complete, *workloads.CASES)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
    parser.add_argument("--repos", type=Path, help="clones named owner+name; without it they are downloaded")
    parser.add_argument("--node-modules", type=Path, default=Path("node_modules"))
    parser.add_argument("--avx2", action="store_true")
    options = parser.parse_args()
    print("| Work | Time | Peak memory | Beside it |\n|---|---:|---:|---|")
    for name in options.cases or cases:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["VARMISUSE_CACHE_DIR"] = os.environ["PRE_COMMIT_HOME"] = f"{scratch}/cache"
            folder = Path(scratch, "code")
            folder.mkdir()
            cases[name](folder, options)


if __name__ == "__main__":
    main()
