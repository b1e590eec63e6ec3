"""SciPy under the names of cupyx.scipy."""

import importlib
import sys

for name in ["scipy", "scipy.sparse", "scipy.special"]:
    sys.modules[f"cupyx.{name}"] = importlib.import_module(name)
