"""Times Cupola's kernel beside ipykernel, through jupyter_client. Prints a JSON list of rows."""

import json
import statistics
import subprocess
import sys
import time

from jupyter_client.manager import KernelManager

ROUNDS = int(sys.argv[1])
SET_UP = {"cupola": "1", "python3": "import numpy as np"}
COMPLETIONS = {"warm completion of a member": "np.lin", "warm completion of a global": "pri"}
# How long the language service gets to finish loading, which it does in the background after a first cell.
SETTLE_SECONDS = 6


def timed(action):
    start = time.perf_counter()
    action()
    return 1000 * (time.perf_counter() - start)


class Kernel:
    def __init__(self, name):
        self.name = name
        self.manager = KernelManager(kernel_name=name)
        self.start = timed(self.first_result)

    def first_result(self):
        self.manager.start_kernel(stderr=subprocess.DEVNULL)
        self.client = self.manager.client()
        self.client.start_channels()
        self.client.wait_for_ready(60)
        self.run("1 + 1")

    def run(self, code):
        printed = []
        reply = self.client.execute_interactive(code, output_hook=lambda message: printed.append(message["content"]))
        assert reply["content"]["status"] == "ok", reply["content"]
        return "".join(content["text"] for content in printed if content.get("name") == "stdout")

    def complete(self, code):
        assert self.client.complete(code, reply=True, timeout=60)["content"]["matches"]

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)


def start_time(name):
    kernel = Kernel(name)
    kernel.close()
    return kernel.start


def row(name, sides, rounds):
    times = [[side() for side in sides] for _ in range(rounds + 1)][1:]
    cupola, peer = (statistics.median(column) for column in zip(*times))
    return {"name": name, "cupola": cupola, "peer": peer}


rows = [row("start to first result", [lambda name=name: start_time(name) for name in SET_UP], ROUNDS)]
kernels = [Kernel(name) for name in SET_UP]
for kernel in kernels:
    kernel.run(SET_UP[kernel.name])
    for code in COMPLETIONS.values():
        kernel.complete(code)
time.sleep(SETTLE_SECONDS)
rows.append(row("trivial cell", [lambda k=k: timed(lambda: k.run("1 + 1")) for k in kernels], 20 * ROUNDS))
for name, code in COMPLETIONS.items():
    rows.append(row(name, [lambda k=k: timed(lambda: k.complete(code)) for k in kernels], 10 * ROUNDS))
for kernel in kernels:
    kernel.close()
print(json.dumps(rows))
