import type { JupyterFrontEnd } from '@jupyterlab/application';
import { InputDialog, showErrorMessage } from '@jupyterlab/apputils';
import type { LabIcon } from '@jupyterlab/ui-components';
import type { Action, Snapshot } from '../../kernel/inspector/messages';
import { provideCourse } from './course';
import type { InspectorModel } from './model';

export const COMMANDS = {
  show: 'cupola:show-inspector',
  use: 'cupola:use-device',
  free: 'cupola:free-cached-blocks',
  limit: 'cupola:set-memory-limit',
  course: 'cupola:open-course',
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

  let opening: Promise<unknown> | undefined;
  commands.addCommand(COMMANDS.course, {
    label: ({ isPalette }) => (isPalette ? 'Open the Cupola Course' : 'Cupola Course'),
    caption: 'GPU arrays in TypeScript, in 60 minutes',
    icon: ({ isPalette }) => (isPalette ? undefined : icon),
    execute: () =>
      (opening ??= provideCourse(app.serviceManager.contents)
        .then((path) => commands.execute('docmanager:open', { path }))
        .catch((error: Error) => showErrorMessage('The course could not be opened', error))
        .finally(() => (opening = undefined))),
  });
}
