"""The reviewer's process. Apart from the server, it can hold no lock of the server's, and can be ended at once."""

import os
import signal
import sys
import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import BinaryIO

from varmisuse.detect.detection import Detection
from varmisuse.errors import VarmisuseError
from varmisuse.scan.checker import Checker, Subject
from varmisuse.scan.listener import Listener
from varmisuse.server.content import Content
from varmisuse.server.review.orders import Manner, Order, Reply, as_line, from_line
from varmisuse.server.streams import take_standard_streams
from varmisuse.workers import default_jobs

_NICENESS = 10


class _Superseded(Exception):
    """A newer order has come."""


class _Work(Listener):
    """Carries out one order."""

    def __init__(self, order: Order, waiting: SimpleQueue[bytes], output: BinaryIO) -> None:
        self._order = order
        self._waiting = waiting
        self._output = output

    def run(self) -> None:
        number, manner, content = self._order
        if content is None:
            return
        try:
            self._send(Reply(number, detections=self._review(content, manner)))
        except _Superseded:
            pass  # the windows that were read are in the cache
        except VarmisuseError as error:
            self._send(Reply(number, failure=str(error)))
        except Exception as error:
            self._send(Reply(number, failure=f"internal error: {error!r}"))

    def progress(self, stage: str, done: float, total: float) -> None:
        if not self._waiting.empty():
            raise _Superseded

    def note(self, line: str) -> None:
        self._send(Reply(self._order.number, note=line))

    def _review(self, content: Content, manner: Manner) -> tuple[Detection, ...]:
        threads = max(default_jobs() - 1, 1)  # one core is left for typing
        subject = Subject(content.path, manner.settings(), buffer=content.open())
        (file,) = Checker(jobs=threads, listener=self).check([subject])
        return file.outcome.detections

    def _send(self, reply: Reply) -> None:
        self._output.write(as_line(reply))
        self._output.flush()


def main() -> None:
    """Carry out orders until the server goes."""
    streams = take_standard_streams()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the server decides
    if sys.platform != "win32":
        with suppress(OSError):
            os.nice(_NICENESS)
    waiting: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(streams.input, waiting), daemon=True).start()
    while True:
        line = waiting.get()
        if waiting.empty():
            _Work(from_line(line, Order), waiting, streams.output).run()


def _listen(orders: BinaryIO, waiting: SimpleQueue[bytes]) -> None:
    for line in orders:
        waiting.put(line)
    os._exit(0)
