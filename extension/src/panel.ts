import { Widget } from '@lumino/widgets';
import type { Snapshot } from '../../kernel/inspector/messages';
import { DeviceCard } from './device-card';
import { element } from './dom';
import type { Absence, InspectorModel } from './model';

const EXPLANATIONS: Record<Absence, string> = {
  'no-notebook': 'No notebook is open. Open one with the TypeScript (Cupola) kernel to see its devices.',
  'no-kernel': 'This notebook has no kernel. Choose TypeScript (Cupola) in the Kernel menu.',
  'other-kernel': 'This notebook runs another kernel. Only TypeScript (Cupola) reports devices.',
  starting: 'Waiting for the kernel…',
  disconnected: 'The connection to the kernel is lost. Choose Reconnect to Kernel in the Kernel menu.',
  dead: 'The kernel has died or was shut down. Restart it from the Kernel menu.',
};

export class InspectorPanel extends Widget {
  private readonly summary = element('p', 'summary');
  private readonly note = element('p', 'note');
  private readonly list = element('div', 'devices');
  private cards: DeviceCard[] = [];

  constructor(private readonly model: InspectorModel) {
    super();
    this.addClass('cupola-inspector');
    this.node.append(element('h2', '', 'Devices'), this.summary, this.note, this.list);
    model.changed.connect(() => this.update());
  }

  protected override onAfterShow(): void {
    this.model.watch(true);
  }

  protected override onAfterHide(): void {
    this.model.watch(false);
  }

  protected override onUpdateRequest(): void {
    const { state } = this.model;
    if (typeof state !== 'string') return this.showDevices(state);
    this.summary.textContent = EXPLANATIONS[state];
    this.note.textContent = '';
    this.list.replaceChildren();
    this.cards = [];
  }

  private showDevices({ devices, currentDevice, hostname, noGpuReason }: Snapshot): void {
    this.summary.textContent = `${devices.length} ${devices.length === 1 ? 'device' : 'devices'} on ${hostname}`;
    this.note.textContent = noGpuReason ? `No GPU: ${noGpuReason}.` : '';
    devices.forEach((device, i) => {
      if (!this.cards[i]) this.list.append((this.cards[i] = new DeviceCard(device)).node);
      this.cards[i].update(device, device.id === currentDevice);
    });
  }
}
