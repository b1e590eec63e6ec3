"""The other side of the benchmarks: NumPy or CuPy, answering one JSON line with another."""

import importlib
import json
import sys
import time

import numpy

xp = importlib.import_module(sys.argv[1])
synchronize = xp.cuda.runtime.deviceSynchronize if xp is not numpy else lambda: None
names = {"xp": xp, "sparse": lambda: importlib.import_module("scipy.sparse" if xp is numpy else "cupyx.scipy.sparse")}


def version():
    return xp.__version__


def load(name, path):
    names[name] = xp.asarray(numpy.fromfile(path))


def prepare(source):
    """Returns why the case cannot run, if it cannot."""
    try:
        exec(source, names)
    except ImportError as error:
        return str(error)


def measure(source):
    """Returns the milliseconds of one run, and the sum of its result's magnitudes."""
    code = compile(source, "<case>", "eval")
    start = time.perf_counter()
    result = eval(code, names)
    synchronize()
    return [1000 * (time.perf_counter() - start), float(abs(result).sum())]


for line in sys.stdin:
    action, *args = json.loads(line)
    print(json.dumps({"version": version, "load": load, "prepare": prepare, "measure": measure}[action](*args)), flush=True)
