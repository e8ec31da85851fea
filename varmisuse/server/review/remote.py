"""The server's end of the way to the reviewer's process."""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Callable
from contextlib import suppress

from varmisuse.detect.detection import Detection
from varmisuse.errors import VarmisuseError
from varmisuse.server.content import Content
from varmisuse.server.review.orders import Manner, Order, Reply, as_line, from_line

# It imports from where the server does, and never from the project that is being edited.
_PROGRAM = "import sys; sys.path[:] = sys.argv[1:]; from varmisuse.server.review.process import main; main()"
_LONGEST_REPLY = 2**30  # bytes


class RemoteReviewer:
    """Starts the process when it is first needed, and again if it has died. It reads one document at a time."""

    def __init__(self, on_note: Callable[[str], None]) -> None:
        self._on_note = on_note
        self._process: Process | None = None
        self._turn = asyncio.Lock()
        self._orders = 0

    async def review(self, content: Content, manner: Manner) -> tuple[Detection, ...]:
        """Return the reviewer's detections, or raise `VarmisuseError`. Cancelling this stops the reviewer too."""
        async with self._turn:
            process = await self._started()
            assert process.stdin is not None
            self._orders += 1
            order = Order(self._orders, manner, content)
            process.stdin.write(as_line(order))
            try:
                reply = await self._last_reply(process, order.number)
            except asyncio.CancelledError:
                process.stdin.write(as_line(order._replace(content=None)))
                raise
        if reply.failure:
            raise VarmisuseError(reply.failure)
        return reply.detections

    def stop(self) -> None:
        """End the process, whatever it is doing."""
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
        self._process = None

    async def _started(self) -> Process:
        if self._process is None or self._process.returncode is not None:
            command = [sys.executable, "-P", "-c", _PROGRAM, *sys.path]
            try:
                self._process = await asyncio.create_subprocess_exec(
                    *command, stdin=PIPE, stdout=PIPE, limit=_LONGEST_REPLY
                )
            except OSError as error:
                raise VarmisuseError(f"its process cannot be started: {error.strerror}") from error
        return self._process

    async def _last_reply(self, process: Process, number: int) -> Reply:
        assert process.stdout is not None
        while True:
            line = await process.stdout.readline()
            if not line.endswith(b"\n"):
                code = await process.wait()
                raise VarmisuseError(f"its process ended with code {code}, perhaps for lack of memory")
            reply = from_line(line, Reply)
            if reply.note:
                self._on_note(reply.note)
            elif reply.number == number:  # and not that of an order which was cancelled too late
                return reply
