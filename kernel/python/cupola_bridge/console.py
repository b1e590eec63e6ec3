"""Printing and asking. Text goes straight to descriptors 1 and 2, in step with what C code writes there."""

import builtins
import getpass
import io
import os
import sys
from typing import Any

from . import link


class Stream(io.FileIO):
    """The kernel reads the two streams separately, so a change from one to the other waits for it."""

    latest = 1

    def write(self, data: Any) -> int:
        if Stream.latest != self.fileno():
            Stream.latest = self.fileno()
            link.catch_up()
        rest = whole = memoryview(data).cast("B")
        while rest:
            rest = rest[os.write(self.fileno(), rest) :]
        return len(whole)


def ask(prompt: object, is_password: bool) -> str:
    answer: str | None = link.call("input", prompt=str(prompt), password=is_password)
    if answer is None:
        raise EOFError("the input has ended")
    return answer


def install() -> None:
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(Stream(descriptor, "w", closefd=False), "utf-8", "backslashreplace", write_through=True)
        for descriptor in (1, 2)
    )
    builtins.input = lambda prompt="": ask(prompt, False)
    getpass.getpass = lambda prompt="Password: ", stream=None: ask(prompt, True)
