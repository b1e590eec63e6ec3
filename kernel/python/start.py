"""The program that the kernel runs in the user's environment. Any Python 3 can parse it, to say that it is too old."""

import os
import sys


def main() -> None:
    remedy = "set CUPOLA_PYTHON to another interpreter"
    if sys.version_info[:2] < (3, 10):  # noqa: UP036
        sys.exit(sys.executable + " is older than Python 3.10; " + remedy)
    try:
        import numpy  # noqa: F401
    except ImportError as error:
        install = "`" + sys.executable + " -m pip install numpy`"
        sys.exit(sys.executable + " cannot import NumPy (" + str(error) + "); run " + install + ", or " + remedy)

    # The package's folder is not the user's to write in.
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path.insert(0, here)
    from cupola_bridge.cells import serve

    sys.dont_write_bytecode = writes_none
    # Only now, so that a json.py in the working folder cannot stand in for what the bridge imports.
    sys.path[:] = ["", *(folder for folder in sys.path if folder != here)]
    serve()


if __name__ == "__main__":
    main()
