"""Shows matplotlib's figures in the cell."""

import importlib
import sys
import types

from .rich import display

BACKEND = "cupola_inline"


def show(*, block: bool | None = None) -> None:
    """Shows and closes every open figure. There is no window for `block` to wait for."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot is None:
        return
    try:
        display(*map(pyplot.figure, pyplot.get_fignums()))
    finally:
        pyplot.close("all")


def close(figure: object) -> None:
    """Takes a figure, or "all"."""
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(figure)


class BackendChooser:
    """Makes and names a backend as pyplot is imported. MPLBACKEND would also reach child processes, which lack it."""

    def find_spec(self, name: str, *_: object) -> None:
        if name != "matplotlib.pyplot":
            return
        settings = sys.modules["matplotlib"].rcParams
        # Looking it up in the ordinary way would have matplotlib choose one.
        if not isinstance(dict.get(settings, "backend"), str):
            canvas = importlib.import_module("matplotlib.backends.backend_agg").FigureCanvasAgg
            backend = sys.modules[BACKEND] = types.ModuleType(BACKEND)
            vars(backend).update(FigureCanvas=canvas, show=show)
            settings["backend"] = f"module://{BACKEND}"


def install() -> None:
    sys.meta_path.insert(0, BackendChooser())
