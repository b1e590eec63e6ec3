"""Uses CUDA IPC between two processes, rightly or with one named mistake, and prints what the driver makes of it."""

import ctypes
import os
import subprocess
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p

mistake, *given = sys.argv[1:]
cuda = ctypes.CDLL(os.path.join(os.environ["CUPOLA_CUDA_PATH"], "lib", "libcuda.so.1"))


class Handle(ctypes.Structure):
    _fields_ = [("reserved", ctypes.c_ubyte * 64)]


def call(name: str, *arguments: object) -> None:
    if status := getattr(cuda, name)(*arguments):
        text = c_char_p()
        cuda.cuGetErrorName(status, byref(text))
        print(name, (text.value or b"").decode())
        sys.exit()


def open_and_read(handle: Handle) -> None:
    first, second, value = c_uint64(), c_uint64(), c_int()
    for address in first, second:
        call("cuIpcOpenMemHandle_v2", byref(address), handle, 0 if mistake == "no-flag" else 1)
    call("cuMemFree_v2" if mistake == "importer-frees" else "cuIpcCloseMemHandle", second)
    if mistake == "free-while-open":
        print(flush=True)
        sys.stdin.read()
        return
    call("cuMemcpyDtoHAsync_v2", byref(value), first, c_size_t(4), None)
    if mistake == "early-close":
        call("cuIpcCloseMemHandle", first)
    call("cuCtxSynchronize")
    print(f"{value.value & 0xFFFFFFFF:x}")


def export() -> None:
    memory, handle = c_uint64(), Handle()
    call("cuMemAlloc_v2", byref(memory), c_size_t(1024))
    call("cuMemcpyHtoDAsync_v2", memory, byref(c_int(7)), c_size_t(4), None)
    call("cuIpcGetMemHandle", byref(handle), c_uint64(memory.value + (256 if mistake == "interior" else 0)))
    if mistake != "no-synchronise":
        call("cuCtxSynchronize")
    if mistake == "own-handle":
        open_and_read(handle)
    if mistake == "stale-handle":
        call("cuMemFree_v2", memory)
    command = [sys.executable, *sys.orig_argv[1:], bytes(handle).hex()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as importer:
        assert importer.stdout
        print(importer.stdout.readline(), end="")
        if mistake == "free-while-open":
            call("cuMemFree_v2", memory)
    if mistake == "none":
        call("cuMemFree_v2", memory)


context = c_void_p()
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", byref(context), 0)
call("cuCtxPushCurrent_v2", context)
if given:
    open_and_read(Handle.from_buffer_copy(bytes.fromhex(given[0])))
else:
    export()
