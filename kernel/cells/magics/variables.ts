/** `%who` and `%reset`. */
import { types } from 'node:util';
import { devices, host } from '../../cp/core/devices/devices.js';
import { Device } from '../../cp/core/devices/device.js';
import { formatShape } from '../../cp/ir/shape.js';
import { closeWidgets } from '../../display/widgets/widget.js';
import { type HeldArray, heldArrays } from '../../inspector/variables.js';
import { endPython } from '../../python/session.js';
import { resumed } from '../execution.js';
import { variables } from '../globals.js';
import * as preloaded from '../preloaded.js';
import { type Magic, refuseArguments } from './magic.js';
import { table } from './table.js';

function typeOf(value: unknown): string {
  if (typeof value !== 'object') return typeof value;
  if (value === null || types.isProxy(value)) return value ? 'Proxy' : 'null';
  return (Object.getPrototypeOf(value) as object | null)?.constructor?.name || 'object';
}

function rowOf({ name, count, isPartial, shape, dtype, device, bytes, sharesWith }: HeldArray, type: string): string[] {
  const place = String(Device.of([host, ...devices()].find(({ id }) => id === device)!));
  const more = isPartial ? ' or more' : '';
  const size = `${bytes}${more}${sharesWith === null ? '' : ` (shares memory with ${sharesWith})`}`;
  return [name, count > 1 ? `${count}${more} arrays` : type, shape ? formatShape(shape) : '', dtype ?? '', place, size];
}

export const who: Magic = {
  usage: '',
  summary: 'Lists the variables, and the shape, dtype, device and bytes of arrays',
  run(invocation, { output }) {
    refuseArguments(invocation);
    const own = new Map(
      [...variables()].filter(([name, value]) => !(name in preloaded) || value !== preloaded[name as 'cp']),
    );
    const arrays = heldArrays().map((row) => rowOf(row, own.has(row.name) ? typeOf(own.get(row.name)) : 'array'));
    const others = [...own]
      .filter(([name]) => !arrays.some(([listed]) => listed === name))
      .map(([name, value]) => [name, typeOf(value), '', '', '', '']);
    const rows = [...arrays, ...others].sort(([a], [b]) => a.localeCompare(b, 'en'));
    const text =
      rows.length > 0 ? table([['Name', 'Type', 'Shape', 'Dtype', 'Device', 'Bytes'], ...rows]) : 'No variables.';
    output.stream('stdout', `${text}\n`);
  },
};

export const reset: Magic = {
  usage: '',
  summary:
    "Forgets the cells' variables, imports and types, closes their widgets, ends Python, and so frees their arrays",
  async run(invocation, context) {
    // IPython's -f skips a question that is not asked here.
    refuseArguments(invocation, ['-f']);
    resumed(await endPython());
    closeWidgets();
    context.reset();
  },
};
