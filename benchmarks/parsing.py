"""Hold the front end against the TypeScript compiler's and CPython's own parsers. See docs/parsing.md.

    npm install --prefix /tmp/oracle typescript@5
    NODE_PATH=/tmp/oracle/node_modules python benchmarks/parsing.py collect CLONES verdicts.db --python python3.14
    python benchmarks/parsing.py report verdicts.db
    NODE_PATH=/tmp/oracle/node_modules python benchmarks/parsing.py slips verdicts.db --python python3.14

`collect` is slow, and asks only the oracles and the bare grammars, so one run serves while the front end changes. It
keeps the text of each file that an oracle or the grammars reject, and of a sample of the rest. `report` parses those.
`slips` deletes one token from each file of the sample, to count how much broken code is still reported.
"""

import json
import random
import sqlite3
import subprocess
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import tree_sitter

from varmisuse.errors import VarmisuseError
from varmisuse.syntax.embedded.kinds import LARGEST_SOURCE
from varmisuse.syntax.languages import language_of
from varmisuse.syntax.lexicon import LINE, scan
from varmisuse.syntax.mending.reading import read
from varmisuse.syntax.parse import Parsed, parse
from varmisuse.syntax.source import decode, is_source, machine_made
from varmisuse.syntax.table import Language, Mode

ORACLES = Path(__file__).parent / "oracles"
SAMPLE_ONE_IN = 16
LARGEST_SLIPPED = 20_000  # characters
HALVES = ("development", "held-out")
SCHEMA = """
    create table if not exists repositories (name primary key);
    create table if not exists files (blob primary key, repository, path, accepted, is_plain, is_sample, text, reads);
"""


class File(NamedTuple):
    """A row of the table of files."""

    blob: str
    repository: str
    path: str
    accepted: bool  # by its oracle
    is_plain: bool  # a grammar accepts it as it stands
    is_sample: bool
    text: str | None
    reads: str  # JSON: the offsets at which its oracle finds a read


class Oracle:
    """A running parser, which answers each line with a line."""

    def __init__(self, *command: str | Path) -> None:
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def ask(self, path: str, text: str, wants_reads: bool) -> tuple[bool, list[int]]:
        """Return whether the text is valid, and the offsets of its reads."""
        request = {"path": path, "text": text, "wants_reads": wants_reads}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        return answer["accepted"], answer["reads"]


def start_oracles(python: str) -> dict[str, Oracle]:
    """Return an oracle for each family of languages."""
    return {
        "python": Oracle(python, "-I", ORACLES / "cpython.py"),
        "javascript": Oracle("node", ORACLES / "typescript.cjs"),
    }


def half_of(repository: str) -> str:
    """Divide the repositories by their names alone."""
    return HALVES[zlib.crc32(repository.encode()) % 2]


def source_files(clone: Path) -> Iterator[tuple[str, str, str]]:
    """Yield the blob's id, the path and the text of each source file at HEAD, unless it is minified or too large."""
    git = ["git", "-C", str(clone / "repo" if (clone / "repo").is_dir() else clone)]
    listing = subprocess.run([*git, "ls-tree", "-rz", "HEAD"], capture_output=True, check=True).stdout
    with subprocess.Popen([*git, "cat-file", "--batch"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        for entry in listing.decode(errors="replace").split("\0")[:-1]:
            description, path = entry.split("\t", 1)
            mode, _, blob = description.split()
            language = language_of(path)
            if not language or not mode.startswith("100") or "node_modules/" in path:
                continue
            reader.stdin.write(f"{blob}\n".encode())
            reader.stdin.flush()
            size = reader.stdout.readline().split()[-1]
            if size == b"missing":
                continue
            data = reader.stdout.read(int(size) + 1)[:-1]
            if len(data) > LARGEST_SOURCE or not is_source(data):
                continue
            try:
                text = decode(data, language)
            except VarmisuseError:
                continue
            if machine_made(text) != "minified":
                yield blob, path, text


def is_plain(text: str, language: Language) -> bool:
    """Return whether the language's first grammar accepts the text without help."""
    parser = tree_sitter.Parser(tree_sitter.Language(language.grammars[0]()))
    return not parser.parse(text.encode()).root_node.has_error


def reads_of(parsed: Parsed) -> set[int]:
    """Return the offsets at which we find a read."""
    outline = parsed.outline
    return {outline.offsets[node] for node, (_, mode) in outline.occurrences.items() if mode is Mode.READ}


@click.group()
def main() -> None:
    """Compare verdicts and names read."""


@main.command()
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("store")
@click.option("--python", default=sys.executable, help="The interpreter whose verdicts count.")
def collect(clones: Path, store: str, python: str) -> None:
    """Store the oracles' verdicts on the repositories in CLONES that STORE does not have yet."""
    database = sqlite3.connect(store, timeout=600)
    database.executescript(SCHEMA)
    oracles = start_oracles(python)
    done = {name for (name,) in database.execute("select name from repositories")}
    seen = {blob for (blob,) in database.execute("select blob from files")}
    for clone in sorted(clones.iterdir()):
        if clone.name in done or not clone.is_dir():
            continue
        try:
            sources = list(source_files(clone))
        except subprocess.CalledProcessError:
            click.echo(f"{clone.name}: git cannot list it", err=True)
            continue
        files = []
        for blob, path, text in sources:
            if blob not in seen:
                seen.add(blob)
                files.append(judged(blob, clone.name, path, text, oracles))
        with database:
            database.executemany("insert into files values (?, ?, ?, ?, ?, ?, ?, ?)", files)
            database.execute("insert into repositories values (?)", [clone.name])
        click.echo(f"{clone.name}: {len(files)} files", err=True)


def judged(blob: str, repository: str, path: str, text: str, oracles: dict[str, Oracle]) -> File:
    """Return what is stored of one file."""
    language = language_of(path)
    plain = is_plain(text, language)
    is_sample = int(blob, 16) % SAMPLE_ONE_IN == 0
    accepted, reads = oracles[language.family].ask(path, text, wants_reads=is_sample or not plain)
    is_kept = is_sample or not plain or not accepted
    return File(blob, repository, path, accepted, plain, is_sample, text if is_kept else None, json.dumps(reads))


def stored_files(store: str, halves: tuple[str, ...]) -> Iterator[File]:
    """Yield the files of one half of the repositories, or of both."""
    database = sqlite3.connect(store, timeout=600)
    for row in database.execute("select * from files order by rowid").fetchall():
        file = File(*row)
        if half_of(file.repository) in halves:
            yield file


def parsed_in_full(text: str, language: Language) -> Parsed | None:
    """Return None for a text that a scan would report as a problem."""
    try:
        parsed = parse(text, language)
    except VarmisuseError:  # past a limit
        return None
    return parsed if parsed.error is None else None


def show(file: File, what: str, text: str, offset: int) -> None:
    """Print one case, with the code around an offset."""
    source = text.encode()
    line = source.count(b"\n", 0, offset) + 1
    excerpt = source[max(0, offset - 60) : offset] + b"<HERE>" + source[offset : offset + 50]
    click.echo(f"{what}: {file.repository}/{file.path}:{line} {excerpt.decode(errors='replace')!r}")


def print_counts(counts: dict[tuple[str, str], Counter[str]]) -> None:
    """Print a Markdown table with a column for each family and half."""
    columns = sorted(counts)
    click.echo("| | " + " | ".join(", ".join(column) for column in columns) + " |")
    click.echo("|---" + "|---:" * len(columns) + "|")
    for measure in sorted(set().union(*counts.values())):
        cells = [f"{counts[column][measure]:,}" for column in columns]
        click.echo(f"| {measure} | {' | '.join(cells)} |")


halves_option = click.option("--half", "halves", type=click.Choice(HALVES), multiple=True, default=HALVES)
cases_option = click.option("--cases", is_flag=True, help="Also print each disagreement.")


@main.command()
@click.argument("store")
@halves_option
@cases_option
def report(store: str, halves: tuple[str, ...], cases: bool) -> None:
    """Count the valid files that we check in full, and compare the names read."""
    counts: dict[tuple[str, str], Counter[str]] = {}
    repositories = set()
    for file in stored_files(store, halves):
        language = language_of(file.path)
        count = counts.setdefault((language.family, half_of(file.repository)), Counter())
        repositories.add(file.repository)
        if not file.accepted:
            count["invalid"] += 1
            count["invalid, and reported"] += not parsed_in_full(file.text, language)
            continue
        count["accepted"] += 1
        count["accepted, but not by the bare grammar"] += not file.is_plain
        if file.text is None:
            continue
        parsed = parsed_in_full(file.text, language)
        count["accepted, but not checked in full"] += not parsed
        if not parsed:
            if cases:
                show(file, "rejected", file.text, read(file.text.encode(), language).first_error() or 0)
            continue
        ours, theirs = reads_of(parsed), set(json.loads(file.reads))
        count["compared files"] += 1
        count["compared reads"] += len(theirs)
        for what, offsets in (("missed", theirs - ours), ("invented", ours - theirs)):
            count[f"compared reads that we {what}"] += len(offsets)
            if offsets and cases:
                show(file, f"{what} {len(offsets)}", file.text, min(offsets))
    click.echo(f"{len(repositories)} repositories")
    print_counts(counts)


@main.command()
@click.argument("store")
@click.option("--python", default=sys.executable, help="The interpreter whose verdicts count.")
@halves_option
@cases_option
def slips(store: str, python: str, halves: tuple[str, ...], cases: bool) -> None:
    """Delete one token from each small file of the sample, and count the broken results that we report."""
    oracles = start_oracles(python)
    counts: dict[tuple[str, str], Counter[str]] = {}
    for file in stored_files(store, halves):
        if not (file.accepted and file.is_sample and file.is_plain and len(file.text) < LARGEST_SLIPPED):
            continue
        language = language_of(file.path)
        tokens = [(word, start) for kind, word, start in scan(file.text, language.lexicon) if kind is not LINE]
        if not tokens:
            continue
        word, start = random.Random(file.blob).choice(tokens)
        broken = file.text[:start] + file.text[start + len(word) :]
        if oracles[language.family].ask(file.path, broken, wants_reads=False)[0]:
            continue
        count = counts.setdefault((language.family, half_of(file.repository)), Counter())
        is_noticed = not is_plain(broken, language)
        is_reported = parse(broken, language, ask_judge=False).error is not None
        count["broken"] += 1
        count["broken, and rejected by the bare grammar"] += is_noticed
        count["broken, and reported"] += is_reported
        if cases and is_noticed and not is_reported:
            show(file, f"passed without {word!r}", broken, len(broken[:start].encode()))
    print_counts(counts)


if __name__ == "__main__":
    main()
