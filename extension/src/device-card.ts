import type { DeviceSnapshot } from '../../kernel/inspector/messages';
import { element, formatBytes } from './dom';

const FIGURES = ['used', 'reserved', 'limit', 'total'] as const;

/** One device. It is updated in place, so that focus and the open list of properties survive. */
export class DeviceCard {
  readonly node: HTMLElement;
  private readonly badge = element('span', 'badge', 'current');
  private readonly bars = {
    reserved: element('div', 'bar-reserved'),
    used: element('div', 'bar-used'),
    limit: element('div', 'bar-limit'),
  };
  private readonly figures = FIGURES.map((name) => element('dd', `figure-${name}`));

  constructor({ id, kind, name, properties }: DeviceSnapshot) {
    const capability =
      kind === 'cuda' ? `GPU, compute capability ${properties.major}.${properties.minor}` : 'Not a GPU';
    const rows = Object.entries(properties).flatMap(([key, value]) => [
      element('dt', '', key),
      element('dd', '', String(value ?? 'none')),
    ]);
    this.node = element(
      'section',
      'device',
      element('h3', '', `Device ${id}`, this.badge),
      element('p', 'name', name),
      element('p', 'note', capability),
      element('div', 'bar', ...Object.values(this.bars)),
      element(
        'dl',
        'figures',
        ...FIGURES.flatMap((figure, i) => [element('dt', `key-${figure}`, figure), this.figures[i]]),
      ),
      element('details', '', element('summary', '', 'Properties'), element('dl', 'properties', ...rows)),
    );
  }

  update({ pool, totalBytes }: DeviceSnapshot, isCurrent: boolean): void {
    this.badge.hidden = !isCurrent;
    this.node.setAttribute('aria-current', String(isCurrent));
    const share = (bytes: number): string =>
      bytes > 0 ? `max(2px, ${Math.min(100, (100 * bytes) / totalBytes)}%)` : '0';
    this.bars.used.style.width = share(pool.used);
    this.bars.reserved.style.width = share(pool.reserved);
    this.bars.limit.style.width = share(pool.limit);
    this.bars.limit.hidden = pool.limit === 0;
    const values = { ...pool, total: totalBytes };
    FIGURES.forEach((figure, i) => {
      this.figures[i].textContent = figure === 'limit' && pool.limit === 0 ? 'none' : formatBytes(values[figure]);
      this.figures[i].title = `${values[figure].toLocaleString('en-US')} bytes`;
    });
  }
}
