"""Trying patches around each error until the grammar accepts the file.

One round tries the next guess at every error at once, and the number of rounds is limited, so the cost is linear.
"""

from collections.abc import Callable, Iterator

from varmisuse.syntax.mending.patches import Patch, Reading, Span, nodes_around

MOST_ROUNDS = 64
Guesser = Callable[[Span], Iterator[Patch]]  # patches that might end one error, the smallest first


def mend(reading: Reading, guesser: Guesser) -> Reading:
    """Return the reading without those of its errors that a harmless patch ends."""
    errors = reading.errors()
    guesses = {error: guesser(error) for error in errors}
    should_start_over = False
    for _ in range(MOST_ROUNDS):
        attempts = _next_attempts(guesses)
        if not attempts:
            if not should_start_over:
                break
            # A guess may have failed only because of an error nearby, which is gone now.
            guesses = {error: guesser(error) for error in errors}
            should_start_over = False
            continue
        trial = reading.patched(list(attempts))
        remaining = set(trial.errors())
        helpful = [patch for patch, error in attempts.items() if error not in remaining and _fits(patch, trial)]
        if not helpful:
            continue
        reading = trial if len(helpful) == len(attempts) else reading.patched(helpful)
        errors = reading.errors()
        guesses = {error: guesses.get(error) or guesser(error) for error in errors}
        should_start_over = True
    return reading


def _next_attempts(guesses: dict[Span, Iterator[Patch]]) -> dict[Patch, Span]:
    """Return the next guess at each error. Of guesses that overlap, only the first is tried."""
    attempts: dict[Patch, Span] = {}
    proposed = [(next(patches, None), error) for error, patches in guesses.items()]
    taken_until = 0
    for patch, error in sorted(((p, e) for p, e in proposed if p), key=lambda pair: pair[0].start):
        if patch.start >= taken_until:
            attempts[patch] = error
            taken_until = patch.end
    return attempts


def _fits(patch: Patch, trial: Reading) -> bool:
    """Return whether a patch is harmless, and the parser did not just skip it."""
    nodes = nodes_around(trial.tree, patch.start, patch.end)
    is_skipped = any(node.is_error for node in nodes[-2:])
    return not is_skipped and (patch.is_harmless is None or patch.is_harmless(nodes))
