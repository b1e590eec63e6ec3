"""Acts as a GPU framework does: it keeps a DLPack tensor until it calls the deleter, and works on its own streams."""

import ctypes
from ctypes import byref, c_size_t, c_uint64, c_void_p
from typing import Any

from cupola_bridge import driver
from cupola_bridge.dlpack import DLTensor

USED = b"used_dltensor"
NON_BLOCKING = 1


class Managed(ctypes.Structure):
    _fields_ = [("tensor", DLTensor), ("context", c_void_p), ("deleter", ctypes.CFUNCTYPE(None, c_void_p))]


pointer_in = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", ctypes.pythonapi))
rename = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_SetName", ctypes.pythonapi))


def queue(gpu: int, name: str, *arguments: object) -> None:
    """On a stream that waits for no other, and that nothing waits for."""
    stream = c_void_p()
    with driver.on(gpu):
        driver.call("cuStreamCreateWithPriority", byref(stream), NON_BLOCKING, 0)
        driver.call(name, *arguments, stream)


class Taken:
    """Another library's tensor."""

    def __init__(self, producer: Any) -> None:
        capsule = producer.__dlpack__(stream=1, max_version=(1, 0))
        self.managed = Managed.from_address(pointer_in(capsule, b"dltensor"))
        rename(capsule, USED)
        self.tensor = self.managed.tensor
        self.address = self.tensor.data + self.tensor.byte_offset

    def write(self, values: Any) -> None:
        arguments = c_uint64(self.address), c_void_p(values.ctypes.data), c_size_t(values.nbytes)
        queue(self.tensor.device_id, "cuMemcpyHtoDAsync_v2", *arguments)

    def delete(self) -> None:
        self.managed.deleter(ctypes.addressof(self.managed))


class Own:
    """A tensor in the framework's own memory, filled by work that is still queued. It has the layout of `view`."""

    def __init__(self, gpu: int, whole: Any, view: Any) -> None:
        self.gpu, self.view, base = gpu, view, c_uint64()
        with driver.on(gpu):
            driver.call("cuMemAlloc_v2", byref(base), c_size_t(whole.nbytes))
        queue(gpu, "cuMemcpyHtoDAsync_v2", base, c_void_p(whole.ctypes.data), c_size_t(whole.nbytes))
        self.base, self.offset = base.value, view.ctypes.data - whole.ctypes.data

    def __dlpack_device__(self) -> tuple[int, int]:
        return 2, self.gpu

    def __dlpack__(self) -> object:
        capsule = self.view.__dlpack__()
        tensor = Managed.from_address(pointer_in(capsule, b"dltensor")).tensor
        tensor.data, tensor.byte_offset, tensor.device_type, tensor.device_id = self.base, self.offset, 2, self.gpu
        return capsule
