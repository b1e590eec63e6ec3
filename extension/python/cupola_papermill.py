"""Teaches papermill to write parameters for the Cupola kernel.

papermill has no entry point for translators. It does load every engine's, so this module offers its default engine
under another name, and registers the translator as it is imported.
"""

import json
import math
import re
from typing import Any

from papermill.engines import NBClientEngine as Engine
from papermill.exceptions import PapermillException
from papermill.models import Parameter
from papermill.translators import Translator, papermill_translators

__all__ = ["Engine"]

NAME = r"(?!\d)[\w$]+"
DECLARATION = re.compile(
    rf"(?:^|;)[ \t]*(?:const|let|var)\s+(?P<name>{NAME})\s*(?::\s*(?P<type>[^=;\n]+?))?\s*=\s*"
    r"""(?P<default>(?:"[^"\n]*"|'[^'\n]*'|[^;\n])*?)(?=\s*(?:;|//|$))(?:;?[ \t]*//\s*(?P<help>.*))?""",
    re.MULTILINE,
)


def literal(value: object) -> str:
    """TypeScript for a value. A float keeps its point, which gives it its kind."""
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, int):
        return str(value) if abs(value) < 2**53 else f"{value}n"
    if isinstance(value, float):
        return repr(float(value)) if math.isfinite(value) else json.dumps(value)
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key_of(key)}: {literal(item)}' for key, item in value.items())}}}"
    # NumPy's arrays and scalars.
    if hasattr(value, "tolist"):
        return literal(value.tolist())
    if isinstance(value, complex):
        return f"cp.complex({literal(value.real)}, {literal(value.imag)})"
    return json.dumps(str(value))


def key_of(key: object) -> str:
    # Without brackets, this one would set the object's prototype.
    return '["__proto__"]' if key == "__proto__" else json.dumps(str(key))


def declaration(name: str, value: object) -> str:
    if not re.fullmatch(NAME, name):
        raise PapermillException(f"the parameter {name!r} is not a TypeScript name; use letters, digits, _ and $")
    # papermill knows only Python's spelling, and the text "false" would count as true.
    if isinstance(value, str) and value in ("true", "false"):
        return f'let {name} = typeof {name} === "boolean" ? {value} : "{value}";\n'
    return f"let {name} = {literal(value)};\n"


class CupolaTranslator(Translator):  # type: ignore[misc]
    @classmethod
    def codify(cls, parameters: dict[str, object], comment: str = "Parameters") -> str:
        return f"// {comment}\n" + "".join(declaration(name, value) for name, value in parameters.items())

    @classmethod
    def inspect(cls, parameters_cell: dict[str, Any]) -> list[Any]:
        return [
            Parameter(found["name"], found["type"] or "None", found["default"], found["help"] or "")
            for found in DECLARATION.finditer(parameters_cell["source"])
        ]


papermill_translators.register("cupola", CupolaTranslator)
