"""Values as the trees that kernel/python/values.ts describes."""

import base64
import collections
import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import arrays


@functools.cache
def _named_tuple(names: tuple[str, ...]) -> Any:
    """Equal names give one class, as JAX's trees need."""
    return collections.namedtuple("Result", names, rename=True)


def decode(tree: Any, received: list[object]) -> object:
    match tree:
        case ["int", text]:
            return int(text, 16)
        case ["float", text]:
            return float(text)
        case ["complex", real, imag]:
            return complex(float(real), float(imag))
        case ["bytes", text]:
            return base64.b64decode(text)
        case ["array", index]:
            return received[index]
        case ["list", items]:
            return [decode(item, received) for item in items]
        case ["tuple", items]:
            return tuple(decode(item, received) for item in items)
        case ["tuple", items, names]:
            return _named_tuple(tuple(names))(*(decode(item, received) for item in items))
        case ["dict", entries]:
            return {decode(key, received): decode(item, received) for key, item in entries}
    return tree


def _text_of(number: float) -> str:
    return float.__repr__(number).replace("inf", "Infinity").replace("nan", "NaN")


class Encoder:
    """Gathers the arrays that the trees refer to."""

    def __init__(self) -> None:
        self.arrays: list[arrays.Outgoing] = []
        # Each entry keeps its value, so that no other can take its id.
        self._indices: dict[int, tuple[int, object]] = {}
        self._enclosing: set[int] = set()

    def encode(self, value: Any, path: str) -> object:
        if value is None or isinstance(value, str | bool):
            return value
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, bytes | bytearray):
            return ["bytes", base64.b64encode(value).decode()]
        if arrays.is_array(value):
            return ["scalar" if isinstance(value, np.generic) else "array", self._index_of(value, path)]
        if isinstance(value, int):
            return ["int", f"{int(value):x}"]
        if isinstance(value, float):
            return ["float", _text_of(value)]
        if isinstance(value, complex):
            return ["complex", _text_of(value.real), _text_of(value.imag)]
        if not isinstance(value, list | tuple | Mapping):
            raise TypeError(
                f"{path} cannot leave Python: it is of type {type(value).__name__}; "
                "pass arrays, numbers, strings, and lists or dicts of them"
            )
        if id(value) in self._enclosing:
            raise ValueError(f"{path} cannot leave Python: it contains itself")
        self._enclosing.add(id(value))
        tree = self._encode_items(value, path)
        self._enclosing.remove(id(value))
        return tree

    def _encode_items(self, value: Any, path: str) -> object:
        if isinstance(value, Mapping):
            entries = [[self._encode_key(key, path), self.encode(value[key], f"{path}[{key!r}]")] for key in value]
            return ["dict", entries]
        items = [self.encode(item, f"{path}[{i}]") for i, item in enumerate(value)]
        # The second is for the named results that are written in C, such as PyTorch's.
        names = getattr(value, "_fields", None) or getattr(value, "__match_args__", None)
        if isinstance(value, tuple) and names and len(names) == len(items):
            return ["tuple", items, list(names)]
        return ["list" if isinstance(value, list) else "tuple", items]

    def _encode_key(self, key: object, path: str) -> object:
        plain = key.item() if isinstance(key, np.generic) else key
        if plain is None or isinstance(plain, str | int | float):
            return self.encode(plain, path)
        raise TypeError(f"{path} cannot leave Python: its key {key!r} is neither a string nor a number")

    def _index_of(self, value: object, path: str) -> int:
        if id(value) not in self._indices:
            try:
                self.arrays.append(arrays.outgoing(value))
            except (TypeError, BufferError, RuntimeError) as error:
                raise TypeError(f"{path} cannot leave Python: {error}") from None
            self._indices[id(value)] = len(self.arrays) - 1, value
        return self._indices[id(value)][0]
