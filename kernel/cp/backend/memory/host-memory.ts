/** How much more memory this process can use before the system would end it. */
import { totalmem } from 'node:os';
import { availableMemory } from '../../../system/platform/memory.js';

/** The machine's memory, or its container's share. */
export const hostCapacity = Math.min(totalmem(), process.constrainedMemory() || Infinity);

/** Left for JavaScript's heap and the libraries' own work areas. */
const MARGIN = 32 * 2 ** 20;

/** Reading the files takes as long as a small FFT, so a recent answer serves if it leaves this much to spare. */
const RECENT = { milliseconds: 100, spare: 2 ** 30 };

let last = { room: 0, time: 0 };

/** It may say less than there is, if that is `enough`. */
export function hostRoom(enough = Infinity): number {
  const time = performance.now();
  if (time - last.time < RECENT.milliseconds && last.room - RECENT.spare >= enough) return last.room - RECENT.spare;
  last = { room: Math.max(0, availableMemory() - MARGIN), time };
  return last.room;
}
