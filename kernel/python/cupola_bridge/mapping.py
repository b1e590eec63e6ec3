"""Maps blocks of the kernel's shared memory. The mmap module would keep a descriptor open for each."""

import ctypes
import mmap
import os
from collections.abc import Callable

from .link import SHARED_MEMORY

_libc = ctypes.CDLL(None, use_errno=True)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_int64]
_libc.munmap.argtypes = [ctypes.c_void_p, ctypes.c_size_t]


def open_block(offset: int, size: int) -> tuple[int, Callable[[], None]]:
    """Returns the block's address, and the function that closes it."""
    lead = offset % mmap.PAGESIZE
    access = mmap.PROT_READ | mmap.PROT_WRITE
    start = _libc.mmap(None, lead + size, access, mmap.MAP_SHARED, SHARED_MEMORY, offset - lead)
    if start == -1:
        raise MemoryError(f"cannot map {size} bytes of shared memory: {os.strerror(ctypes.get_errno())}")
    return start + lead, lambda: _libc.munmap(start, lead + size)
