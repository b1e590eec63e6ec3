"""Arrays on their way in, and arrays and tensors on their way out."""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import driver, link
from .blocks import Block
from .dlpack import CUDA, MANAGED, CudaArray, GpuTensor

DTYPES = {
    "bool",
    *(f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)),
    *("float16", "float32", "float64", "complex64", "complex128"),
}

Outgoing = NDArray[Any] | GpuTensor


def receive(block: Block) -> object:
    block.open()
    array = np.asarray(block) if block.gpu is None else CudaArray(block, block.gpu)
    return np.asarray(array)[()] if block.loan["isScalar"] else array


def is_array(value: object) -> bool:
    return any(hasattr(type(value), name) for name in ("__array__", "__array_interface__", "__dlpack__"))


def _plain(tensor: Any) -> Any:
    """Without PyTorch's gradient and lazy signs, and with the floats that NumPy lacks as float32, which holds them."""
    if hasattr(tensor, "resolve_conj"):
        tensor = tensor.detach().resolve_conj().resolve_neg()
    if any(name in str(getattr(tensor, "dtype", "")) for name in ("bfloat16", "float8_")):
        if hasattr(tensor, "float"):
            return tensor.float()
        # TensorFlow's tensors have neither method.
        return (tensor if hasattr(tensor, "astype") else np.asarray(tensor)).astype("float32")
    return tensor


def _gpu_of(tensor: Any) -> int | None:
    # JAX refuses to say for an array that is spread over devices, which NumPy then gathers.
    with suppress(AttributeError, BufferError):
        kind, ordinal = tensor.__dlpack_device__()
        if kind in (CUDA, MANAGED):
            return int(ordinal)
    return None


def outgoing(value: Any) -> Outgoing:
    if isinstance(value, np.ma.MaskedArray):
        raise TypeError("it would lose its mask; pass its filled() values, or its data and its mask")
    tensor = _plain(value)
    if (gpu := _gpu_of(tensor)) is not None:
        array: Outgoing = GpuTensor(tensor, gpu)
    elif hasattr(tensor, "__array__") or hasattr(tensor, "__array_interface__"):
        array = np.asarray(tensor)
    else:
        array = np.from_dlpack(tensor)
    if _dtype_of(array) not in DTYPES:
        raise TypeError(f"its dtype is {array.dtype}, which Cupola lacks; convert it with astype, or pass its tolist()")
    return array


def _dtype_of(array: Outgoing) -> str:
    return array.dtype if isinstance(array, GpuTensor) else array.dtype.name


def _request_for(array: Outgoing) -> dict[str, Any]:
    request = {"dtype": _dtype_of(array), "shape": array.shape}
    if not isinstance(array, GpuTensor):
        return request
    layout = {"bus": driver.bus_of(array.gpu), "strides": array.strides, "first": array.first, "span": array.span}
    return {**request, "onGpu": layout}


def send(arrays: list[Outgoing]) -> None:
    """Copies each into a block that the kernel then keeps. CUDA IPC cannot export all that frameworks allocate."""
    blocks = [Block(loan) for loan in link.call("allocate", arrays=[_request_for(array) for array in arrays])]
    for array, block in zip(arrays, blocks, strict=True):
        if isinstance(array, GpuTensor):
            array.copy_to(block.open().address)
        else:
            np.copyto(np.asarray(block.open()), array)
