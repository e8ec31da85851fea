"""Which of a source's units are trained on."""

import re
from collections.abc import Sequence
from pathlib import Path

from varmisuse.detect.network.hashing import Hashes
from varmisuse.syntax.tree.wide import wide_units
from varmisuse.training.corpus.fixes import Fix, buggy_code
from varmisuse.training.corpus.similarity import RUN, hash_strings, shingles

TEST_SHARE = 0.35  # tests repeat themselves, so a repository of many may fill only this much with them
FREE_TEST_NODES = 10_000  # on top of that share
SHARED_WITH_VERSION = 0.6  # of a unit's sampled runs; with more, it is another version of a function already taken
SHARED_WITH_FIX = 0.3  # of the runs around a bug; with more, a unit holds that code
_RUNS_BEFORE_BUG = 8 * RUN
_RUNS_AFTER_BUG = 7 * RUN
_TEST = re.compile(r"(^|[/_.-])(tests?|specs?|testing|e2e)([/_.-]|$)", re.IGNORECASE)


class FixedCode:
    """The functions that mined fixes repaired. A network that knew them would find those bugs too easily."""

    def __init__(self, clone: Path, fixes: Sequence[Fix]) -> None:
        self._surroundings: list[set[int]] = []  # for each bug, the runs around it
        self._bugs_by_run: dict[int, list[int]] = {}
        if not fixes:  # then the folder need not be a clone
            return
        for number, (_, parsed, site) in enumerate(buggy_code(clone, fixes, wide_units)):
            runs = shingles(site.unit, hash_strings(parsed.strings))
            start = max(0, site.node - _RUNS_BEFORE_BUG)
            around = set(runs[start : site.node + _RUNS_AFTER_BUG].tolist())
            self._surroundings.append(around)
            for run in around:
                self._bugs_by_run.setdefault(run, []).append(number)

    def resembles(self, runs: Hashes) -> bool:
        """Return whether a unit shares a good part of the code around some bug."""
        if not self._surroundings:
            return False
        shared = self._bugs_by_run.keys() & runs.tolist()
        bugs: set[int] = set()
        for run in shared:
            bugs.update(self._bugs_by_run[run])
        for bug in bugs:
            around = self._surroundings[bug]
            if len(around & shared) > SHARED_WITH_FIX * len(around):
                return True
        return False


class Chooser:
    """Decides what one source adds to the training code, and counts it."""

    def __init__(self, fixed_code: FixedCode, *, caps_tests: bool, has_versions: bool) -> None:
        self.nodes = 0
        self._test_nodes = 0
        self._fixed_code = fixed_code
        self._caps_tests = caps_tests
        self._has_versions = has_versions
        self._seen: set[int] = set()  # fingerprints and sampled runs

    def has_room(self, path: str) -> bool:
        """Return whether a file is worth parsing."""
        return not self._is_capped_test(path) or self._test_nodes <= TEST_SHARE * self.nodes + FREE_TEST_NODES

    def takes(self, path: str, runs: Hashes, fingerprint: int) -> bool:
        """Take a unit, unless it is a near-duplicate or like a function that was fixed."""
        # An earlier version of a function may share too few runs with it to share its fingerprint.
        sample = _quarter_of(runs) if self._has_versions else set()
        is_other_version = len(sample & self._seen) > SHARED_WITH_VERSION * len(sample)
        if fingerprint in self._seen or is_other_version or self._fixed_code.resembles(runs):
            return False
        self._seen.add(fingerprint)
        self._seen.update(sample)
        nodes = len(runs) + RUN - 1
        self.nodes += nodes
        if self._is_capped_test(path):
            self._test_nodes += nodes
        return True

    def _is_capped_test(self, path: str) -> bool:
        return self._caps_tests and bool(_TEST.search(path))


def _quarter_of(runs: Hashes) -> set[int]:
    """Sample by the top two bits of the hash, so that every unit keeps the same runs."""
    return set(runs[runs >> 62 == 0].tolist())
