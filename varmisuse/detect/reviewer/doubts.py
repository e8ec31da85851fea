"""Doubts: the names that may be wrong, and the rounds of windows that gather what is known about each."""

from dataclasses import dataclass
from typing import NamedTuple

from varmisuse.detect.detection import Detection
from varmisuse.detect.reviewer.answers import ABSENT, LEAST_DOUBT, Opinion, log_odds
from varmisuse.detect.reviewer.roles import Roles
from varmisuse.detect.reviewer.schedule import Rounds
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.detect.reviewer.windows import MASK, Span, Text, Window
from varmisuse.findings.rules import VARIABLE_MISUSE

_FARTHEST_PARTNER = 300  # bytes between the two names of a swap
_MOST_PARTNERS = 2

Shown = dict[str, float]  # for a site as it stands: the score of each repair, best first


class Partner(NamedTuple):
    """A site that shows a doubt's suggested name, and could show its written one instead."""

    site: int
    definition: int  # of the written name


@dataclass
class Doubt:
    """A name that may be wrong, with one repair."""

    site: int
    rule: str
    suggested: str
    definition: int
    is_local: bool
    suspect: float | None = None  # the logit of the first model's confidence, if that model has the same doubt
    shown: float | None = None  # the repair's score with the name as it stands, if every name is read
    masked: float = 0.0  # the log-odds of the repair, with the name masked
    partner: Partner | None = None  # in a swap
    partner_masked: float = 0.0  # the log-odds of the change there, once this one is made


def suspect_doubt(suspect: Detection, sites: Sites, roles: Roles) -> Doubt:
    """Return the doubt that one of the first model's detections raises."""
    site = sites.first_from(suspect.offset)
    role = roles.role(site)
    is_local = role.is_local if role else suspect.rule == VARIABLE_MISUSE
    return Doubt(site, suspect.rule, suspect.suggested, suspect.definition, is_local)


def read_shown(text: Text, passages: list[Span]) -> Rounds[dict[int, Shown]]:
    """Read passages as they stand, and return the scores of each site that does not look plainly right."""
    windows = [text.window(text.around(passage), {}) for passage in passages]
    answers = yield windows
    shown = {}
    for passage, window, answer in zip(passages, windows, answers, strict=True):
        for site in text.sites.starting_in(*passage):
            opinion = answer.get(window.index_of(site))
            if opinion:
                shown[site] = _by_name(opinion, window)
    return shown


def _by_name(opinion: Opinion, window: Window) -> Shown:
    likeliest_first = sorted(opinion.log_probabilities.items(), key=lambda item: -item[1])
    scores = {window.names[other]: opinion.doubt + log_p for other, log_p in likeliest_first if other != ABSENT}
    return {name: score for name, score in scores.items() if score > LEAST_DOUBT}


def own_doubt(site: int, shown: Shown, roles: Roles, least_shown: float) -> Doubt | None:
    """Return the doubt with the likeliest repair that resolves, if it scores at least so much."""
    names = [name for name, score in shown.items() if score >= least_shown]
    role = roles.role(site) if names else None
    if role is None:
        return None
    for name in names:
        definition = roles.definition(role, name)
        if definition is not None:
            return Doubt(site, role.rule, name, definition, role.is_local)
    return None


def read_masked(text: Text, doubts: list[Doubt]) -> Rounds[None]:
    """Mask each doubted name in a window of its own, and record how much likelier its repair is there."""
    windows = [text.window(text.around_site(doubt.site), {doubt.site: MASK}) for doubt in doubts]
    answers = yield windows
    for doubt, window, answer in zip(doubts, windows, answers, strict=True):
        opinion = answer[window.index_of(doubt.site)]
        doubt.masked = log_odds(window, opinion, doubt.suggested, text.sites.names[doubt.site])


def read_partners(text: Text, roles: Roles, doubts: list[Doubt]) -> Rounds[None]:
    """Find the doubts that are half of a swap.

    Where the suggested name stands in the same statement, the repair is made and that other site is masked. If the
    name that was just replaced is now the likelier one there, the two had changed places. The two log-odds add up to
    those of the swapped text against the written one.
    """
    pairs = [(doubt, partner) for doubt in doubts for partner in _partners(text, roles, doubt)]
    windows = []
    for doubt, partner in pairs:
        earlier, later = sorted((doubt.site, partner.site))
        both = Span(int(text.sites.starts[earlier]), int(text.sites.stops[later]))
        windows.append(text.window(text.around(both), {doubt.site: doubt.suggested, partner.site: MASK}))
    answers = yield windows
    for (doubt, partner), window, answer in zip(pairs, windows, answers, strict=True):
        opinion = answer[window.index_of(partner.site)]
        odds = log_odds(window, opinion, text.sites.names[doubt.site], doubt.suggested)
        if odds > doubt.partner_masked:
            doubt.partner, doubt.partner_masked = partner, odds


def _partners(text: Text, roles: Roles, doubt: Doubt) -> list[Partner]:
    """Return the nearest sites that could be the other half of a swap."""
    role = roles.role(doubt.site)
    if role is None:
        return []
    offset = int(text.sites.starts[doubt.site])
    partners = []
    for site in text.sites.starting_in(offset - _FARTHEST_PARTNER, offset + _FARTHEST_PARTNER):
        other = roles.role(site) if text.sites.names[site] == doubt.suggested else None
        if other is None or (other.rule, other.statement) != (role.rule, role.statement):
            continue
        definition = roles.definition(other, text.sites.names[doubt.site])
        if definition is not None:
            partners.append(Partner(site, definition))
    partners.sort(key=lambda partner: abs(partner.site - doubt.site))
    return partners[:_MOST_PARTNERS]
