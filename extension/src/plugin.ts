import { ILayoutRestorer, type JupyterFrontEndPlugin } from '@jupyterlab/application';
import { ICommandPalette } from '@jupyterlab/apputils';
import { type ConsolePanel, IConsoleTracker } from '@jupyterlab/console';
import { ILauncher } from '@jupyterlab/launcher';
import { INotebookTracker, NotebookPanel } from '@jupyterlab/notebook';
import { IStatusBar } from '@jupyterlab/statusbar';
import { LabIcon } from '@jupyterlab/ui-components';
// The path counts from lib/extension/src, where this file is compiled to.
import logo from '../../../style/logo.svg';
import { COMMANDS, addCommands } from './commands';
import { InspectorModel } from './model';
import { outputsPlugin } from './outputs/plugin';
import { InspectorPanel } from './panel';
import { followPythonCells } from './python-cells';
import { followSectionLinks } from './section-links';
import { StatusItem } from './status-item';
import { connectTerminate } from './terminate';

const CATEGORY = 'Cupola';

function revealCell({ content }: NotebookPanel, cellId: string): void {
  const place = content.widgets.findIndex(({ model }) => model.id === cellId);
  if (place < 0) return;
  content.activeCellIndex = place;
  void content.scrollToItem(place);
}

const plugin: JupyterFrontEndPlugin<void> = {
  id: 'cupola-inspector:plugin',
  description: "A sidebar with the active notebook's devices and memory pools.",
  autoStart: true,
  requires: [INotebookTracker],
  optional: [IConsoleTracker, ILayoutRestorer, IStatusBar, ICommandPalette, ILauncher],
  activate(
    app,
    notebooks: INotebookTracker,
    consoles: IConsoleTracker | null,
    restorer: ILayoutRestorer | null,
    statusBar: IStatusBar | null,
    palette: ICommandPalette | null,
    launcher: ILauncher | null,
  ) {
    const model = new InspectorModel();
    let active: NotebookPanel | ConsolePanel | null | undefined;
    const follow = (): void => {
      const open = [notebooks.currentWidget, consoles?.currentWidget].filter((widget) => widget && !widget.isDisposed);
      active =
        open.find((widget) => widget === app.shell.currentWidget) ??
        open.find((widget) => widget === active) ??
        open[0];
      model.follow(active?.sessionContext);
    };
    notebooks.currentChanged.connect(follow);
    consoles?.currentChanged.connect(follow);
    app.shell.currentChanged?.connect(follow);
    follow();
    connectTerminate(app, () => active?.sessionContext.session?.kernel);
    followSectionLinks(app);
    followPythonCells(notebooks);

    const icon = new LabIcon({ name: 'cupola:logo', svgstr: logo });
    const panel = new InspectorPanel(model, (id) => active instanceof NotebookPanel && revealCell(active, id));
    panel.id = 'cupola-inspector';
    panel.title.icon = icon;
    panel.title.caption = 'Cupola device inspector';
    app.shell.add(panel, 'right', { rank: 50 });
    restorer?.add(panel, panel.id);

    const show = (): void => app.shell.activateById(panel.id);
    addCommands(app, model, icon, show);
    for (const command of Object.values(COMMANDS))
      palette?.addItem({ command, category: CATEGORY, args: { isPalette: true } });
    launcher?.add({ command: COMMANDS.course, category: 'Other', rank: -2 });
    launcher?.add({ command: COMMANDS.manual, category: 'Other', rank: -1 });
    statusBar?.registerStatusItem(plugin.id, {
      item: new StatusItem(model, icon, show),
      align: 'left',
      rank: 3,
      isActive: () => model.status !== undefined,
      activeStateChanged: model.changed,
    });
  },
};

export default [plugin, outputsPlugin];
