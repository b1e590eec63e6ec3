"""Shows values as MIME bundles, by the methods that IPython defines."""

import base64
import io
import sys
from typing import Any

from . import link

METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/json": "_repr_json_",
}


def is_figure(value: object) -> bool:
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(value, module.Figure)


def _ask(value: object, method: str, **options: None) -> Any:
    """Asks the type, as a class has its instances' methods and a proxy has any. A result may come with metadata."""
    result = getattr(value, method)(**options) if callable(getattr(type(value), method, None)) else None
    return result[0] if isinstance(result, tuple) else result


def bundle_of(value: Any) -> dict[str, Any]:
    bundle = dict(_ask(value, "_repr_mimebundle_", include=None, exclude=None) or {})
    for kind, method in METHODS.items():
        if kind not in bundle and (data := _ask(value, method)) is not None:
            bundle[kind] = data
    if is_figure(value):
        picture = io.BytesIO()
        value.savefig(picture, format="png", bbox_inches="tight")
        bundle["image/png"] = picture.getvalue()
    if "text/plain" not in bundle:
        bundle["text/plain"] = repr(value)
    return {kind: base64.b64encode(data).decode() if isinstance(data, bytes) else data for kind, data in bundle.items()}


def display(*values: object) -> None:
    """Shows each value as a cell's result would be shown."""
    for value in values:
        link.call("display", bundle=bundle_of(value))
