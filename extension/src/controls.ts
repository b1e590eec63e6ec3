import type { Action, DeviceSnapshot } from '../../kernel/inspector/messages';
import { element, setText, withAttributes } from './dom';

const WAITING: Partial<Record<Action['action'], string>> = {
  use: 'It becomes current when the running cell ends.',
  free: 'Cached blocks are freed as soon as the running cell allows.',
};

/** A device's actions. No control is ever removed or disabled outright, because that would drop the focus. */
export class Controls {
  readonly node: HTMLElement;
  private readonly use = element('button', 'button', 'Make current');
  private readonly waiting = withAttributes(element('p', 'waiting'), { role: 'status' });
  private readonly problem = withAttributes(element('p', 'problem'), { role: 'alert' });

  constructor(device: number, act: (action: Action) => void) {
    const free = element('button', 'button', 'Free cached');
    free.ariaLabel = free.title = 'Free cached blocks';
    const limit = withAttributes(element('input', 'limit'), {
      type: 'text',
      placeholder: '2 GiB, 50% or none',
      'aria-label': `Memory limit of device ${device}`,
      spellcheck: 'false',
    });
    const form = element('form', 'row', limit, element('button', 'button', 'Set limit'));
    this.use.onclick = () => act({ action: 'use', device });
    free.onclick = () => act({ action: 'free', device });
    form.onsubmit = (event) => {
      event.preventDefault();
      act({ action: 'limit', device, limit: limit.value });
    };
    this.node = element('div', 'controls', element('div', 'row', this.use, free), form, this.waiting, this.problem);
  }

  update({ waiting, problem }: DeviceSnapshot, isCurrent: boolean, isBusy: boolean): void {
    // A cell may hold a device for its own length only, and then that can still be chosen for good.
    this.use.setAttribute('aria-disabled', String(isCurrent && !isBusy));
    setText(this.waiting, isBusy ? waiting.map((action) => WAITING[action]).join(' ') : '');
    setText(this.problem, problem ?? '');
  }
}
