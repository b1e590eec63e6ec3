import type { LabIcon } from '@jupyterlab/ui-components';
import { Widget } from '@lumino/widgets';
import { element, setText } from './dom';
import { formatBytes, formatDevice } from './format';
import type { InspectorModel } from './model';

/** The status bar's button: the current device and its memory. */
export class StatusItem extends Widget {
  private readonly text = element('span', '');

  constructor(
    private readonly model: InspectorModel,
    icon: LabIcon,
    open: () => void,
  ) {
    super({ node: element('button', 'status') });
    this.node.append(icon.element({ tag: 'span', stylesheet: 'statusBar' }), this.text);
    this.node.onclick = open;
    model.changed.connect(() => this.update());
  }

  protected override onUpdateRequest(): void {
    const { status } = this.model;
    if (!status) return;
    const { pool, totalBytes, name, hostname } = status;
    setText(
      this.text,
      `${formatDevice(status)} · ${formatBytes(pool.used)} / ${formatBytes(pool.limit || totalBytes)}`,
    );
    this.node.title = `${name} on ${hostname}. Click for the device inspector.`;
  }
}
