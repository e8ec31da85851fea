"""Trying patches around each error until the grammar accepts the file.

One round tries the next guess at every error at once, and the number of rounds is limited, so the cost is linear.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Set
from typing import NamedTuple

from varmisuse.syntax.mending.patches import Patch, Reading, Span, nodes_around

MOST_ROUNDS = 64
Guesser = Callable[[Span], Iterator[Patch]]  # patches that might end one error, the smallest first


class _Attempt(NamedTuple):
    patch: Patch
    error: Span  # that it is meant to end


class _Step(NamedTuple):
    """A patch that does not end its error, but gets the parser further."""

    reach: int  # the offset of the next error
    patch: Patch


def mend(reading: Reading, guesser: Guesser) -> Reading:
    """Return the reading without those of its errors that a harmless patch ends."""
    guesses = {error: guesser(error) for error in reading.errors()}
    best_steps: dict[Span, _Step] = {}
    has_progressed = False
    for _ in range(MOST_ROUNDS):
        attempts = _next_attempts(guesses, reading.source)
        if attempts:
            cures = _try(attempts, reading, guesses.keys(), best_steps)
            if cures:
                reading = reading.patched(cures)
                guesses = {error: guesses.get(error) or guesser(error) for error in reading.errors()}
                has_progressed = True
            continue

        # Every guess is used up. Some may have failed only because of another gap nearby, so start over.
        steps = [step.patch for error, step in best_steps.items() if error in guesses]
        if not steps and not has_progressed:
            break
        reading = reading.patched(steps)
        guesses = {error: guesser(error) for error in reading.errors()}
        best_steps.clear()
        has_progressed = False
    return reading


def _try(attempts: list[_Attempt], reading: Reading, errors: Set[Span], best_steps: dict[Span, _Step]) -> list[Patch]:
    """Return the patches that end their error and cause no other. Note those that get further in `best_steps`."""
    trial = reading.patched([attempt.patch for attempt in attempts])
    remaining = set(trial.errors())
    side_effects = _blame(remaining - errors, attempts)
    cures = []
    for (patch, error), new_errors in zip(attempts, side_effects, strict=True):
        if error in remaining or not _fits(patch, trial):
            continue
        if not new_errors:
            cures.append(patch)
            continue
        # An error that encloses this one is the echo of a gap elsewhere.
        own_starts = [start for start, end in new_errors if not (start < error[0] and error[1] < end)]
        reach = min(own_starts, default=error[1] + 1)
        to_beat = best_steps[error].reach if error in best_steps else max(patch.end + 1, error[0])
        if reach > to_beat:
            best_steps[error] = _Step(reach, patch)
    return cures


def _blame(new_errors: Set[Span], attempts: list[_Attempt]) -> list[list[Span]]:
    """Return, for each attempt, the new errors that overlap its patch, or follow it before the next one."""
    starts = [attempt.patch.start for attempt in attempts]
    blamed: list[list[Span]] = [[] for _ in attempts]
    for start, end in new_errors:
        last = max(bisect_right(starts, end) - 1, 0)
        first = min(bisect_left(starts, start), last)
        for index in range(first, last + 1):
            blamed[index].append((start, end))
    return blamed


def _next_attempts(guesses: dict[Span, Iterator[Patch]], source: bytes) -> list[_Attempt]:
    """Return the next guess at each error, in order. Of guesses that overlap, only the first is tried."""
    proposed = []
    for error, patches in guesses.items():
        # Only a wider patch may replace an earlier one, so that the search never goes in circles.
        unused = (patch for patch in patches if not _is_covered(patch, source))
        patch = next(unused, None)
        if patch:
            proposed.append(_Attempt(patch, error))
    proposed.sort(key=lambda attempt: (attempt.patch.start, -attempt.patch.end))

    attempts: list[_Attempt] = []
    for attempt in proposed:
        if not attempts or attempt.patch.start >= attempts[-1].patch.end:
            attempts.append(attempt)
    return attempts


def _is_covered(patch: Patch, source: bytes) -> bool:
    """Return whether the patch is in place already, or all that it would change is blank or a stand-in."""
    present = source[patch.start : patch.end]
    return present == patch.text or not present.strip(b" _")


def _fits(patch: Patch, trial: Reading) -> bool:
    """Return whether a patch is harmless, and the parser did not just skip it."""
    nodes = nodes_around(trial.tree, patch.start, patch.end)
    is_skipped = any(node.is_error for node in nodes[-2:])
    return not is_skipped and (patch.is_harmless is None or patch.is_harmless(nodes))
