"""Keeping each open document checked. All of this runs on the event loop.

Whatever outdates a check cancels it and starts another, so a check that reaches its end is of the present text,
under the present settings.
"""

import asyncio
from collections.abc import Set
from dataclasses import dataclass
from functools import partial
from urllib.parse import unquote

from lsprotocol import types

from varmisuse.errors import VarmisuseError
from varmisuse.server.checking import Result, check
from varmisuse.server.haste import needed_mending
from varmisuse.server.project import Project
from varmisuse.server.protocol import Protocol
from varmisuse.server.publishing import Publisher
from varmisuse.server.review.carrying import Review
from varmisuse.server.review.orders import Manner
from varmisuse.server.review.remote import RemoteReviewer
from varmisuse.server.snapshot import Snapshot
from varmisuse.server.threads import Threads

_SETTLING_SECONDS = 0.002  # one key may come as several edits
_PAUSE_SECONDS = 1.0  # without a key, after which a check that was made in haste is made again


@dataclass
class _Buffer:
    """An open document or notebook, and the work on it."""

    snapshot: Snapshot
    publisher: Publisher
    is_just_saved: bool = True  # or opened, and no check has ended since
    needs_mending: bool = False  # so it is never parsed in haste
    undefined_names: Set[str] = frozenset()  # among the findings that the editor shows
    rechecking: asyncio.Task[None] | None = None  # of a result that is provisional
    checking: asyncio.Task[Result] | None = None  # the latest, which may have ended
    reviewing: asyncio.Task[None] | None = None
    manner: Manner | None = None  # of the latest review that was started
    review: Review | None = None  # the latest that has ended


class Session:
    """The work for one editor."""

    def __init__(self, protocol: Protocol) -> None:
        self.threads = Threads()
        self.project = Project()
        self._protocol = protocol
        self._reviewer = RemoteReviewer(partial(protocol.show, kind=types.MessageType.Info))
        self._buffers: dict[str, _Buffer] = {}
        self._complaints: set[str] = set()  # that have been shown under this project
        self._review_failure = ""  # the last that was shown, unless a review has succeeded since

    def update(self, snapshot: Snapshot, *, is_saved: bool = False) -> None:
        """Take note of a document that was opened, edited or saved."""
        buffer = self._buffers.get(unquote(snapshot.uri))
        if buffer is None:
            buffer = self._buffers[unquote(snapshot.uri)] = _Buffer(snapshot, Publisher(self._protocol))
        buffer.snapshot = snapshot
        buffer.is_just_saved |= is_saved
        self.follow_project()
        self._start_check(buffer)

    def close(self, uri: str) -> None:
        """Drop a document's work and its diagnostics."""
        buffer = self._buffers.pop(unquote(uri), None)
        if buffer:
            _cancel(buffer.checking, buffer.rechecking, buffer.reviewing)
            buffer.publisher.clear()

    def follow_project(self, *, is_known_to_have_changed: bool = False) -> None:
        """If the configuration or a baseline has changed, read it anew and check every document again."""
        if not is_known_to_have_changed and not self.project.has_changed():
            return
        self.project = Project()
        self._complaints.clear()
        self._review_failure = ""
        for buffer in self._buffers.values():
            self._start_check(buffer)

    async def result_for(self, snapshot: Snapshot) -> Result | None:
        """Wait for the check of a snapshot. Return None if its document is edited or closed first."""
        while self.is_current(snapshot):
            checking = self._buffers[unquote(snapshot.uri)].checking
            assert checking is not None
            if checking.done():
                return checking.result()
            await asyncio.wait([checking])
        return None

    def is_current(self, snapshot: Snapshot) -> bool:
        """Return whether a document is still open, and still like this."""
        buffer = self._buffers.get(unquote(snapshot.uri))
        return buffer is not None and buffer.snapshot.texts == snapshot.texts

    def stop(self) -> None:
        """Drop all work."""
        for buffer in self._buffers.values():
            _cancel(buffer.checking, buffer.rechecking, buffer.reviewing)
        self._buffers.clear()
        self._reviewer.stop()

    def _start_check(self, buffer: _Buffer) -> None:
        _cancel(buffer.checking, buffer.rechecking)
        buffer.checking = asyncio.create_task(self._check(buffer))

    async def _check(self, buffer: _Buffer) -> Result:
        await asyncio.sleep(_SETTLING_SECONDS)
        result = await self._result(buffer, in_haste=not buffer.is_just_saved and not buffer.needs_mending)
        buffer.publisher.publish(result)
        buffer.undefined_names = result.undefined_names
        if result.is_provisional:
            buffer.rechecking = asyncio.create_task(self._recheck(buffer, result))

        for complaint in result.complaints:
            if complaint not in self._complaints:
                self._complaints.add(complaint)
                self._protocol.show(complaint)
        if buffer.is_just_saved and result.problem:
            self._protocol.log(f"{buffer.snapshot.uri}: {result.problem}")
        if buffer.is_just_saved or result.manner != buffer.manner:
            self._start_review(buffer, result)
        buffer.is_just_saved = False
        return result

    async def _recheck(self, buffer: _Buffer, provisional: Result) -> None:
        await asyncio.sleep(_PAUSE_SECONDS)
        result = await self._result(buffer, in_haste=False)
        if _offsets(result) != _offsets(provisional):
            buffer.needs_mending = True
            self._start_check(buffer)

    async def _result(self, buffer: _Buffer, *, in_haste: bool) -> Result:
        snapshot = buffer.snapshot
        work = partial(
            check, snapshot, self.project, buffer.review, in_haste=in_haste, undefined_names=buffer.undefined_names
        )
        try:
            result = await self.threads.run("check", snapshot, work)
        except Exception as error:
            return Result(snapshot, complaints=[f"internal error in checking {snapshot.uri}: {error!r}"])
        if result.parsed and not result.problem:
            buffer.needs_mending = needed_mending(result.parsed)
        return result

    def _start_review(self, buffer: _Buffer, result: Result) -> None:
        _cancel(buffer.reviewing)
        buffer.manner = result.manner
        if result.manner and result.parsed:
            buffer.reviewing = asyncio.create_task(self._review(buffer, result))
        elif not any(other.manner for other in self._buffers.values()):
            self._reviewer.stop()  # it holds much memory

    async def _review(self, buffer: _Buffer, result: Result) -> None:
        assert result.manner is not None
        assert result.parsed is not None
        try:
            detections = await self._reviewer.review(result.snapshot.content(), result.manner)
        except VarmisuseError as error:
            self._protocol.log(f"{result.snapshot.uri} was not reviewed: {error}", types.MessageType.Error)
            if str(error) != self._review_failure:
                self._protocol.show(f"the reviewer failed, so new findings are the quick model's alone: {error}")
            self._review_failure = str(error)
            return
        self._review_failure = ""
        buffer.review = Review(result.manner, result.parsed, detections)
        self._start_check(buffer)


def _offsets(result: Result) -> list[int]:
    return [finding.detail.offset for finding in result.findings]


def _cancel(*tasks: asyncio.Task[object] | None) -> None:
    for task in tasks:
        if task:
            task.cancel()
