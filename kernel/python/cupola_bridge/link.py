"""The connection to the kernel: cells arrive on one socket, and calls go out on another, as lines of JSON."""

import json
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

CELLS, CALLS, SHARED_MEMORY = 3, 4, 5
for descriptor in CELLS, CALLS, SHARED_MEMORY:
    os.set_blocking(descriptor, True)
    os.set_inheritable(descriptor, False)

_process = os.getpid()
_cells = open(CELLS, "rb")
_replies = open(CALLS, "rb", closefd=False)
_calls = open(CALLS, "wb", closefd=False)
_turn = threading.RLock()
_is_calling = False


class Stop:
    """Turns SIGINT into KeyboardInterrupt only where that leaves no message half sent or unanswered."""

    is_allowed = False
    is_pending = False

    def listen(self) -> None:
        signal.signal(signal.SIGINT, self._receive)

    @contextmanager
    def allowed(self, is_allowed: bool = True) -> Iterator[None]:
        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before, self.is_allowed = self.is_allowed, is_allowed
        try:
            self._deliver()
            yield
        finally:
            self.is_allowed = before
        self._deliver()

    def _receive(self, *_: object) -> None:
        self.is_pending = True
        self._deliver()

    def _deliver(self) -> None:
        if self.is_pending and self.is_allowed:
            self.is_pending = False
            raise KeyboardInterrupt


stop = Stop()


def is_forked() -> bool:
    return os.getpid() != _process


def next_cell() -> Any:
    """None once the kernel has ended."""
    line = _cells.readline()
    return json.loads(line) if line else None


def call(kind: str, **details: Any) -> Any:
    """Waits for the kernel's answer, which it gives after it has shown all that was printed before."""
    if is_forked():
        raise RuntimeError("a forked process cannot reach the notebook; return the value to its parent")
    line = json.dumps({"kind": kind, **details}, allow_nan=False).encode() + b"\n"
    with stop.allowed(False):
        answer = _exchange(line)
    if answer is None:
        raise EOFError("the kernel has ended")
    if "error" in answer:
        raise _ERRORS.get(answer["name"], RuntimeError)(answer["error"])
    return answer.get("value")


def catch_up() -> None:
    """Waits until the kernel has shown all that was printed. A finaliser that prints within a call cannot wait."""
    if is_forked():
        return
    with stop.allowed(False), _turn:
        if not _is_calling:
            _exchange(b'{"kind": "catch up"}\n')


_ERRORS: dict[str, type[BaseException]] = {
    "KeyboardInterrupt": KeyboardInterrupt,
    "OutOfMemoryError": MemoryError,
    "TypeError": TypeError,
}


def _exchange(line: bytes) -> Any:
    global _is_calling
    with _turn:
        _is_calling = True
        try:
            _calls.write(line)
            _calls.flush()
            return json.loads(_replies.readline() or "null")
        except ConnectionError:
            return None
        finally:
            _is_calling = False
