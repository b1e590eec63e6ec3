"""Arrays on a GPU: the kernel's as DLPack producers, and the tensors that frameworks produce."""

import ctypes
import math
from ctypes import POINTER, c_int32, c_int64, c_uint8, c_uint16, c_uint64
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import driver
from .blocks import Block

CPU, CUDA, MANAGED = 1, 2, 13
KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex"}
BOOL = 6


class DLTensor(ctypes.Structure):
    _fields_ = [
        ("data", c_uint64),
        ("device_type", c_int32),
        ("device_id", c_int32),
        ("ndim", c_int32),
        ("code", c_uint8),
        ("bits", c_uint8),
        ("lanes", c_uint16),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("byte_offset", c_uint64),
    ]


_pointer_in = ctypes.PYFUNCTYPE(POINTER(DLTensor), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def tensor_in(capsule: object) -> DLTensor:
    return _pointer_in(capsule, b"dltensor").contents


class CudaArray:
    """An array on a GPU. Give it to from_dlpack of PyTorch, JAX or CuPy; numpy.asarray downloads it."""

    def __init__(self, block: Block, gpu: int) -> None:
        self._block, self._gpu = block, gpu
        self.shape, self.dtype = block.shape, block.dtype
        self.ndim, self.size = len(block.shape), math.prod(block.shape)

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self._gpu

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """The kernel has finished writing, so no stream has to wait. Consumers of any version take this capsule."""
        if dl_device == (CPU, 0) and copy is not False:
            return self.__array__().__dlpack__()
        if copy or dl_device not in (None, (CUDA, self._gpu)):
            raise BufferError(f"the array can only be shared, on GPU {self._gpu}; copy or move the tensor afterwards")
        # NumPy never reads this array. Its capsule has a deleter in C, which is safe on any thread and at exit.
        capsule = np.asarray(self._block).__dlpack__()
        tensor = tensor_in(capsule)
        tensor.device_type, tensor.device_id = CUDA, self._gpu
        return capsule

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU cannot become a NumPy array without a copy")
        array = np.empty(self.shape, self.dtype)
        driver.copy(self._gpu, array.ctypes.data, self._block.address, array.nbytes, to_host=True)
        return np.asarray(array, dtype)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("a 0-d array has no length")
        return self.shape[0]

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"CudaArray has no {name}; call torch.from_dlpack, jnp.from_dlpack or np.asarray on it")

    def __repr__(self) -> str:
        return f"CudaArray(shape={self.shape}, dtype={self.dtype}, gpu={self._gpu})"


class GpuTensor:
    """A framework's tensor, which lives as long as this does. Its layout counts elements from the lowest address."""

    def __init__(self, producer: Any, gpu: int) -> None:
        self.gpu = gpu
        # PyTorch exports only from the current device.
        with driver.on(gpu):
            self._capsule = producer.__dlpack__()
        tensor = tensor_in(self._capsule)
        name = "bool" if tensor.code == BOOL else f"{KINDS.get(tensor.code, f'code {tensor.code} of ')}{tensor.bits}"
        self.dtype = name if tensor.lanes == 1 else f"{name}x{tensor.lanes}"
        self.shape: list[int] = tensor.shape[: tensor.ndim]
        packed = [math.prod(self.shape[axis + 1 :]) for axis in range(tensor.ndim)]
        is_empty = 0 in self.shape
        self.strides: list[int] = tensor.strides[: tensor.ndim] if tensor.strides and not is_empty else packed
        reaches = [0 if is_empty else (n - 1) * stride for n, stride in zip(self.shape, self.strides, strict=True)]
        self.first = -sum(reach for reach in reaches if reach < 0)
        self.span = 0 if is_empty else sum(map(abs, reaches)) + 1
        self._itemsize = tensor.bits // 8
        self._lowest = tensor.data + tensor.byte_offset - self.first * self._itemsize

    def copy_to(self, address: int) -> None:
        driver.copy(self.gpu, address, self._lowest, self.span * self._itemsize)
