"""Runs the cells that the kernel sends, one after another."""

import ast
import builtins
import difflib
import faulthandler
import keyword
import linecache
import os
import sys
import traceback
import types
from typing import Any

from . import arrays, blocks, console, driver, figures, link, rich, values

OWN_FOLDER = os.path.dirname(__file__) + os.sep


def _follow_kernel(cell: dict[str, Any]) -> None:
    """Takes over what %cd and %env have changed since the last cell."""
    for name, value in cell["environment"].items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    driver.paths = cell["drivers"]
    if cell["folder"] is not None:
        os.chdir(cell["folder"])


def _receive(cell: dict[str, Any], scope: dict[str, Any]) -> None:
    # Every loan has its block before anything can fail, so that all of them go back.
    lent = [blocks.Block(loan) for loan in cell["loans"]]
    _follow_kernel(cell)
    received = [arrays.receive(block) for block in lent]
    for name, tree in cell["inputs"]:
        if keyword.iskeyword(name):
            raise SyntaxError(f"-i {name}: that is a keyword in Python; give the value another name")
        scope[name] = values.decode(tree, received)


def _evaluate(source: str, name: str, scope: dict[str, Any]) -> object:
    """The value of the last statement, if that is an expression with no semicolon after it."""
    lines = [f"{line}\n" for line in source.split("\n")]
    linecache.cache[name] = (len(source), None, lines, name)
    module = ast.parse(source, name)
    last = module.body[-1] if module.body else None
    shown = last.value if isinstance(last, ast.Expr) and not _has_semicolon(last, lines) else None
    if shown:
        module.body.pop()
    exec(compile(module, name, "exec"), scope)
    return shown and eval(compile(ast.Expression(shown), name, "eval"), scope)


def _has_semicolon(statement: ast.stmt, lines: list[str]) -> bool:
    line = lines[(statement.end_lineno or statement.lineno) - 1]
    return line.encode()[statement.end_col_offset :].lstrip().startswith(b";")


def _variables(scope: dict[str, Any]) -> list[str]:
    """Only types are looked at, so that none of the user's code runs."""
    code = (types.ModuleType, types.FunctionType, type)
    return [
        name
        for name, value in list(scope.items())
        if isinstance(name, str) and not name.startswith("__") and not issubclass(type(value), code)
    ]


def _send(names: list[str], scope: dict[str, Any]) -> list[object]:
    encoder = values.Encoder()
    for name in names:
        if name not in scope:
            near = difflib.get_close_matches(name, _variables(scope), 1)
            remedy = f"did you mean {near[0]}?" if near else "assign it in the cell"
            raise NameError(f"-o {name}: Python has no such variable; {remedy}")
    with link.stop.allowed():
        trees = [encoder.encode(scope[name], name) for name in names]
    arrays.send(encoder.arrays)
    return trees


def _end_fork(error: BaseException | None) -> None:
    """A forked child that comes to the end of the cell must not answer in its parent's place."""
    status = error.code if isinstance(error, SystemExit) else error
    os._exit(status if isinstance(status, int) else int(status is not None))


def _run(cell: dict[str, Any], scope: dict[str, Any]) -> dict[str, Any]:
    _receive(cell, scope)
    with link.stop.allowed():
        try:
            value = _evaluate(cell["source"], cell["name"], scope)
            result = None if value is None else rich.bundle_of(value)
            if rich.is_figure(value):
                figures.close(value)
        except KeyboardInterrupt:
            figures.close("all")
            raise
        finally:
            if link.is_forked():
                _end_fork(sys.exc_info()[1])
            figures.show()
    return {"result": result, "outputs": _send(cell["outputs"], scope)}


def _describe(error: BaseException) -> dict[str, Any]:
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if not frame.filename.startswith(OWN_FOLDER)]
    if isinstance(error, SyntaxError) and trace.stack and trace.stack[0].filename == ast.__file__:
        trace.stack.clear()
    lines = [text.rstrip("\n") for text in trace.format()]
    if isinstance(error, ModuleNotFoundError):
        lines.append(f"This Python is {sys.executable}; install the package there, or set CUPOLA_PYTHON")
    if isinstance(error, SyntaxError) and (error.text or "").lstrip().startswith(("%", "!")):
        lines.append("A %%python cell takes no magics or ! commands, and its figures show without %matplotlib")
    return {"ename": type(error).__name__, "evalue": str(trace), "traceback": lines}


def _answer(cell: dict[str, Any], scope: dict[str, Any]) -> None:
    outcome: dict[str, Any]
    returned: list[int] = []
    try:
        outcome = _run(cell, scope)
    except BaseException as error:
        outcome = {"failure": _describe(error)}
    try:
        blocks.give_back(returned)
        link.call("end", returned=returned, variables=_variables(scope), **outcome)
    except Exception as error:
        link.call("end", returned=returned, failure=outcome.get("failure") or _describe(error))
    # The kernel sends no more signals for this cell.
    link.stop.is_pending = False


def serve() -> None:
    faulthandler.enable()
    console.install()
    figures.install()
    vars(builtins)["display"] = rich.display
    # Pickle looks for the cells' classes and functions here.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    sys.argv = [""]
    link.stop.listen()
    link.call("ready")
    while (cell := link.next_cell()) is not None:
        _answer(cell, vars(main))
        link.stop.listen()
