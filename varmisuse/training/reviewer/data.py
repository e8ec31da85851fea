"""The reviewer's examples, numbered, and drawn from text shards without loading them."""

from typing import Literal, NamedTuple

import numpy as np

from varmisuse.detect.reviewer.tokens import Lexer
from varmisuse.training.reviewer.building import Texts
from varmisuse.training.reviewer.examples import Example, Scene
from varmisuse.training.reviewer.texts import TextShard

_TOKENS_PER_SITE = 6  # about; with it, an epoch reads each part of a file about once


class _Stretch(NamedTuple):
    """Where one example is drawn from."""

    shard: TextShard
    file: int
    anchors: range  # the sites that its window may lie around
    kind: Literal["synthetic", "buggy", "repaired"]


class WindowData:
    """Correct code gives an example for each window's worth of names, and a fix gives two."""

    def __init__(self, texts: Texts, lexer: Lexer, window_size: int) -> None:
        self._lexer = lexer
        self._window_size = window_size
        self._stretches: list[_Stretch] = []
        shards = [shard for family in texts.by_family.values() for shard in family]
        taken: set[str] = set()
        # The training files go first, so that a copy of one is never held out.
        self.training = self._add_files(shards, taken, held_out=False) + self._add_fixes(texts.fixes, held_out=False)
        self.held_out = self._add_files(shards, taken, held_out=True) + self._add_fixes(texts.fixes, held_out=True)
        self.real_bugs = sum(self._stretches[number].kind == "buggy" for number in self.training)

    def example(self, number: int, random: np.random.Generator) -> Example:
        """Return a new window of one stretch, with new masks or bugs."""
        stretch = self._stretches[number]
        anchor = stretch.anchors[random.integers(len(stretch.anchors))]
        scene = Scene(stretch.shard.text(stretch.file), anchor, self._lexer, self._window_size)
        if stretch.kind == "synthetic":
            return scene.synthetic(random)
        return scene.buggy() if stretch.kind == "buggy" else scene.repaired()

    def _add_files(self, shards: list[TextShard], taken: set[str], *, held_out: bool) -> list[int]:
        """Add the stretches of each file whose digest is not taken, and return their numbers."""
        first = len(self._stretches)
        length = self._window_size // _TOKENS_PER_SITE
        for shard in shards:
            for file, entry in enumerate(shard.entries):
                if entry.held_out != held_out or entry.digest in taken:
                    continue
                taken.add(entry.digest)
                for start in range(0, entry.sites, length):
                    anchors = range(start, min(start + length, entry.sites))
                    self._stretches.append(_Stretch(shard, file, anchors, "synthetic"))
        return list(range(first, len(self._stretches)))

    def _add_fixes(self, shards: list[TextShard], *, held_out: bool) -> list[int]:
        """The window's anchor is near the bug and seldom on it, or the bug's place in the window would give it away."""
        first = len(self._stretches)
        spread = self._window_size // _TOKENS_PER_SITE // 8
        for shard in shards:
            for file, entry in enumerate(shard.entries):
                if entry.held_out != held_out:
                    continue
                bug = min(entry.repairs)
                anchors = range(max(bug - spread, 0), min(bug + 2 * spread + 1, entry.sites))
                self._stretches.append(_Stretch(shard, file, anchors, "buggy"))
                self._stretches.append(_Stretch(shard, file, anchors, "repaired"))
        return list(range(first, len(self._stretches)))
