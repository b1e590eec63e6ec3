"""The few calls of the CUDA driver that IPC needs, in the primary contexts, which every framework uses too."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_int, c_size_t, c_uint64, c_void_p
from functools import cache

LAZY_ENABLE_PEER_ACCESS = 1

# Where the kernel looks for the driver, best first.
paths: list[str] = []


class IpcHandle(ctypes.Structure):
    _fields_ = [("reserved", ctypes.c_ubyte * 64)]


@cache
def _library() -> ctypes.CDLL:
    failures = []
    for path in paths:
        try:
            library = ctypes.CDLL(path)
        except OSError as error:
            failures.append(str(error))
        else:
            _check(library, "cuInit", library.cuInit(0))
            return library
    raise RuntimeError(f"Python cannot load the CUDA driver: {'; '.join(failures)}")


def _check(library: ctypes.CDLL, name: str, status: int) -> None:
    if status != 0:
        text = ctypes.c_char_p()
        library.cuGetErrorName(status, byref(text))
        raise RuntimeError(f"{name}: {text.value.decode() if text.value else f'status {status}'}")


def call(name: str, *arguments: object) -> None:
    _check(_library(), name, getattr(_library(), name)(*arguments))


def _device(ordinal: int) -> c_int:
    device = c_int()
    call("cuDeviceGet", byref(device), ordinal)
    return device


@cache
def _context(ordinal: int) -> c_void_p:
    context = c_void_p()
    call("cuDevicePrimaryCtxRetain", byref(context), _device(ordinal))
    return context


def bus_of(ordinal: int) -> str:
    """Names a GPU for the kernel, where CUDA_VISIBLE_DEVICES may number it differently."""
    text = ctypes.create_string_buffer(32)
    call("cuDeviceGetPCIBusId", text, len(text), _device(ordinal))
    return text.value.decode()


def ordinal_of(bus: str) -> int:
    count = c_int()
    call("cuDeviceGetCount", byref(count))
    for ordinal in range(count.value):
        if bus_of(ordinal) == bus:
            return ordinal
    raise RuntimeError(f"CUDA_VISIBLE_DEVICES hides the GPU at {bus} from Python; pass a host array, from a.get()")


@contextmanager
def on(ordinal: int) -> Iterator[None]:
    """Leaves a framework's current device as it was."""
    call("cuCtxPushCurrent_v2", _context(ordinal))
    try:
        yield
    finally:
        call("cuCtxPopCurrent_v2", byref(c_void_p()))


def open_block(ordinal: int, handle: bytes, offset: int) -> tuple[int, Callable[[], None]]:
    """Returns the block's address, and the function that closes it. The driver counts the openings of a handle."""
    base = c_uint64()
    with on(ordinal):
        try:
            call("cuIpcOpenMemHandle_v2", byref(base), IpcHandle.from_buffer_copy(handle), LAZY_ENABLE_PEER_ACCESS)
        except RuntimeError as error:
            raise RuntimeError(f"CUDA IPC failed ({error}); host arrays cross without it") from None

    def close() -> None:
        with on(ordinal):
            # A framework lets go of a tensor while work on it is still queued.
            call("cuCtxSynchronize")
            call("cuIpcCloseMemHandle", base)

    return base.value + offset, close


def copy(ordinal: int, to: int, source: int, size: int, *, to_host: bool = False) -> None:
    """Runs after the work of every stream, and ends before it returns."""
    if size == 0:
        return
    name = "cuMemcpyDtoHAsync_v2" if to_host else "cuMemcpyDtoDAsync_v2"
    with on(ordinal):
        call("cuCtxSynchronize")
        call(name, c_uint64(to), c_uint64(source), c_size_t(size), None)
        call("cuCtxSynchronize")
