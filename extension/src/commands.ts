import type { JupyterFrontEnd } from '@jupyterlab/application';
import { InputDialog, showErrorMessage } from '@jupyterlab/apputils';
import type { LabIcon } from '@jupyterlab/ui-components';
import type { Action, Snapshot } from '../../kernel/inspector/messages';
import { provide } from './course';
import type { InspectorModel } from './model';

export const COMMANDS = {
  show: 'cupola:show-inspector',
  use: 'cupola:use-device',
  free: 'cupola:free-cached-blocks',
  limit: 'cupola:set-memory-limit',
  course: 'cupola:open-course',
  manual: 'cupola:open-manual',
};

type Question = (snapshot: Snapshot) => Promise<Action | undefined>;

const askDevice: Question = async ({ devices, currentDevice }) => {
  const items = devices.map(({ id, name }) => `${id}: ${name}`);
  const { value } = await InputDialog.getItem({ title: 'Make a device current', items, current: currentDevice });
  return value === null ? undefined : { action: 'use', device: items.indexOf(value) };
};

const askLimit: Question = async ({ currentDevice: device }) => {
  const { value } = await InputDialog.getText({
    title: `Memory limit of device ${device}`,
    label: '2 GiB, 50% or none',
  });
  return value === null ? undefined : { action: 'limit', device, limit: value };
};

/** The figures, as soon as there are any, or nothing if the kernel goes away first. */
function snapshotOf(model: InspectorModel): Promise<Snapshot | undefined> {
  return new Promise((resolve) => {
    const look = (): void => {
      if (model.state === 'starting') return;
      model.changed.disconnect(look);
      resolve(typeof model.state === 'string' ? undefined : model.state);
    };
    model.changed.connect(look);
    look();
  });
}

export function addCommands(app: JupyterFrontEnd, model: InspectorModel, icon: LabIcon, show: () => void): void {
  const { commands } = app;
  // An action opens the panel, which is where its outcome shows.
  const addAction = (id: string, label: string, ask: Question): void => {
    commands.addCommand(id, {
      label,
      isEnabled: () => model.status !== undefined,
      async execute() {
        show();
        const { epoch } = model;
        const snapshot = await snapshotOf(model);
        const action = snapshot && (await ask(snapshot));
        if (!action) return;
        if (epoch === model.epoch) model.act(action);
        else await showErrorMessage('Nothing was changed', 'The kernel changed meanwhile. Give the command again.');
      },
    });
  };
  commands.addCommand(COMMANDS.show, { label: 'Show Device Inspector', execute: show });
  addAction(COMMANDS.use, 'Make a Device Current…', askDevice);
  addAction(COMMANDS.free, 'Free Cached Device Memory Blocks', async ({ currentDevice }) => ({
    action: 'free',
    device: currentDevice,
  }));
  addAction(COMMANDS.limit, 'Set Device Memory Limit…', askLimit);

  // Both cards may write the same files, so one waits for the other.
  let opening: Promise<unknown> = Promise.resolve();
  const addCard = (part: 'course' | 'manual', name: string, caption: string, factory: string): void => {
    commands.addCommand(COMMANDS[part], {
      label: ({ isPalette }) => (isPalette ? `Open the ${name}` : name),
      caption,
      icon: ({ isPalette }) => (isPalette ? undefined : icon),
      execute: () =>
        (opening = opening
          .then(() => provide(part, app.serviceManager.contents))
          .then((path) => commands.execute('docmanager:open', { path, factory }))
          .catch((error: Error) => showErrorMessage(`The ${part} could not be opened`, error))),
    });
  };
  addCard('course', 'Cupola Course', 'GPU arrays in TypeScript, in 60 minutes', 'Notebook');
  addCard('manual', 'Cupola Manual', "The index of Cupola's manual", 'Markdown Preview');
}
