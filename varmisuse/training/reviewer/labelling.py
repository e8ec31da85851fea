"""What is stored about each name of a file, for the examples to draw on."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from varmisuse.detect.reviewer.roles import Roles
from varmisuse.detect.reviewer.sites import Sites
from varmisuse.findings.rules import ATTRIBUTE_MISUSE, WRONG_TARGET
from varmisuse.syntax.parse import Parsed
from varmisuse.training.corpus.fixes import Fix, offset_of
from varmisuse.training.corpus.injection import inject
from varmisuse.training.reviewer.texts import (
    SITE,
    Part,
    StoredText,
    TextEntry,
)

_DECOYS = 3  # injections that are stored for each unit


def repairs_of(fix: Fix, parsed: Parsed, sites: Sites) -> dict[int, str]:
    """Return the right name for each site that a fix changed, or nothing if the file does not show the wrong ones."""
    changes = [(fix.column, fix.wrong, fix.right)]
    if fix.second_column:
        changes.append((fix.second_column, fix.right, fix.wrong))
    repairs = {}
    for column, wrong, right in changes:
        site = _site_at(sites, offset_of(parsed, fix.line, column))
        if site is None or sites.names[site] != wrong:
            return {}
        repairs[site] = right
    return repairs


def stored_text(path: str, parsed: Parsed, sites: Sites, held_out: bool, repairs: dict[int, str]) -> StoredText:
    """Return a file as a shard keeps it."""
    source = parsed.source
    entry = TextEntry(
        path=path.encode(errors="replace").decode(),
        size=len(source),
        sites=len(sites.names),
        lines=source.count(b"\n"),
        digest=hashlib.sha256(source).hexdigest()[:16],
        held_out=held_out,
        repairs=repairs,
    )
    return StoredText(entry, source, _site_table(parsed, sites, with_parts=not repairs))


def _site_table(parsed: Parsed, sites: Sites, *, with_parts: bool) -> NDArray[np.void]:
    """Return a SITE for each site. Nothing is injected into a file with a real bug, so it needs no parts."""
    table = np.zeros(len(sites.names), SITE)
    table["start"] = sites.starts
    table["stop"] = sites.stops
    table["decoy"] = -1
    if not with_parts:
        return table
    roles = Roles(parsed, sites)
    table["part"] = [_part(roles, site) for site in range(len(table))]
    a_site_by_name = {name: site for site, name in enumerate(sites.names)}
    random = np.random.default_rng(len(parsed.source))
    for unit in sorted(parsed.units, key=lambda unit: (unit.span[0], -unit.span[1])):  # the outer ones first
        inside = sites.starting_in(*unit.span)
        table["function"][inside.start : inside.stop] = unit.span[0]
        for _ in range(_DECOYS):
            injected = inject(unit, random)
            if not injected:
                break
            _, bug = injected
            site = _site_at(sites, int(unit.offsets[bug.node]))
            if site is not None:
                wrong = parsed.strings[unit.variables["name"][bug.wrong]]
                table["decoy"][site] = a_site_by_name.get(wrong, -1)
    return table


def _part(roles: Roles, site: int) -> Part:
    role = roles.role(site)
    if role is None:
        return Part.UNJUDGED
    if role.rule == ATTRIBUTE_MISUSE:
        return Part.ATTRIBUTE
    if role.rule == WRONG_TARGET:
        return Part.TARGET
    return Part.LOCAL if role.is_local else Part.OUTER


def _site_at(sites: Sites, offset: int) -> int | None:
    return next(iter(sites.starting_in(offset, offset + 1)), None)
