"""NumPy under CuPy's name, with the few additions that bench/peer.py calls, so that the GPU's rows can be rehearsed."""

from types import SimpleNamespace

import numpy

__version__ = "played by NumPy"
asnumpy = numpy.array
cuda = SimpleNamespace(runtime=SimpleNamespace(deviceSynchronize=lambda: None))


def get_default_memory_pool():
    return SimpleNamespace(free_all_blocks=lambda: None)


def fuse(kernel_name=None):
    def decorate(function):
        if not (kernel_name or function.__name__).isidentifier():
            raise ValueError("Invalid kernel name")
        return function

    return decorate


def __getattr__(name):
    return getattr(numpy, name)
