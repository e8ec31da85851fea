"""The server's life: reading messages until the editor says `exit`, or is gone."""

import asyncio
import logging
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NoReturn

from varmisuse.errors import VarmisuseError
from varmisuse.server.features import server
from varmisuse.server.streams import read_messages, take_standard_streams

_POLL_SECONDS = 1.0
_SWITCH_SECONDS = 0.0005  # Python's 5 ms would be waited again and again by a request that runs beside a check
_Arrival = bytes | VarmisuseError | None  # a message, or what was wrong with one, or the editor's end


class _Output:
    """pygls's writer. A failure to write means that the editor is gone."""

    def __init__(self, stream: BinaryIO, on_failure: Callable[[], None]) -> None:
        self._stream = stream
        self._on_failure = on_failure

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except OSError:
            self._on_failure()

    def close(self) -> None:
        """The process's end does that."""


def serve() -> NoReturn:
    """Serve one editor, and end the process."""
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # we tell the editor's log, without the tracebacks
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        code = asyncio.run(_serve())
    except KeyboardInterrupt:
        code = 130
    except SystemExit as signalled:
        code = int(signalled.code or 0)
    # Nothing is left to save, and an orderly exit would wait for threads whose results nobody wants.
    os._exit(code)


async def _serve() -> int:
    streams = take_standard_streams()
    loop = asyncio.get_running_loop()
    arrivals: asyncio.Queue[_Arrival] = asyncio.Queue()

    def deliver(arrival: _Arrival) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(arrivals.put_nowait, arrival)

    server.protocol.set_writer(_Output(streams.output, lambda: deliver(None)))
    threading.Thread(target=_listen, args=(streams.input, deliver), daemon=True).start()
    watching = asyncio.create_task(_watch(deliver))
    try:
        while server.protocol.exit_code is None:
            arrival = await arrivals.get()
            if arrival is None:
                return 0
            if isinstance(arrival, VarmisuseError):
                server.protocol.warn(str(arrival))
            else:
                server.protocol.receive(arrival)
            await asyncio.sleep(0)  # a request's handler takes its snapshot before the next edit is made
        return server.protocol.exit_code
    finally:
        watching.cancel()
        server.session.stop()


def _listen(stream: BinaryIO, deliver: Callable[[_Arrival], None]) -> None:
    with suppress(OSError):
        for arrival in read_messages(stream):
            deliver(arrival)
    deliver(None)


async def _watch(deliver: Callable[[_Arrival], None]) -> None:
    """Follow the project's files, and the editor's process, whose death need not close our input."""
    while not server.has_editor_died():
        server.session.follow_project()
        server.session.threads.tidy()
        await asyncio.sleep(_POLL_SECONDS)
    deliver(None)
