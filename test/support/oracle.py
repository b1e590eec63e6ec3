"""Answers the tests' calls with real NumPy and SciPy, one JSON line each way."""

import base64
import importlib
import json
import sys
import warnings

import numpy as np

warnings.simplefilter("ignore")
objects = []


def decode(value):
    if isinstance(value, list):
        return tuple(decode(item) for item in value)
    if not isinstance(value, dict):
        return value
    ((tag, body),) = value.items()
    if tag == "array":
        return np.frombuffer(base64.b64decode(body["bytes"]), body["dtype"]).reshape(body["shape"]).copy()
    return {
        "handle": lambda: objects[body],
        "int": lambda: int(body),
        "float": lambda: float(body),
        "complex": lambda: complex(*decode(body)),
        "dict": lambda: {key: decode(item) for key, item in body.items()},
    }[tag]()


def encode(value):
    if isinstance(value, (list, tuple)):
        return [encode(item) for item in value]
    if value is None or type(value) in (bool, str):
        return value
    if type(value) in (int, float):
        return {"number": repr(value)}
    if type(value) is complex:
        return {"complex": encode([value.real, value.imag])}
    objects.append(value)
    return {"handle": len(objects) - 1}


def to_index(items):
    """Reads Cupola's getitem arguments: strings hold Python's own syntax, and tuples stand for lists."""
    index = []
    for item in items:
        if isinstance(item, str):
            index.extend(eval(f"np.index_exp[{item}]"))
        else:
            index.append(list(item) if isinstance(item, tuple) else item)
    return tuple(index)


METHODS = {
    "getitem": lambda a: lambda *items: a[to_index(items)],
    "setitem": lambda a: lambda items, value: a.__setitem__(to_index(items), value),
    "matmul": lambda a: lambda *args, **keywords: np.matmul(a, *args, **keywords),
}


def member(owner, name):
    if isinstance(owner, (np.ndarray, np.generic)) and name in METHODS:
        return METHODS[name](owner)
    if owner is np and name in ("complex", "slice"):
        return {"complex": complex, "slice": slice}[name]
    return getattr(owner, name)


def describe(value):
    if isinstance(value, np.dtype):
        return {"text": str(value)}
    array = np.asarray(value)
    return {"dtype": array.dtype.name, "shape": array.shape, "bytes": base64.b64encode(array.tobytes()).decode()}


def answer(action, args):
    if action == "describe":
        return describe(args[0])
    if action == "forget":
        return objects.clear()
    if action == "call":
        return encode(args[0](*args[1], **args[2]))
    return encode({"import": importlib.import_module, "member": member}[action](*args))


with open(sys.argv[1]) as requests, open(sys.argv[2], "w") as replies:
    for line in requests:
        action, *args = json.loads(line)
        try:
            reply = {"value": answer(action, decode(args))}
        except Exception as error:
            reply = {"error": [kind.__name__ for kind in type(error).__mro__], "message": str(error)}
        print(json.dumps(reply), file=replies, flush=True)
