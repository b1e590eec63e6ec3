/** Edits a `%%python` cell as Python: its colours, indentation and comments. */
import type { INotebookTracker, Notebook } from '@jupyterlab/notebook';

const PYTHON = 'text/x-python';

type CellModel = Notebook['widgets'][number]['model'];

function follow(notebook: Notebook): void {
  const followed = new WeakSet<CellModel>();
  const followAll = (): void => {
    for (const cell of notebook.model?.cells ?? []) {
      if (cell.type !== 'code' || followed.has(cell)) continue;
      followed.add(cell);
      const choose = (): void => {
        if (notebook.codeMimetype.endsWith('typescript'))
          cell.mimeType = /^\s*%%python(?!\S)/.test(cell.sharedModel.getSource()) ? PYTHON : notebook.codeMimetype;
      };
      cell.contentChanged.connect(choose);
      // The notebook sets every cell's type whenever it learns the kernel's language. The editor must hear of that first.
      cell.mimeTypeChanged.connect(() => queueMicrotask(choose));
      choose();
    }
  };
  notebook.model?.cells.changed.connect(followAll);
  followAll();
}

export function followPythonCells(notebooks: INotebookTracker): void {
  notebooks.widgetAdded.connect((_, panel) => follow(panel.content));
}
