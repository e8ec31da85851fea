"""Snippets with one plain bug each, and small conveniences."""

import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
STDLIB = Path(sysconfig.get_path("stdlib"))
COMMAND = [sys.executable, "-m", "varmisuse"]

PYTHON = """\
def overlap(first, second):
    first_start, first_end = first.start, first.end
    second_start, second_end = second.start, second.end
    start = max(first_start, second_start)
    end = min(first_end, second_start)
    return start, end
"""
PYTHON_BUG = (5, 26, "second_start", "second_end")
FIXED_PYTHON = PYTHON.replace("first_end, second_start", "first_end, second_end")

JAVASCRIPT = """\
function fit(image, scale) {
  const width = image.naturalWidth;
  const height = image.naturalHeight;
  const scaledWidth = Math.round(width * scale);
  const scaledHeight = Math.round(width * scale);
  return [scaledWidth, scaledHeight];
}
"""
JAVASCRIPT_BUG = (5, 35, "width", "height")


def write(path, content=PYTHON):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def brief(findings):
    return [(f["line"], f["column"], f["found"], f["suggested"]) for f in findings]


def paths(findings):
    return [finding["path"] for finding in findings]


def git(*arguments, **options):
    return subprocess.run(["git", *map(str, arguments)], check=True, capture_output=True, **options).stdout.decode()


def commit(message="change"):
    git("add", "-A")
    git("commit", "-qm", message)
    return git("rev-parse", "HEAD").strip()


def notebook(*cells, language="python", **options):
    rows = [{"cell_type": "markdown", "source": ["# Title\n", "second_start"]}]
    rows += [{"cell_type": "code", "outputs": [], "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": rows, "metadata": {"language_info": {"name": language}}}, indent=1, **options)


def shared(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{name} is other people's work, and is not beside this checkout")
    return path
