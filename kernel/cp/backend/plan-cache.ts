/** Each device's recently used FFT plans, bounded in number and in bytes. */
import type { Backend } from './backend.js';

export interface CachedPlan {
  /** The work area that the plan needs. Its own tables grow with that. */
  readonly bytes: number;
  destroy(): void;
}

const DEFAULT_COUNT = 16;
const DEFAULT_SHARE_OF_MEMORY = 1 / 8;

export class Plans {
  private static readonly byDevice = new WeakMap<Backend, Plans>();

  /** By description, the least recently used first. */
  readonly entries = new Map<string, CachedPlan>();
  maxCount = DEFAULT_COUNT;
  hits = 0;
  misses = 0;

  private constructor(public maxBytes: number) {}

  static of(device: Backend): Plans {
    let plans = Plans.byDevice.get(device);
    if (!plans)
      Plans.byDevice.set(device, (plans = new Plans(Math.floor(device.pool.capacity * DEFAULT_SHARE_OF_MEMORY))));
    return plans;
  }

  get bytes(): number {
    return [...this.entries.values()].reduce((total, plan) => total + plan.bytes, 0);
  }

  /** Lends `body` the plan with this description. One that is too large to keep displaces no other. */
  use<Plan extends CachedPlan>(description: string, make: () => Plan, body: (plan: Plan) => void): void {
    const found = this.entries.get(description) as Plan | undefined;
    if (found) this.hits++;
    else this.misses++;
    const plan = found ?? make();
    this.entries.delete(description);
    this.entries.set(description, plan);
    try {
      body(plan);
    } finally {
      if (plan.bytes > this.maxBytes) this.evict(description);
      this.trim();
    }
  }

  trim(maxCount = this.maxCount): void {
    for (const description of this.entries.keys()) {
      if (this.entries.size <= maxCount && this.bytes <= this.maxBytes) return;
      this.evict(description);
    }
  }

  /** Destroying waits for the device and can be interrupted, so the plan is forgotten only afterwards. */
  private evict(description: string): void {
    this.entries.get(description)!.destroy();
    this.entries.delete(description);
  }
}
