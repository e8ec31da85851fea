"""How long an editor waits for the server while someone types in a file of 1,000 lines. Linux only.

    python benchmarks/server.py [--repos DIR] [--keys N]

A real client types a statement, key by key, into a new line in the last quarter of a pinned file. Each row gives the
median and the 95th percentile of the wait, and the processor time that all the server's threads took for each key.
"""

import argparse
import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient
from timing import check_out, lines


class Case(NamedTuple):
    """A repository, and its file that is nearest in length to 1,000 lines, leaving out tests and tables of data."""

    repository: str
    path: str
    family: str


CASES = (
    Case("hyperspy/hyperspy", "hyperspy/io.py", "python"),
    Case("openstreetmap/iD", "modules/ui/fields/combo.js", "javascript"),
    Case("xtermjs/xterm.js", "src/browser/services/SelectionService.ts", "javascript"),
)
# After every key of the first the file is valid, and after every key of the second it is not.
TYPED = {"Valid": "result_of_the_call", "Broken": "(total + weights[index], this.ax"}


class Wait(NamedTuple):
    """One key's cost, in milliseconds."""

    wall: float
    processor: float


class Typist:
    """A client with one open document."""

    def __init__(self) -> None:
        self.client = LanguageClient("benchmark", "1")
        self.uri = ""
        self.version = 0
        self.published: asyncio.Queue[int | None] = asyncio.Queue()  # versions
        listen = self.client.feature
        listen(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params.version))
        listen(types.WINDOW_LOG_MESSAGE)(lambda params: sys.exit(params.message))
        listen(types.WINDOW_SHOW_MESSAGE)(lambda params: sys.exit(params.message))

    async def start(self) -> None:
        await self.client.start_io(sys.executable, "-m", "varmisuse", "server")
        await self.client.initialize_async(types.InitializeParams(types.ClientCapabilities()))
        self.client.initialized(types.InitializedParams())

    async def open(self, file: Path) -> None:
        self.uri = file.as_uri()
        self.version += 1
        item = types.TextDocumentItem(self.uri, "", self.version, file.read_text())
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        await self.diagnostics()

    def replace_line(self, number: int, text: str, *, is_new: bool = False) -> None:
        self.version += 1
        line = types.Range(types.Position(number, 0), types.Position(number + (not is_new), 0))
        change = types.TextDocumentContentChangePartial(range=line, text=text + "\n")
        document = types.VersionedTextDocumentIdentifier(uri=self.uri, version=self.version)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))

    async def diagnostics(self) -> None:
        while await self.published.get() != self.version:
            pass

    async def completion(self, line: int, character: int) -> None:
        params = types.CompletionParams(types.TextDocumentIdentifier(self.uri), types.Position(line, character))
        await self.client.text_document_completion_async(params)

    def clocks(self) -> Wait:
        threads = Path(f"/proc/{self.client._server.pid}/task").glob("*/schedstat")
        nanoseconds = sum(int(thread.read_text().split()[0]) for thread in threads)
        return Wait(time.perf_counter() * 1000, nanoseconds / 10**6)

    def since(self, start: Wait) -> Wait:
        now = self.clocks()
        return Wait(now.wall - start.wall, now.processor - start.processor)

    async def stop(self) -> None:
        await self.client.shutdown_async(None)
        self.client.exit(None)
        await self.client.stop()


async def type_line(typist: Typist, number: int, indentation: str, typed: str, keys: int) -> list[str]:
    """Return the cells of a row: each wait by itself, and then both for a key that asks for both at once."""
    diagnostics, completions, diagnostics_beside, completions_beside = [], [], [], []
    for key in range(keys):
        # No text comes twice, since the server remembers code that it has read.
        line = f"{indentation}a{key} = {typed[: key % len(typed) + 1]}"
        start = typist.clocks()
        typist.replace_line(number, line)
        await typist.diagnostics()
        diagnostics.append(typist.since(start))

        start = typist.clocks()
        await typist.completion(number, len(line))
        completions.append(typist.since(start))

        start = typist.clocks()
        typist.replace_line(number, line.replace("a", "b", 1))
        await typist.completion(number, len(line))
        completions_beside.append(typist.since(start))
        await typist.diagnostics()
        diagnostics_beside.append(typist.since(start))
    alone = [wall(diagnostics), processor(diagnostics), wall(completions), processor(completions)]
    return [*alone, wall(diagnostics_beside), wall(completions_beside)]


def wall(waits: list[Wait]) -> str:
    return spread([wait.wall for wait in waits])


def processor(waits: list[Wait]) -> str:
    return spread([wait.processor for wait in waits])


def spread(values: list[float]) -> str:
    high = statistics.quantiles(values, n=20, method="inclusive")[-1]
    return f"{statistics.median(values):.0f} / {high:.0f}"


async def measure(files: list[Path], keys: int) -> None:
    typist = Typist()
    started = time.perf_counter()
    await typist.start()
    await typist.open(files[0])
    print(f"From the start to the first diagnostics: {time.perf_counter() - started:.2f} s", end="")
    print(f", processor {typist.clocks().processor / 1000:.2f} s\n")

    print("| File | Code | Diagnostics | Processor | Completion | Processor | Both: diagnostics | Both: completion |")
    print("|---|---|---:|---:|---:|---:|---:|---:|")
    for file in files:
        await typist.open(file)
        old_lines = file.read_text().split("\n")
        late = range(len(old_lines) * 3 // 4, len(old_lines))
        number = next(number for number in late if old_lines[number].lstrip().startswith("return "))
        indentation = old_lines[number].partition("return ")[0]
        typist.replace_line(number, "", is_new=True)
        for state, typed in TYPED.items():
            cells = await type_line(typist, number, indentation, typed, keys)
            print(f"| `{file.name}`, {lines(file):,} lines | {state} | {' | '.join(cells)} |", flush=True)
    await typist.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repos", type=Path, help="a folder of clones named owner+name, in place of downloads")
    parser.add_argument("--keys", type=int, default=60, help="how many to type for each row")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        chosen = []
        for case in CASES:
            check_out(case.repository, case.family, options.repos, Path(folder, case.repository))
            chosen.append(Path(folder, case.repository, case.path))
        asyncio.run(measure(chosen, options.keys))


if __name__ == "__main__":
    main()
