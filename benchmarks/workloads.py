"""The cases of speed.py that have no peer."""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path

from timing import check_out, lines, measure, pinned, row

from varmisuse.training.corpus.manifests import as_line

EXAMPLE = Path(__file__).parents[1] / "examples" / "scheduling.py"
PROJECT = "hyperspy/hyperspy"
BUG = """def overlap{0}(first, second):
    first_start, first_end = first.start, first.end
    second_start, second_end = second.start, second.end
    return max(first_start, second_start), min(first_end, second_start)
"""


def start(folder: Path, _options: argparse.Namespace) -> None:
    """The commands that do nothing."""
    row("`--help`", measure("varmisuse --help", folder, 5))


def reports(folder: Path, _options: argparse.Namespace) -> None:
    """Many findings."""
    for number in range(100):
        (folder / f"f{number}.py").write_text("".join(BUG.format(100 * number + i) for i in range(100)))
    scan = "varmisuse scan --min-confidence 0"
    done = subprocess.run([*scan.split(), "--output-format=json"], cwd=folder, stdout=subprocess.PIPE)
    count = len(json.loads(done.stdout))
    for name in ("full", "sarif"):
        row(f"{count:,} cached findings as `{name}`", measure(f"{scan} --output-format {name}", folder, 3))
    row("Writing them to a baseline", measure(f"{scan} --baseline b.json --update-baseline", folder))
    row("Scanning against that baseline", measure(f"{scan} --baseline b.json", folder, 3))


def tiny(folder: Path, _options: argparse.Namespace) -> None:
    """Many files."""
    for number in range(20_000):
        (folder / str(number % 200)).mkdir(exist_ok=True)
        (folder / f"{number % 200}/f{number}.py").write_text(f"def f{number}(a, b):\n    return a - b\n")
    row("20,000 files of one two-line function", measure("varmisuse scan", folder))
    row("The same again, nothing changed", measure("varmisuse scan", folder))


def long(folder: Path, _options: argparse.Namespace) -> None:
    """One function that grows."""
    for count in (1000, 10_000):
        body = "".join(f"    v{i + 1} = v{i} + v{i // 2}\n" for i in range(count))
        (folder / "long.py").write_text(f"def f(v0):\n{body}")
        row(f"One function of {count:,} lines and variables", measure("varmisuse scan --no-cache", folder))


def notebooks(folder: Path, options: argparse.Namespace) -> None:
    """A project's files as notebooks, with a cell for each definition and a picture in each notebook."""
    files = check_out(PROJECT, "python", options.repos, folder.parent / "source")
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 200_000}}
    for number, file in enumerate(files):
        parts = re.split(r"(?<=\n\n\n)(?=def |class |@)", file.read_text())
        cells = [{"cell_type": "code", "outputs": [], "source": part.splitlines(True)} for part in parts]
        cells[0]["outputs"].append(picture)
        (folder / f"{number}.ipynb").write_text(json.dumps({"cells": cells, "metadata": {}}, indent=1))
    row(f"{len(files)} notebooks with pictures, {lines(*files):,} lines", measure("varmisuse scan --no-cache", folder))


def api(folder: Path, _options: argparse.Namespace) -> None:
    """The Python API in a loop."""
    for call in ("scan_text(text)", "complete_text(text, 9, 26)"):
        program = f"import varmisuse; text = open({str(EXAMPLE)!r}).read(); [varmisuse.{call} for _ in range(1000)]"
        timing = measure(f'{sys.executable} -c "{program}"', folder, worst_code=0)
        row(f"1,000 calls of `{call.partition('(')[0]}` on {lines(EXAMPLE)} lines", timing)


def corpus(folder: Path, options: argparse.Namespace) -> None:
    """Preparing training data."""
    (folder / "one.jsonl").write_bytes(as_line(pinned(PROJECT)))
    repos = f"--repos {options.repos.resolve()}" if options.repos else ""
    for command in ("build", "mine"):
        timing = measure(f"varmisuse corpus {command} one.jsonl --language python --output {command} {repos}", folder)
        row(f"`corpus {command}` of {PROJECT}", timing)


def training(folder: Path, options: argparse.Namespace) -> None:
    """The two encoders at the bundled sizes, on one core. The time is that of the steps alone."""
    check_out(PROJECT, "python", options.repos, folder / "source")
    speeds = []
    for encoder in ("layered", "paper"):
        (folder / "r.toml").write_text(f'[network]\nencoder = "{encoder}"\n[training]\nnodes = 250_000\n')
        command = f"env OMP_NUM_THREADS=1 varmisuse train source --recipe r.toml --output {encoder}".split()
        log = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
        speeds.append(int(re.findall(r"([\d,]+) nodes/s", log)[-1].replace(",", "")))
    peer = f"`paper` encoder: {speeds[1]:,} nodes/s, {speeds[0] / speeds[1]:.1f}×"
    print(f"| Training, on one core | {speeds[0]:,} nodes/s | | {peer} |", flush=True)


CASES = (start, reports, tiny, long, notebooks, api, corpus, training)
