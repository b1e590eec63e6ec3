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

# Neither touches an array. One is at a cell's top level, and one in a function that runs once.
LOOPS = {
    "loop at top level": "let sum = 0; for (let i = 0; i < 2e8; i++) sum += (i % 7) * 0.5;",
    "loops in a function": """function escapes(side, limit) {
  const counts = new Int32Array(side * side);
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      const re = 2.5 * column / side - 2, im = 2.5 * row / side - 1.25;
      let x = 0, y = 0, n = 0;
      while (n < limit && x * x + y * y <= 4) { const t = x * x - y * y + re; y = 2 * x * y + im; x = t; n++; }
      counts[row * side + column] = n;
    }
  }
  return counts;
}
escapes(1000, 200);""",
    "typed-array product": """function product(a, b, n) {
  const c = new Float64Array(n * n);
  for (let i = 0; i < n; i++) for (let k = 0; k < n; k++) for (let j = 0; j < n; j++) {
    c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
  return c;
}
const matrix = Float64Array.from({ length: 250000 }, Math.random);
product(matrix, matrix, 500);""",
}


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


def loop_row(name, code):
    """Each run is the first in its process, as a cell's usually is."""
    text = f"const start = performance.now();\n{code}\nconsole.log(performance.now() - start);"

    def in_cell():
        kernel = Kernel("cupola")
        time.sleep(SETTLE_SECONDS)
        milliseconds = float(kernel.run(text))
        kernel.close()
        return milliseconds

    in_node = lambda: float(subprocess.check_output([sys.argv[2], "--input-type=module", "-e", text]))
    return row(f"{name}, against Node", [in_cell, in_node], min(ROUNDS, 3))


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
rows += [loop_row(name, code) for name, code in LOOPS.items()]
print(json.dumps(rows))
