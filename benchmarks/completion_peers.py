"""Score the bundled completion model, a frequency baseline and (for Python) jedi on the same positions.

    python benchmarks/completion_peers.py python --repos DIR [--positions N]

The positions are drawn as `varmisuse evaluate completion` draws them, from the repositories of mature-code.jsonl.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from varmisuse.syntax.tokens import tokenize
from varmisuse.training.corpus.manifests import PinnedRepository, read_rows
from varmisuse.training.corpus.sources import pinned_source
from varmisuse.training.evaluation.completion import Position, at_cursors, sample_files, sample_positions

RECENT = 200  # names
FILES = 1000
FIGURES = ("top_1", "top_5", "top_1_with_a_letter", "top_5_with_a_letter")


def frequent(position: Position, typed: str) -> list[str]:
    """Return the recent names, commonest first and then latest first."""
    tokens = tokenize(position.before, position.language)
    strings = list(tokens.strings)
    names = [strings[name] for name in reversed(tokens.names) if name][:RECENT]
    return [name for name, _ in Counter(names).most_common() if name.startswith(typed)]


def by_jedi(position: Position, typed: str) -> list[str]:
    """Return jedi's names in its own order, without keywords. It sees the same text and no other file."""
    import jedi

    with tempfile.TemporaryDirectory() as empty:
        script = jedi.Script(
            position.before + typed, project=jedi.Project(empty), environment=jedi.InterpreterEnvironment()
        )
        try:
            return [item.name for item in script.complete() if item.type != "keyword"]
        except Exception:  # jedi gives up on some unfinished code
            return []


def shares_right(peer: Callable[[Position, str], list[str]], positions: list[Position]) -> list[float]:
    """Return how often the name is first and in the top five, with no letter typed and then with one."""
    shares = []
    for letters in (0, 1):
        offers = [peer(position, position.name[:letters]) for position in positions]
        for top in (1, 5):
            hits = [position.name in names[:top] for position, names in zip(positions, offers, strict=True)]
            shares.append(sum(hits) / len(hits))
    return shares


def score(peer: Callable[[Position, str], list[str]], positions: list[Position]) -> list[float]:
    """Return a peer's shares of right guesses, in the order of FIGURES."""
    shares = []
    for letters in (0, 1):
        offers = [(position.name, peer(position, position.name[:letters])) for position in positions]
        for top in (1, 5):
            hits = sum(name in offered[:top] for name, offered in offers)
            shares.append(hits / len(positions))
    return shares


def show(name: str, shares: list[float]) -> None:
    """Print one row of the table."""
    print(f"| {name} |", " | ".join(f"{100 * share:.1f}" for share in shares), "|", flush=True)


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("language", choices=["python", "javascript"])
    parser.add_argument("--repos", type=Path)
    parser.add_argument("--positions", type=int, default=1000)
    options = parser.parse_args()
    rows = read_rows(Path(__file__).with_name("mature-code.jsonl"), PinnedRepository)
    sources = [pinned_source(row, options.repos) for row in rows if row.language == options.language]
    positions = list(sample_positions(sample_files(sources, options.language, False, FILES), options.positions, 0))

    print("| | Top 1 | Top 5 | Top 1, one letter | Top 5, one letter |\n|---|---:|---:|---:|---:|")
    figures = at_cursors(iter(positions), None)
    show("varmisuse", [figures[name] for name in FIGURES])
    show("varmisuse, with the lines below", [figures[f"editing_{name}"] for name in FIGURES])
    show("Frequent recent names", score(frequent, positions))
    if options.language == "python":
        show("jedi", score(by_jedi, positions))


if __name__ == "__main__":
    main()
