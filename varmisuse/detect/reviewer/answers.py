"""The reviewer's answer about one window, and the form in which it is stored."""

import hashlib

import msgspec
import numpy as np

from varmisuse.detect.reviewer.inputs import Index
from varmisuse.detect.reviewer.weights import Floats
from varmisuse.detect.reviewer.windows import MASK, Window

ABSENT = 0  # the site that stands for a name that the window does not hold
LEAST_DOUBT = -7.0  # nothing is kept about a name that looks more right than this

_FORMAT = b"1"  # change it with anything that changes the answer to the same question


class Opinion(msgspec.Struct, frozen=True, array_like=True):
    """What the reviewer makes of one site."""

    any_bug: float  # a logit, for which injected bugs count too
    real_bug: float
    log_probabilities: dict[int, float]  # of each other name, known by the first site that shows it, and of ABSENT

    @property
    def doubt(self) -> float:
        """Return how wrong the name looks. The mean of the two logits is better than either."""
        return (self.any_bug + self.real_bug) / 2


Answer = dict[int, Opinion]  # by the window's number for the site


def key_of(window: Window, network: str) -> str:
    """Return a digest of all that decides the answer, given a digest of the network."""
    digest = hashlib.sha256(_FORMAT + network.encode())
    for array in (window.ids, window.first, window.last, _first_sites(window)):
        digest.update(len(array).to_bytes(4) + array.astype("<i4").tobytes())
    return digest.hexdigest()


def answer_from(window: Window, pointer: Floats, wrong: Floats) -> Answer:
    """Return what belongs at the window's mask or, if it has none, which of its names look wrong.

    `pointer` [site, site] and `wrong` [site, 2] are the network's outputs.
    """
    first_sites = _first_sites(window)
    sites = range(1, len(window.names))
    masks = [site for site in sites if window.names[site] == MASK]
    doubts = wrong.mean(axis=1)
    answer = {}
    for site in masks or [site for site in sites if doubts[site] > LEAST_DOUBT]:
        by_name = np.full(len(first_sites), -np.inf)
        np.logaddexp.at(by_name, first_sites, pointer[site])
        by_name[first_sites[site]] = -np.inf
        by_name -= np.logaddexp.reduce(by_name)
        others = np.flatnonzero(np.isfinite(by_name)).tolist()
        any_bug, real_bug = wrong[site].tolist()
        answer[site] = Opinion(any_bug, real_bug, {other: float(by_name[other]) for other in others})
    return answer


def write_answer(answer: Answer) -> bytes:
    """Return the stored form, which holds nothing of the source."""
    return msgspec.msgpack.encode(answer)


def read_answer(stored: bytes | None) -> Answer | None:
    """Return a stored answer, or None if there is none or it is damaged."""
    try:
        return msgspec.msgpack.decode(stored or b"", type=Answer)
    except msgspec.MsgspecError:
        return None


def log_odds(window: Window, opinion: Opinion, suggested: str, written: str) -> float:
    """Return how much likelier one name is than another at a mask. ABSENT stands in for one that is not in sight."""

    def log_probability(name: str) -> float:
        return opinion.log_probabilities[window.names.index(name) if name in window.names else ABSENT]

    return log_probability(suggested) - log_probability(written)


def _first_sites(window: Window) -> Index:
    """Return for each site the first that shows the same name. Site 0 and a mask stand alone."""
    seen: dict[str, int] = {}
    firsts = [site if name == MASK else seen.setdefault(name, site) for site, name in enumerate(window.names)]
    return np.array(firsts, np.int64)
