/**
 * Decides when a loop is worth specialising. That goes by a count of array operations, and never by time, so that a
 * program gives the same bits on every run.
 */
import { MAX_KERNEL_SIZE, mapped } from '../cp/core/schedule/execute.js';
import { sourceById } from '../cp/cupyx/jit/sources.js';
import { interruptFlag } from '../cp/ir/interrupt.js';
import { restUntilWork, work } from '../cp/kinds/budget.js';
import { REQUESTS } from '../system/stop-flag.js';
import { AGAIN } from './compiler/contract.js';
import { gate } from './debugger/gate.js';
import type { Driver } from './specialiser/driver.js';

export const tiering: {
  /** The operations after which an outermost loop is hot. Tests set it to 0, or to infinity. */
  threshold: number;
  /** The specialiser, once it has been loaded. */
  Driver?: typeof Driver;
  /** Loads it, for modules that were compiled ahead of time. */
  load?: () => void;
  readonly counts: { compilations: number; turns: number };
  onExit?: (statement: string, lesson?: string) => void;
} = { threshold: 2048, counts: { compilations: 0, turns: 0 } };

/** When a loop was last specialised. The loops around it count from there, as it may be all that they need. */
let latest = -Infinity;

/** The fewest operations by whose sizes a loop is judged. */
const MIN_SAMPLE = 1024;

let stopsBeforeCell = 0;

export const startCell = (): void => void (stopsBeforeCell = interruptFlag[REQUESTS]);

/** A cell that goes on after Stop is terminated, and specialised code would then not write its variables back. */
export const isBarred = (): boolean => gate.isWatched || interruptFlag[REQUESTS] !== stopsBeforeCell;

export class LoopSite {
  driver: Driver | undefined;
  /** The count at which the loop is hot. Whatever runs between two entries is taken for the loop's own work. */
  private due: number;
  private since = { operations: work.count, elements: mapped.elements };

  /** An inner loop waits longer, so that the loop around it comes first if that turns often. */
  constructor(
    private readonly source: string,
    private readonly start: number,
    depth: number,
  ) {
    this.due = work.count + tiering.threshold * (1 + depth / 2);
  }

  /** Whether a turn is to call `run`. A loop with no driver asks only once it has seen an array operation. */
  isDue(): boolean {
    return this.driver === undefined ? work.count > this.due : !this.driver.hasGivenUp && !isBarred();
  }

  /** Whether the latest operations were so large that general code costs nothing beside them. */
  private isBulky(): boolean {
    const operations = work.count - this.since.operations;
    const elements = mapped.elements - this.since.elements;
    this.since = { operations: work.count, elements: mapped.elements };
    return elements > MAX_KERNEL_SIZE * Math.max(operations, MIN_SAMPLE);
  }

  run(list: unknown[] | undefined): number {
    const source = this.driver || this.isBulky() ? undefined : sourceById(this.source);
    if (list && source && !tiering.Driver) tiering.load?.();
    if (list && source && tiering.Driver && !isBarred() && work.count >= latest + tiering.threshold / 2) {
      this.driver = new tiering.Driver(source, this.start);
      latest = work.count;
    }
    if (list && this.driver && !isBarred()) return this.driver.run(list);
    this.due = work.count + tiering.threshold / 2;
    return AGAIN;
  }
}

/** The loop's turns look at the site only while `place` is awake, so a loop that meets no array pays nothing for it. */
export function loopSite(source: string, start: number, depth: number, place: string): LoopSite {
  restUntilWork(place);
  return new LoopSite(source, start, depth);
}
