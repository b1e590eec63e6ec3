"""The other side of the benchmarks: NumPy or CuPy, answering one JSON line with another."""

import importlib
import json
import math
import sys
import time

import numpy
import programs

xp = importlib.import_module(sys.argv[1])
is_host = xp is numpy
synchronize = (lambda: None) if is_host else xp.cuda.runtime.deviceSynchronize
runs = {}


def version():
    return xp.__version__


def scattered(a, index, value):
    a[index] = value
    return a


def names_for(path, fuse):
    offset = 0

    def draw(*shape):
        nonlocal offset
        values = numpy.fromfile(path, count=math.prod(shape), offset=offset)
        offset += values.nbytes
        return xp.asarray(values.reshape(shape))

    return {
        "xp": xp,
        "draw": draw,
        "fuse": fuse,
        "programs": programs,
        "scipy": lambda name: programs.scipy(xp, name),
        "scattered": scattered,
        "round_trip": lambda a: xp.array(a.copy() if is_host else xp.asnumpy(a)),
    }


def build(path, set_up, source, fuse=lambda function: function):
    names = names_for(path, fuse)
    exec(set_up, names)
    return eval(f"lambda: {source}", names), names


def fuse_on_gpu(function):
    # CuPy would name the kernel after the function, and refuses a lambda's name.
    return xp.fuse(kernel_name="fused")(function)


def fused_form(path, set_up, source, expression, names):
    """The case through numexpr or cupy.fuse, if it has such a form."""
    if is_host:
        numexpr = expression and importlib.import_module("numexpr")
        return numexpr and (lambda: numexpr.evaluate(expression, names))
    if not expression:
        return "fuse" in set_up and build(path, set_up, source, fuse_on_gpu)[0]
    inputs = [name for name, value in names.items() if isinstance(value, xp.ndarray)]
    fused = fuse_on_gpu(eval(f"lambda {', '.join(inputs)}: {source}", names))
    return lambda: fused(*[names[name] for name in inputs])


def prepare(path, set_up, source, expression):
    """Returns the forms that can be run, and why one cannot."""
    runs.clear()
    try:
        plain, names = build(path, set_up, source)
        if not is_host:
            # Both sides share the GPU's memory, and a case that does not fit is skipped.
            xp.get_default_memory_pool().free_all_blocks()
            plain()
        runs["plain"] = plain
        if fused := fused_form(path, set_up, source, expression, names):
            fused()
            runs["fused"] = fused
    except Exception as error:
        return [list(runs), f"{type(error).__name__}: {error}"]
    return [list(runs), None]


def checksum(form):
    """Magnitudes weighted by position, as in measure.ts."""
    values = abs(xp.asarray(runs[form]()).ravel()).astype("float64")
    return float((values * (1 + xp.arange(values.size) % 7)).sum())


def measure(form, repeats):
    """Returns the milliseconds of one run."""
    run = runs[form]
    start = time.perf_counter()
    for _ in range(repeats):
        run()
    synchronize()
    return 1000 * (time.perf_counter() - start) / repeats


for line in sys.stdin:
    action, *args = json.loads(line)
    actions = {"version": version, "prepare": prepare, "checksum": checksum, "measure": measure}
    print(json.dumps(actions[action](*args)), flush=True)
