import { ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { INotebookTracker } from '@jupyterlab/notebook';
import { LabIcon } from '@jupyterlab/ui-components';
// The path counts from lib/extension/src, where this file is compiled to.
import logo from '../../../style/logo.svg';
import { InspectorModel } from './model';
import { InspectorPanel } from './panel';

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'cupola-inspector:plugin',
  description: "A sidebar with the active notebook's devices and memory pools.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [ILayoutRestorer],
  activate(app, notebooks: INotebookTracker, restorer: ILayoutRestorer | null) {
    const model = new InspectorModel();
    const panel = new InspectorPanel(model);
    panel.id = 'cupola-inspector';
    panel.title.icon = new LabIcon({ name: 'cupola:logo', svgstr: logo });
    panel.title.caption = 'Cupola device inspector';
    app.shell.add(panel, 'right', { rank: 50 });
    restorer?.add(panel, panel.id);

    const follow = (): void => {
      const notebook = notebooks.currentWidget;
      model.follow(notebook ? (notebook.sessionContext.session?.kernel ?? null) : undefined);
    };
    notebooks.currentChanged.connect(follow);
    notebooks.widgetAdded.connect((_, notebook) => notebook.sessionContext.kernelChanged.connect(follow));
    follow();
  },
};

export default plugin;
