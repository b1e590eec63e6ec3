"""Makes `nbconvert --to script` mark where each cell of a Cupola notebook starts, for `cupola run`."""

from copy import deepcopy
from typing import Any

from nbconvert.exporters import ScriptExporter, TemplateExporter


class Exporter(ScriptExporter):  # type: ignore[misc]
    """nbconvert chooses it by language, so other kernels' TypeScript passes through unmarked."""

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        if nb.metadata.get("kernelspec", {}).get("name") == "cupola":
            nb = deepcopy(nb)
            for number, cell in enumerate((cell for cell in nb.cells if cell.cell_type == "code"), 1):
                cell.source = f"// %% cell {number}\n{cell.source}"
        self.file_extension = nb.metadata.language_info.get("file_extension", ".ts")
        # The base class would choose this exporter again.
        return TemplateExporter.from_notebook_node(self, nb, resources, **options)
