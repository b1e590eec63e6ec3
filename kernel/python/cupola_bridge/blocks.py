"""Blocks of memory that the kernel lends, each until no array of Python's refers to it."""

import os
import select
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from . import driver, mapping

_open: "weakref.WeakSet[Block]" = weakref.WeakSet()
# Any thread may drop a block at any time, so that only notes it here.
_dropped: list[tuple[int, list[Callable[[], None]]]] = []
# What forked children can see, by the end of a pipe that closes with the last of them.
_inherited: "dict[int, list[Block]]" = {}
_childs_end = -1


class Block:
    """NumPy takes it for an array, whose base it then is."""

    def __init__(self, loan: dict[str, Any]) -> None:
        self.loan = loan
        self.shape = tuple(loan["shape"])
        self.dtype = np.dtype(loan["dtype"])
        self.gpu: int | None = None
        self.address = 0
        self._closers: list[Callable[[], None]] = []
        weakref.finalize(self, _dropped.append, (loan["id"], self._closers))

    def open(self) -> "Block":
        loan = self.loan
        if loan["bus"] is None:
            self.address, close = mapping.open_block(loan["offset"], loan["bytes"])
            _open.add(self)
        else:
            self.gpu = driver.ordinal_of(loan["bus"])
            self.address, close = driver.open_block(self.gpu, bytes.fromhex(loan["handle"]), loan["offset"])
        self._closers.append(close)
        return self

    @property
    def __array_interface__(self) -> dict[str, Any]:
        return {"version": 3, "data": (self.address, False), "shape": self.shape, "typestr": self.dtype.str}


def give_back(returned: list[int]) -> None:
    """Closes the blocks that were dropped, and adds their ids to the list. One that cannot be closed stays lent."""
    watcher = select.poll()
    for pipe in _inherited:
        watcher.register(pipe)
    for pipe, _ in watcher.poll(0):
        os.close(pipe)
        del _inherited[pipe]
    while _dropped:
        loan, closers = _dropped.pop()
        for close in closers:
            close()
        returned.append(loan)


def _before_fork() -> None:
    global _childs_end
    pipe, _childs_end = os.pipe()
    _inherited[pipe] = list(_open)


os.register_at_fork(before=_before_fork, after_in_parent=lambda: os.close(_childs_end))
